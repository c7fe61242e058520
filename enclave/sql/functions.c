/* functions.c (trusted): SQLite's own extension modules, less what is unsafe in an enclave. */
#include "sql/functions.h"

#include "policy/compiler.h"

typedef int extension(sqlite3 *db, char **error, const sqlite3_api_routines *api);
extension sqlite3_base_init, sqlite3_decimal_init, sqlite3_ieee_init, sqlite3_percentile_init,
    sqlite3_regexp_init, sqlite3_series_init, sqlite3_shathree_init, sqlite3_uint_init;

int is_query(sqlite3_stmt *statement)
{
    return !statement || (sqlite3_stmt_readonly(statement) && sqlite3_column_count(statement));
}

int register_functions(sqlite3 *db)
{
    static extension *const extensions[] = { sqlite3_base_init,     sqlite3_decimal_init,
                                             sqlite3_ieee_init,     sqlite3_percentile_init,
                                             sqlite3_regexp_init,   sqlite3_series_init,
                                             sqlite3_shathree_init, sqlite3_uint_init };
    int code = SQLITE_OK;

    for (size_t i = 0; i < COUNT_OF(extensions) && !code; i++)
        code = extensions[i](db, NULL, NULL);
    /* Given bound parameters, this reveals and replaces pointers to code, even in defensive mode. */
    for (int count = 1; count <= 2 && !code; count++)
        code = sqlite3_create_function(db, "fts3_tokenizer", count, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    if (!code)
        code = sqlite3_create_function(db, "rtreenode", 2, SQLITE_UTF8, NULL, show_rtree_node, NULL, NULL);
    return code ? code : register_aggregates(db);
}
