/* replace.h (trusted): for macros that have the name of one of SQLite's functions and replace the calls of
 * it. A declaration is told from a call by its parameter `probe`, which starts with a type, and is left
 * alone. */
#pragma once

#define STARTS_WITH_const ~, LEAVE_ALONE,
#define STARTS_WITH_i64 ~, LEAVE_ALONE,
#define STARTS_WITH_int ~, LEAVE_ALONE,
#define STARTS_WITH_sqlite3 ~, LEAVE_ALONE,
#define STARTS_WITH_sqlite3_context ~, LEAVE_ALONE,
#define STARTS_WITH_u32 ~, LEAVE_ALONE,
#define STARTS_WITH_void ~, LEAVE_ALONE,
#define STARTS_WITH_Bitmask ~, LEAVE_ALONE,
#define STARTS_WITH_Btree ~, LEAVE_ALONE,
#define STARTS_WITH_Decimal ~, LEAVE_ALONE,
#define STARTS_WITH_Expr ~, LEAVE_ALONE,
#define STARTS_WITH_Fts5Config ~, LEAVE_ALONE,
#define STARTS_WITH_Fts5VocabCursor ~, LEAVE_ALONE,
#define STARTS_WITH_Op ~, LEAVE_ALONE,
#define STARTS_WITH_Parse ~, LEAVE_ALONE,
#define STARTS_WITH_PgHdr ~, LEAVE_ALONE,
#define STARTS_WITH_ReStateSet ~, LEAVE_ALONE,
#define STARTS_WITH_Select ~, LEAVE_ALONE,
#define STARTS_WITH_SrcItem ~, LEAVE_ALONE,
#define STARTS_WITH_SrcList ~, LEAVE_ALONE,
#define STARTS_WITH_Table ~, LEAVE_ALONE,
#define STARTS_WITH_Vdbe ~, LEAVE_ALONE,
#define STARTS_WITH_WhereLoop ~, LEAVE_ALONE,
#define STARTS_WITH_yyParser ~, LEAVE_ALONE,
#define LEAVE_ALONE(call, by) call
#define SUBSTITUTE(call, by) by
#define SECOND(first, second, ...) second
#define SECOND_ONCE_EXPANDED(...) SECOND(__VA_ARGS__)
#define REPLACE(probe, call, by) SECOND_ONCE_EXPANDED(STARTS_WITH_##probe, SUBSTITUTE, ~)(call, by)

/* For a probe that some calls start with a cast. Those are left alone too. */
#define IF_CAST(type) ~, const,
#define REPLACE_ONCE_EXPANDED(...) REPLACE(__VA_ARGS__)
#define REPLACE_UNLESS_CAST(probe, call, by)                                                                 \
    REPLACE_ONCE_EXPANDED(SECOND_ONCE_EXPANDED(IF_CAST probe, probe, ~), call, by)
