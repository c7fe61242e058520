/* simple.c (untrusted): the Query message. Each of its statements goes through the unnamed portal. */
#include "proxy/message.h"
#include "proxy/query_text.h"
#include "proxy/session.h"

static bool run_portal(struct pg_session *session, struct pg_portal *portal, bool is_last)
{
    if (!pg_parameters_bind(session, portal, reader_of("", 0), reader_of("", 0)) ||
        !pg_portal_start(session, portal, is_last))
        return false;

    bool has_rows = portal->handle && statement_info(portal->handle->statement)->column_count;

    return (!has_rows || pg_describe_portal(session, portal)) && pg_portal_send(session, portal, 0);
}

static bool run_statement(struct pg_session *session, const struct pg_query_text *text, bool is_last)
{
    struct pg_prepared *prepared = NULL;
    struct pg_portal *portal = NULL;
    bool succeeded =
        pg_prepared_create(session, "", text->statement, &prepared) &&
        (pg_portal_open(session, "", prepared, &portal) ? run_portal(session, portal, is_last)
                                                        : pg_query_text_locate(text, &session->fault));

    pg_portal_close(session, portal);
    pg_prepared_release(prepared);
    return succeeded;
}

bool pg_on_query(struct pg_session *session, struct reader *fields)
{
    const char *sql = pg_read_string(fields);
    struct pg_query_text text;

    if (!pg_check_finished(session, fields) || !pg_query_text_open(&text, sql, &session->fault))
        return false;
    pg_prepared_remove(pg_prepared_find(session, ""));
    for (bool is_last = false; !is_last;) {
        is_last = pg_query_text_advance(&text);
        session->last_tag = SIZE_MAX;
        if (!pg_stream_flush_if_full(&session->stream) || !run_statement(session, &text, is_last))
            return false;
    }
    if (pg_transaction_sync(session))
        return true;
    if (session->last_tag < session->stream.output.size) /* a statement has a tag or an error, never both */
        session->stream.output.size = session->last_tag;
    return false;
}
