/* Rebuilding drops all that SQLite knows to be free. But a module keeps deleted data inside rows that live:
 * words in a full-text index until it is merged, and boxes in the unused end of an R*Tree node. Those are
 * cleaned in the copy, which is then rebuilt once more. */
#include "export/clean_copy.h"

#include <string.h>

#include <sqlite3.h>

#include "client/whole.h"
#include "import/module_call.h"

#define CREATE_VIRTUAL "CREATE VIRTUAL TABLE " /* as SQLite stores it, whatever was typed */

struct cleaning {
    struct client *client;
    struct ss_error *error;
    bool has_changed;
};

static ss_status check(struct cleaning *cleaning, ss_status status)
{
    if (status)
        *cleaning->error = *client_error(cleaning->client);
    return status;
}

/* Takes over `sql`, and runs its first statement alone: text from a schema must not bring a second. */
static ss_status run(struct cleaning *cleaning, char *sql)
{
    struct statement *statement = NULL;
    const struct value *row = NULL;

    if (!sql)
        return ss_fail(cleaning->error, SS_NOMEM, "out of memory");

    ss_status status = client_prepare(cleaning->client, sql, strlen(sql), &statement, NULL);
    if (!status && !(status = statement_execute(statement, NULL, 0)))
        status = statement_next(statement, &row);
    check(cleaning, status);
    statement_close(statement);
    sqlite3_free(sql);
    cleaning->has_changed = true;
    return status;
}

static ss_status refill_rtree(struct cleaning *cleaning, const char *name, const char *sql)
{
    ss_status status = SS_OK;

    if ((status =
             run(cleaning, sqlite3_mprintf("CREATE TEMP TABLE boxes AS SELECT * FROM draft.\"%w\"", name))) ||
        (status = run(cleaning, sqlite3_mprintf("DROP TABLE draft.\"%w\"", name))) ||
        (status = run(cleaning, sqlite3_mprintf(CREATE_VIRTUAL "draft.%s", sql + strlen(CREATE_VIRTUAL)))) ||
        (status = run(cleaning, sqlite3_mprintf("INSERT INTO draft.\"%w\" SELECT * FROM temp.boxes", name))))
        return status;
    return run(cleaning, sqlite3_mprintf("DROP TABLE temp.boxes"));
}

static ss_status clean_table(struct cleaning *cleaning, const char *name, const char *sql)
{
    struct word module = module_name(sql);

    if (word_is(module, "fts3") || word_is(module, "fts4") || word_is(module, "fts5"))
        return run(cleaning,
                   sqlite3_mprintf("INSERT INTO draft.\"%w\"(\"%w\") VALUES ('optimize')", name, name));
    return word_is(module, "rtree") || word_is(module, "rtree_i32") ? refill_rtree(cleaning, name, sql)
                                                                    : SS_OK;
}

static ss_status blame_table(struct cleaning *cleaning, const char *name)
{
    struct ss_error cause = *cleaning->error;

    if (cause.status != SS_SQL)
        return cause.status;
    return ss_fail(cleaning->error, SS_SQL,
                   "cannot rid \"%.200s\" of deleted data: %.600s; mend or drop that table", name,
                   cause.message);
}

/* One table a query, because nothing can be dropped while a statement is reading. */
static ss_status clean_virtual_tables(struct cleaning *cleaning)
{
    static const char sql[] = "SELECT name, sql FROM draft.sqlite_schema"
                              " WHERE name > ? AND sql GLOB '" CREATE_VIRTUAL "*' ORDER BY name LIMIT 1";
    struct value last = { .type = VALUE_INTEGER }; /* below any text */
    struct statement *next = NULL;
    char *name = NULL, *definition = NULL;
    ss_status status = check(cleaning, client_prepare(cleaning->client, sql, strlen(sql), &next, NULL));

    while (!status && !(status = check(cleaning, statement_execute(next, &last, 1)))) {
        const struct value *row = NULL;

        if ((status = check(cleaning, statement_next(next, &row))) || !row)
            break;
        sqlite3_free(name);
        sqlite3_free(definition);
        name = sqlite3_mprintf("%s", row[0].bytes);
        definition = sqlite3_mprintf("%s", row[1].bytes);
        last = (struct value){ .type = VALUE_TEXT, .bytes = name, .size = row[0].size };
        if (!name || !definition)
            status = ss_fail(cleaning->error, SS_NOMEM, "out of memory");
        else if (check(cleaning, statement_next(next, &row)) || clean_table(cleaning, name, definition))
            status = blame_table(cleaning, name);
    }
    sqlite3_free(name);
    sqlite3_free(definition);
    statement_close(next);
    return status;
}

ss_status attach_clean_copy(struct client *client, const char **schema, struct ss_error *error)
{
    struct cleaning cleaning = { .client = client, .error = error };

    if (check(&cleaning, client_rebuild(client, "main", "draft")) || clean_virtual_tables(&cleaning))
        return error->status;
    *schema = cleaning.has_changed ? "clean" : "draft";
    if (cleaning.has_changed && (check(&cleaning, client_rebuild(client, "draft", "clean")) ||
                                 check(&cleaning, client_run(client, "DETACH draft"))))
        return error->status;
    return SS_OK;
}
