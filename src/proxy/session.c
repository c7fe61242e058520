/* session.c (untrusted): takes each message to its handler, and recovers from errors. */
#include "proxy/session.h"

#include <string.h>

#include "link/clock.h"
#include "proxy/message.h"

static bool on_sync(struct pg_session *session, struct reader *fields)
{
    return pg_check_finished(session, fields) && pg_transaction_sync(session);
}

static bool on_flush(struct pg_session *session, struct reader *fields)
{
    return pg_check_finished(session, fields) && pg_stream_flush(&session->stream);
}

static bool on_function_call(struct pg_session *session, struct reader *fields)
{
    (void)fields;
    return pg_fail(&session->fault, PG_NOT_SUPPORTED,
                   "the proxy does not support function calls, or so large objects: use SELECT, and a blob");
}

/* A client may send these before it has read that its COPY was refused. */
static bool on_copy_data(struct pg_session *session, struct reader *fields)
{
    (void)session;
    (void)fields;
    return true;
}

static const struct handler {
    bool (*take)(struct pg_session *session, struct reader *fields);
    char type;
    bool ends_request; /* ReadyForQuery follows, whatever the outcome */
} handlers[] = {
    { pg_on_bind, 'B', false },   { pg_on_describe, 'D', false }, { pg_on_execute, 'E', false },
    { on_sync, 'S', true },       { pg_on_parse, 'P', false },    { pg_on_query, 'Q', true },
    { pg_on_close, 'C', false },  { on_flush, 'H', false },       { on_function_call, 'F', true },
    { on_copy_data, 'd', false }, { on_copy_data, 'c', false },   { on_copy_data, 'f', false },
};

void pg_session_init(struct pg_session *session, int socket)
{
    memset(session, 0, sizeof *session);
    session->stream = (struct pg_stream){ .socket = socket, .deadline = NEVER };
    pg_variables_init(&session->variables);
}

bool pg_check(struct pg_session *session, ss_status status)
{
    struct client *client = session->client;
    const char *notice = client_take_notice(client);

    if (notice)
        pg_write_notice(&session->stream.output, PG_WARNING, notice);
    if (!status)
        return true;
    pg_fail_as(&session->fault, client_error(client));
    if (client_is_lost(client) && status != SS_VIOLATION)
        pg_fail_fatally(&session->fault,
                        client_outcome_is_unknown(client) ? PG_OUTCOME_UNKNOWN : PG_CONNECTION_LOST, "%s",
                        client_error(client)->message);
    return false;
}

/* The client library forgets a cancel at each new statement, and a request may take several. */
bool pg_check_not_cancelled(struct pg_session *session)
{
    return (!session->is_cancelled && !session->is_stopping) ||
           pg_fail(&session->fault, PG_CANCELLED, "interrupted");
}

void pg_session_cancel(struct pg_session *session)
{
    if (session->is_busy) {
        session->is_cancelled = true;
        client_cancel(session->client);
    }
}

bool pg_check_finished(struct pg_session *session, const struct reader *fields)
{
    return reader_finished(fields) ||
           pg_fail(&session->fault, PG_PROTOCOL_VIOLATION, "the message's fields do not match its size");
}

static void announce_readiness(struct pg_session *session)
{
    struct writer *output = &session->stream.output;

    pg_variables_report(&session->variables, output);

    size_t start = pg_begin(output, 'Z');

    write_u8(output, session->transaction == PG_FAILED ? 'E' : session->transaction == PG_IDLE ? 'I' : 'T');
    pg_end(output, start);
    session->is_busy = false;
    pg_stream_flush(&session->stream);
}

/* The error is sent at once, since a Flush that follows will be skipped. */
static void recover(struct pg_session *session, const struct handler *handler)
{
    pg_write_fault(&session->stream.output, &session->fault);
    session->fault.code = NULL;
    session->skips_to_sync = !handler->ends_request;
    pg_transaction_abort(session);
    if (session->skips_to_sync)
        pg_stream_flush(&session->stream);
}

static bool dispatch(struct pg_session *session, struct pg_message *message)
{
    const struct handler *handler = handlers;

    while (handler < handlers + COUNT_OF(handlers) && handler->type != message->type)
        handler++;
    if (handler == handlers + COUNT_OF(handlers))
        return pg_fail_fatally(&session->fault, PG_PROTOCOL_VIOLATION, "no message has the type %d",
                               (uint8_t)message->type);
    if (session->skips_to_sync && message->type != 'S')
        return true;
    if (!session->is_busy) {
        session->is_cancelled = false;
        session->is_busy = true;
    }
    session->skips_to_sync = false;
    session->fault.code = NULL;
    if (!handler->take(session, &message->fields)) {
        if (!session->fault.code || session->fault.is_fatal || session->is_stopping)
            return false;
        recover(session, handler);
    }
    if (session->fault.is_fatal)
        return false;
    if (handler->ends_request)
        announce_readiness(session);
    else if (message->type == 'H')
        session->is_busy = false;
    return pg_stream_flush_if_full(&session->stream);
}

void pg_session_run(struct pg_session *session)
{
    const struct server_info *server = client_server(session->client);
    struct pg_message message;

    session->stream.deadline = NEVER;
    session->stream.message_limit = server ? server->message_bytes : WIRE_PAYLOAD_MAX;
    pg_variable_store(&session->variables, PG_USER, server ? server->user : "", false);
    pg_variables_keep(&session->variables);
    announce_readiness(session);
    while (!session->is_stopping && pg_stream_take(&session->stream, true, &message, &session->fault) &&
           message.type != 'X' && dispatch(session, &message))
        ;
}

void pg_session_end(struct pg_session *session)
{
    if (session->is_stopping && !session->fault.is_fatal)
        pg_fail_fatally(&session->fault, PG_SHUTDOWN, "the proxy is stopping");
    if (session->fault.is_fatal)
        pg_write_fault(&session->stream.output, &session->fault);
    pg_stream_flush(&session->stream);
    pg_portals_close(session);
    pg_handles_forget(session);
    while (session->prepared)
        pg_prepared_remove(&session->prepared);
    writer_free(&session->scratch);
    pg_stream_free(&session->stream);
}
