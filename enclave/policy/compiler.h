/* compiler.h (trusted): what the policy needs from within SQLite. compiler/ is built with SQLite's source,
 * whose types it reads; hooks.h says where SQLite calls it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <sqlite3.h>

#include "policy/origin.h"
#include "policy/rules.h"

/* As sqlite3_prepare_v2. */
int compile(sqlite3 *db, unsigned flags, const char *sql, int size, sqlite3_stmt **statement,
            const char **tail);
/* An authorizer, for after the connection's own. */
int policy_authorize(sqlite3 *db, int action, const char *first, const char *second, const char *schema);

/* The rest reads the schema that is loaded. */
bool has_encrypted_columns(sqlite3 *db, const char *schema);
/* Whether there is any data that the session may not read. */
bool is_kept_from_data(sqlite3 *db);
#define COPY_TAKES_ALL "a copy of the whole database takes the right to read all of it, encrypted columns too"

/* On the key-value store. While a real table has its name, the grants are that table's. */
bool has_kv_grant(sqlite3 *db, const char *user, enum rule_kind kind);

struct found_table {
    const char *name, *column; /* as the schema spells them; NULL if there is none */
    bool is_view, is_virtual;
};

struct found_table find_table(sqlite3 *db, const char *name, const char *column);

/* Within xBestIndex: whether a constraint may be met by looking its value up, with the collation BINARY.
 * `is_numeric` is of the column's affinity. */
bool is_plain_equality(sqlite3_index_info *plan, int constraint, bool is_numeric);

/* rtreenode(), which reads no further than its argument. */
void show_rtree_node(sqlite3_context *call, int count, sqlite3_value **arguments);

/* 0 at the end of the text. */
size_t token_size(const char *sql, bool *is_space);
/* Removes a name's quotes, if it has any. One whose quotes do not close becomes empty. */
void dequote(char *name);

/* What changes(), total_changes() and last_insert_rowid() answer. */
struct change_counts {
    sqlite3_int64 last, total, rowid;
};

/* Returns those that it replaces, unless `counts` is NULL, and then it only reads. */
struct change_counts swap_change_counts(sqlite3 *db, const struct change_counts *counts);
/* Unlike ROLLBACK, this needs no memory and cannot be interrupted. */
void force_rollback(sqlite3 *db);
/* SQLite does so once no statement runs, but R*Tree keeps one running until the transaction ends. */
void forget_interrupt(sqlite3 *db);
