/* handles.c (untrusted): compiled statements, cached by their text. A statement that comes again, named or
 * not, thus takes one round trip, and a client may name more statements than the server keeps open. */
#include <stdlib.h>
#include <string.h>

#include "proxy/session.h"

static struct pg_handle *take_idle(struct pg_session *session, size_t place)
{
    struct pg_handle **handles = session->idle_handles, *handle = handles[place];

    memmove((void *)&handles[place], (void *)&handles[place + 1],
            (--session->idle_handle_count - place) * sizeof *handles);
    return handle;
}

/* A large statement is kept from its Parse for its Bind, but not once another is wanted. */
static void close_large(struct pg_session *session)
{
    for (size_t place = session->idle_handle_count; place--;)
        if (session->idle_handles[place]->size > PG_CACHED_BYTES_MAX)
            pg_handle_close(take_idle(session, place));
}

bool pg_handle_take(struct pg_session *session, struct text sql, struct pg_handle **handle)
{
    for (size_t place = session->idle_handle_count; place--;) {
        const struct pg_handle *idle = session->idle_handles[place];

        if (idle->size == sql.size && memcmp(idle->sql, sql.bytes, sql.size) == 0) {
            *handle = take_idle(session, place);
            return true;
        }
    }
    close_large(session);

    struct pg_handle *made = calloc(1, sizeof *made + sql.size + 1);

    *handle = NULL;
    if (!made) {
        pg_fail_for_memory(&session->fault);
        return false;
    }
    made->size = sql.size;
    memcpy(made->sql, sql.bytes, sql.size);
    if (pg_check(session, client_prepare(session->client, made->sql, made->size, &made->statement, NULL)) &&
        (made->statement || pg_fail(&session->fault, PG_SYNTAX_ERROR, "the server found no statement"))) {
        *handle = made;
        return true;
    }
    free(made);
    return false;
}

void pg_handle_keep(struct pg_session *session, struct pg_handle *handle)
{
    if (session->idle_handle_count == PG_IDLE_HANDLES_MAX)
        pg_handle_close(take_idle(session, 0));
    session->idle_handles[session->idle_handle_count++] = handle;
}

void pg_handle_close(struct pg_handle *handle)
{
    if (handle)
        statement_close(handle->statement);
    free(handle);
}

void pg_handles_forget(struct pg_session *session)
{
    while (session->idle_handle_count)
        pg_handle_close(session->idle_handles[--session->idle_handle_count]);
}

bool pg_run_sql(struct pg_session *session, const char *sql)
{
    struct pg_handle *handle = NULL;

    if (!pg_handle_take(session, text_of(sql), &handle))
        return false;

    bool succeeded = pg_check(session, statement_execute(handle->statement, NULL, 0));

    pg_handle_keep(session, handle);
    return succeeded;
}
