/* prepared.c (untrusted): statements as the client gave them. SQLite sees each one first, as it is. Only one
 * that it refuses is translated, so valid SQL is never touched, whatever its tables are called. The
 * catalog and the session's functions come last, so a cast in a query does not let them hide a table either.
 */
#include <stdlib.h>
#include <string.h>

#include "proxy/session.h"
#include "proxy/translate.h"

bool pg_prepared_create(struct pg_session *session, const char *name, struct text sql,
                        struct pg_prepared **prepared)
{
    size_t name_size = strlen(name) + 1;
    struct pg_prepared *made = *prepared = calloc(1, sizeof *made + name_size + sql.size + 1);

    if (!made)
        return pg_fail_for_memory(&session->fault);
    made->references = 1;
    made->name = memcpy(made->bytes, name, name_size);
    made->sql = (struct text){ memcpy(made->bytes + name_size, sql.bytes, sql.size), sql.size };
    made->command = pg_command_of(made->sql);
    made->is_translated = made->command.verb == PG_SHOW;
    return true;
}

void pg_prepared_release(struct pg_prepared *prepared)
{
    if (prepared && !--prepared->references) {
        free(prepared->parameter_oids);
        free(prepared->kinds);
        writer_free(&prepared->column_names);
        free(prepared);
    }
}

struct pg_prepared **pg_prepared_find(struct pg_session *session, const char *name)
{
    struct pg_prepared **link = &session->prepared;

    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

void pg_prepared_remove(struct pg_prepared **link)
{
    struct pg_prepared *prepared = *link;

    if (prepared) {
        *link = prepared->next;
        pg_prepared_release(prepared);
    }
}

static bool is_sqlites_refusal(const struct pg_fault *fault)
{
    return !fault->is_fatal && strncmp(fault->code, "42", 2) == 0;
}

/* The translation holds the settings' present values, so it is made anew each time. */
static bool compile_translation(struct pg_session *session, struct pg_prepared *prepared, bool imitates,
                                struct pg_handle **handle)
{
    struct pg_translation translation = { 0 };
    bool succeeded = pg_translate(session, prepared, imitates, &translation) && translation.differs;

    if (succeeded) {
        succeeded = pg_handle_take(
            session, (struct text){ (const char *)translation.sql.bytes, translation.sql.size }, handle);
        session->fault.offset = -1;
    }
    if (!succeeded && translation.names_catalog && is_sqlites_refusal(&session->fault)) {
        struct pg_fault cause = session->fault;

        pg_fail(&session->fault, PG_NOT_SUPPORTED,
                "the proxy does not support this query of PostgreSQL's catalog (%s): read sqlite_schema and "
                "pragma_table_info instead",
                cause.message);
    }
    prepared->is_translated |= succeeded;
    prepared->imitates |= succeeded && imitates;
    prepared->reads_catalog = translation.names_catalog;
    writer_free(&translation.sql);
    return succeeded;
}

bool pg_prepared_compile(struct pg_session *session, struct pg_prepared *prepared, struct pg_handle **handle)
{
    const struct pg_command *command = &prepared->command;

    *handle = NULL;
    if (!pg_transaction_admits(session, command->verb))
        return false;
    if (command->verb == PG_UNSUPPORTED)
        return pg_fail(&session->fault, PG_NOT_SUPPORTED, "the proxy does not support %s: %s", command->tag,
                       command->advice);
    if (!pg_runs_on_server(command->verb))
        return true;
    if (!prepared->is_translated) {
        if (pg_handle_take(session, prepared->sql, handle))
            return true;
        if (!is_sqlites_refusal(&session->fault))
            return false;
    }
    if (prepared->imitates)
        return compile_translation(session, prepared, true, handle);
    return compile_translation(session, prepared, false, handle) ||
           (command->verb == PG_SELECT && is_sqlites_refusal(&session->fault) &&
            compile_translation(session, prepared, true, handle));
}
