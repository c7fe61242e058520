/* sqlite_guard.h (trusted): included ahead of sqlite3.c, to bound its recursion, stop its costly functions,
 * protect our tables and keep addresses out of EXPLAIN, without changing it. Each macro below has the name of
 * one of SQLite's functions and replaces the calls of it, where SQLite's own types and functions are in
 * scope.
 *
 * Past the floor that sql_limit_stack sets, allocations fail, which ends most recursions. Those here allocate
 * nothing, and SQLite's limit on the height of expressions does not hold them: it overlooks COLLATE, BETWEEN,
 * windows, and all that the planner splices together. So they fail there too. Destructors cannot fail, but
 * need less stack than it took to build what they free. tests/integration/test_recursion.py accounts for
 * every other cycle of calls. */
#pragma once

#include <string.h>

#include "kv/table_name.h"
#include "policy/compiler/hooks.h"
#include "sql/replace.h"
#include "sql/stack.h"
#include "sql/stoppable.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FAIL_IF(condition, probe, call, failure)                                                             \
    REPLACE(probe, call, ((condition) ? (stack_exhausted = true, failure) : call))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The compiler. It is told that memory ran out, so whatever it makes of `failure` never runs. */

static _Thread_local struct sqlite3 *compiling;

#define sqlite3RunParser(parse, sql)                                                                         \
    REPLACE(sql, sqlite3RunParser(parse, sql), (compiling = (parse)->db, sqlite3RunParser(parse, sql)))
#define BOUND(probe, call, failure)                                                                          \
    FAIL_IF(stack_is_low(), probe, call, (sqlite3OomFault(compiling), failure))

#define columnTypeImpl(names, e) BOUND(e, columnTypeImpl(names, e), NULL)
#define dupedExprSize(e) BOUND(e, dupedExprSize(e), 0)
#define exprAnalyze(from, ...) BOUND(from, exprAnalyze(from, __VA_ARGS__), (void)0)
#define exprDup(db, e, ...) BOUND(e, exprDup(db, e, __VA_ARGS__), NULL)
#define exprImpliesNotNull(parse, e, ...) BOUND(e, exprImpliesNotNull(parse, e, __VA_ARGS__), 0)
#define exprSelectUsage(masks, s) BOUND(s, exprSelectUsage(masks, s), 0)
#define findConstInWhere(found, e) BOUND(e, findConstInWhere(found, e), (void)0)
#define multiSelectCollSeq(parse, s, i) BOUND(s, multiSelectCollSeq(parse, s, i), NULL)
#define pushDownWhereTerms(parse, s, ...) BOUND(s, pushDownWhereTerms(parse, s, __VA_ARGS__), 0)
#define sqlite3ExprAffinity(e) BOUND(e, sqlite3ExprAffinity(e), SQLITE_AFF_BLOB)
#define sqlite3ExprCodeTarget(parse, e, to) BOUND(to, sqlite3ExprCodeTarget(parse, e, to), to)
#define sqlite3ExprCompare(parse, e, ...) BOUND(e, sqlite3ExprCompare(parse, e, __VA_ARGS__), 2)
#define sqlite3ExprDataType(e) BOUND(e, sqlite3ExprDataType(e), 0)
#define sqlite3ExprIfFalse(parse, e, to, ...)                                                                \
    BOUND(to, sqlite3ExprIfFalse(parse, e, to, __VA_ARGS__), (void)0)
#define sqlite3ExprIfTrue(parse, e, ...) BOUND(e, sqlite3ExprIfTrue(parse, e, __VA_ARGS__), (void)0)
#define sqlite3ExprImpliesNonNullRow(e, ...) BOUND(e, sqlite3ExprImpliesNonNullRow(e, __VA_ARGS__), 0)
#define sqlite3ExprIsInteger(e, ...) BOUND(e, sqlite3ExprIsInteger(e, __VA_ARGS__), 0)
#define sqlite3ExprSimplifiedAndOr(e) BOUND(e, sqlite3ExprSimplifiedAndOr(e), e)
#define sqlite3ResolveSelectNames(parse, s, names)                                                           \
    BOUND(s, sqlite3ResolveSelectNames(parse, s, names), (void)0)
