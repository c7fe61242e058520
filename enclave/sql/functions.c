/* functions.c (trusted): SQLite's own extension modules, less what is unsafe in an enclave. */
#include "sql/functions.h"

enum {
    REGEXP_GROUPS_MAX = 1000
};

typedef int extension(sqlite3 *db, char **error, const sqlite3_api_routines *api);
extension sqlite3_base_init, sqlite3_decimal_init, sqlite3_ieee_init, sqlite3_percentile_init,
    sqlite3_regexp_init, sqlite3_series_init, sqlite3_shathree_init, sqlite3_uint_init;

static sql_function *_Atomic unguarded_regexp;

/* regexp.c recurses once for each open parenthesis, without a limit. */
static void guarded_regexp(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const unsigned char *pattern = sqlite3_get_auxdata(context, 0) ? NULL : sqlite3_value_text(arguments[0]);
    size_t groups = 0;

    for (; pattern && *pattern; pattern++)
        groups += *pattern == '(';
    if (groups > REGEXP_GROUPS_MAX)
        sqlite3_result_error(context, "a regular expression can have 1000 opening parentheses at most", -1);
    else
        unguarded_regexp(context, count, arguments);
}

int create_guarded_regexp(sqlite3 *db, const char *name, int count, int flags, void *data,
                          sql_function *function, sql_function *step, void (*final)(sqlite3_context *context))
{
    unguarded_regexp = function;
    return sqlite3_create_function(db, name, count, flags, data, guarded_regexp, step, final);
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
    return code ? code : register_aggregates(db);
}