#define sqlite3Select(parse, s, to) BOUND(s, sqlite3Select(parse, s, to), 1)
#define sqlite3SetJoinExpr(e, ...) BOUND(e, sqlite3SetJoinExpr(e, __VA_ARGS__), (void)0)
#define sqlite3WalkExprNN(walker, e) BOUND(e, sqlite3WalkExprNN(walker, e), WRC_Abort)
#define sqlite3WalkSelectFrom(walker, s) BOUND(s, sqlite3WalkSelectFrom(walker, s), WRC_Abort)
#define sqlite3WhereExprUsageNN(masks, e) BOUND(e, sqlite3WhereExprUsageNN(masks, e), 0)
#define sqlite3WhereSplit(where, e, op) BOUND(e, sqlite3WhereSplit(where, e, op), (void)0)
#define substExpr(subst, e) BOUND(e, substExpr(subst, e), e)
#define substSelect(subst, s, prior) BOUND(s, substSelect(subst, s, prior), (void)0)
#define unsetJoinExpr(e, ...) BOUND(e, unsetJoinExpr(e, __VA_ARGS__), (void)0)
#define valueFromExpr(db, e, ...) BOUND(e, valueFromExpr(db, e, __VA_ARGS__), SQLITE_NOMEM)
#define whereLoopAddBtreeIndex(builder, item, ...)                                                           \
    BOUND(item, whereLoopAddBtreeIndex(builder, item, __VA_ARGS__), SQLITE_NOMEM)
#define whereLoopAddOr(builder, mask, ...)                                                                   \
    BOUND(mask, whereLoopAddOr(builder, mask, __VA_ARGS__), SQLITE_NOMEM)

/* The parser keeps its stack in the heap, but what it builds is freed by recursion. It stops at 6300 entries.
 */
#define yyGrowStack(parser)                                                                                  \
    FAIL_IF((parser)->yystackEnd - (parser)->yystack > 6000, parser, yyGrowStack(parser), 1)

/* Each `porter` wraps the tokenizer that follows it. */
#define sqlite3Fts5GetTokenizer(fts, words, count, table, ...)                                               \
    FAIL_IF((count) > 1000, table, sqlite3Fts5GetTokenizer(fts, words, count, table, __VA_ARGS__),           \
            SQLITE_NOMEM)

/* JSON. Only text has a limit on its depth; paths and JSONB have none. These fail as on malformed input. */

#define JSON_TEXT_FAILURE(json, text) ((text)->eErr |= JSTRING_MALFORMED, (json)->nBlob + 1)

#define jsonLookupStep(json, i, ...)                                                                         \
    FAIL_IF(stack_is_low(), i, jsonLookupStep(json, i, __VA_ARGS__), JSON_LOOKUP_ERROR)
#define jsonMergePatch(json, i, ...)                                                                         \
    FAIL_IF(stack_is_low(), i, jsonMergePatch(json, i, __VA_ARGS__), JSON_MERGE_BADPATCH)
#define jsonTranslateBlobToText(json, i, text)                                                               \
    FAIL_IF(stack_is_low(), i, jsonTranslateBlobToText(json, i, text), JSON_TEXT_FAILURE(json, text))
#define jsonTranslateBlobToPrettyText(pretty, i)                                                             \
    FAIL_IF(stack_is_low(), i, jsonTranslateBlobToPrettyText(pretty, i),                                     \
            JSON_TEXT_FAILURE((pretty)->pParse, (pretty)->pOut))

/* Functions whose cost is the product of their arguments' sizes (stoppable.h). */

#define fts5ApiCallback(...) STOPPABLE(fts5ApiCallback, __VA_ARGS__)
#define instrFunc(...) STOPPABLE(instrFunc, __VA_ARGS__)
#define jsonPatchFunc(...) STOPPABLE(jsonPatchFunc, __VA_ARGS__)
#define likeFunc(...) STOPPABLE(likeFunc, __VA_ARGS__)
#define replaceFunc(...) STOPPABLE(replaceFunc, __VA_ARGS__)
#define trimFunc(...) STOPPABLE(trimFunc, __VA_ARGS__)
#define unhexFunc(...) STOPPABLE(unhexFunc, __VA_ARGS__)

#define memcmp(a, b, size) (IS_IN_STOPPABLE && stops_before(size) ? 1 : memcmp(a, b, size))
#define fts5SnippetScore(api, ...)                                                                           \
    STOP_BEFORE(nInst, api, fts5SnippetScore(api, __VA_ARGS__), SQLITE_INTERRUPT)
#define strContainsChar(set, size, c) STOP_BEFORE(size, set, strContainsChar(set, size, c), 0)
#define patternCompare(pattern, text, ...)                                                                   \
    REPLACE_UNLESS_CAST(                                                                                     \
        text, patternCompare(pattern, text, __VA_ARGS__),                                                    \
        (stops_before(256) ? SQLITE_NOWILDCARDMATCH : patternCompare(pattern, text, __VA_ARGS__)))
/* Only in jsonMergePatch, which may move all of its target after each comparison. */
#define STARTS_WITH_nKey ~, LEAVE_ALONE,
#define jsonLabelCompare(label, size, ...)                                                                   \
    REPLACE(size, jsonLabelCompare(label, size, __VA_ARGS__), ({                                             \
                if (stops_before(size + pTarget->nBlob / 64))                                                \
                    return JSON_MERGE_BADPATCH;                                                              \
                jsonLabelCompare(label, size, __VA_ARGS__);                                                  \
            }))

/* Our tables (listing.h). The authorizer is not told a table's new name. */

bool connection_is_served(struct sqlite3 *db);

/* What a schema has already is still read, altered and vacuumed. Earlier releases let users name a table
 * sqlshield_kv, so that stays allowed. */
#define HIDES_OUR_TABLE(db, parse, name)                                                                     \
    (!(db)->init.busy && !(parse)->eParseMode && !((db)->mDbFlags & DBFLAG_Vacuum) &&                        \
     sqlite3StrNICmp(name, "sqlshield_", 10) == 0 && sqlite3HashFind(&(db)->aModule, name) &&                \
     sqlite3StrICmp(name, KV_TABLE) != 0 && connection_is_served(db))
#define sqlite3CheckObjectName(parse, name, ...)                                                             \
    REPLACE(                                                                                                 \
        name, sqlite3CheckObjectName(parse, name, __VA_ARGS__),                                              \
        ((parse->prepFlags & BY_WHOM) == BY_ENCLAVE ? SQLITE_OK                                              \
         : HIDES_OUR_TABLE(parse->db, parse, name)                                                           \
             ? (sqlite3ErrorMsg(parse, "%s is one of the server's own tables: choose another name", name),   \
                SQLITE_ERROR)                                                                                \
             : sqlite3CheckObjectName(parse, name, __VA_ARGS__)))

/* VACUUM puts the schema's name in a string without escaping it, and runs the result with every right. */
#define sqlite3RunVacuum(message, db, schema, into)                                                          \
    REPLACE(schema, sqlite3RunVacuum(message, db, schema, into),                                             \
            (strchr((db)->aDb[schema].zDbSName, '\'')                                                        \
                 ? (sqlite3SetString(                                                                        \
                        message, db,                                                                         \
                        "cannot VACUUM a schema whose name has an apostrophe: ATTACH it under another"),     \
                    SQLITE_ERROR)                                                                            \
                 : sqlite3RunVacuum(message, db, schema, into)))

/* EXPLAIN would print the address of a virtual table and, for an integrity check, the bytes of a pointer. */
#define sqlite3VdbeDisplayP4(db, op)                                                                         \
    REPLACE(op, sqlite3VdbeDisplayP4(db, op),                                                                \
            ((op)->p4type == P4_VTAB       ? sqlite3_mprintf("vtab:0")                                       \
             : (op)->p4type == P4_TABLEREF ? sqlite3_mprintf("%s", (op)->p4.pTab->zName)                     \
                                           : sqlite3VdbeDisplayP4(db, op)))
