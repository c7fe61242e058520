/* local.c (untrusted): the statements about the connection itself, which SQLite does not have. */
#include <string.h>

#include <sqlite3.h>

#include "proxy/message.h"
#include "proxy/session.h"
#include "proxy/words.h"
#include "text/exact_literal.h"

void pg_write_tag(struct pg_session *session, const char *tag)
{
    session->last_tag = pg_begin(&session->stream.output, 'C');
    pg_write_string(&session->stream.output, tag);
    pg_end(&session->stream.output, session->last_tag);
}

static bool refuse_token(struct pg_session *session, struct sql_token token)
{
    if (token.kind == TOKEN_END)
        return pg_fail(&session->fault, PG_SYNTAX_ERROR, "incomplete input");
    return pg_fail(&session->fault, PG_SYNTAX_ERROR, "near \"%.*s\": syntax error",
                   (int)(token.text.size < PG_NAME_BYTES ? token.text.size : PG_NAME_BYTES),
                   token.text.bytes);
}

bool pg_expect_end(struct pg_session *session, struct text rest)
{
    return pg_is_at_end(rest) || refuse_token(session, pg_peek(rest));
}

static bool take_name(struct pg_session *session, struct text *rest, char name[PG_NAME_BYTES])
{
    struct sql_token token = take_token(rest);

    return pg_copy_name(token, name, PG_NAME_BYTES) || refuse_token(session, token);
}

bool pg_take_variable(struct pg_session *session, struct text *rest, size_t *variable)
{
    static const char *const phrases[][2] = {
        { "TIME ZONE", "TimeZone" },
        { "TRANSACTION ISOLATION LEVEL", "transaction_isolation" },
        { "SESSION AUTHORIZATION", "session_authorization" },
        { "AUTHORIZATION", "session_authorization" },
        { "ROLE", "session_authorization" },
        { "NAMES", "client_encoding" },
        { "SCHEMA", "search_path" },
    };
    char name[PG_NAME_BYTES];

    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (pg_take_phrase(rest, phrases[i][0]))
            return pg_variable_find(phrases[i][1], variable, &session->fault);
    return take_name(session, rest, name) && pg_variable_find(name, variable, &session->fault);
}

/* Without their quotes, and with a space after each comma. */
static bool join_values(struct pg_session *session, struct text rest, struct writer *value)
{
    writer_rewind(value, 0);
    do {
        struct sql_token token = take_token(&rest);
        char *piece = token_value(token);

        if (token.kind == TOKEN_END || token_is_keyword(token, ";")) {
            sqlite3_free(piece);
            return refuse_token(session, token);
        }
        value->failed |= !piece;
        write_sql(value, !piece ? "" : token_is_keyword(token, ",") ? ", " : piece);
        sqlite3_free(piece);
    } while (!pg_is_at_end(rest) && value->size < PG_SETTING_BYTES);
    write_u8(value, 0);
    return !value->failed || pg_fail_for_memory(&session->fault);
}

static bool set(struct pg_session *session, struct text rest)
{
    size_t variable = 0;

    if (pg_take_phrase(&rest, "SESSION CHARACTERISTICS AS TRANSACTION"))
        return pg_transaction_set_modes(session, rest, PG_READS_ONLY_BY_DEFAULT);

    bool is_local = token_is_keyword(pg_peek(rest), "LOCAL");

    pg_take_one_of(&rest, "SESSION LOCAL");
    if (take_keyword(&rest, "TRANSACTION"))
        return pg_transaction_set_modes(session, rest, PG_READS_ONLY);
    if (!pg_take_variable(session, &rest, &variable))
        return false;
    pg_take_one_of(&rest, "TO =");

    bool resets = pg_take_one_of(&rest, "DEFAULT LOCAL");

    return (resets ? pg_expect_end(session, rest) : join_values(session, rest, &session->scratch)) &&
           pg_variable_set(&session->variables, variable,
                           resets ? NULL : (const char *)session->scratch.bytes, is_local,
                           &session->stream.output, &session->fault);
}

static bool reset(struct pg_session *session, struct text rest)
{
    size_t first = PG_READS_ONLY + 1, last = PG_VARIABLE_COUNT - 1;

    if (!take_keyword(&rest, "ALL")) {
        if (!pg_take_variable(session, &rest, &first))
            return false;
        last = first;
    }
    if (!pg_expect_end(session, rest))
        return false;
    for (size_t variable = first; variable <= last; variable++)
        pg_variable_set(&session->variables, variable, NULL, false, &session->stream.output, &session->fault);
    return true;
}

static bool deallocate(struct pg_session *session, struct text rest)
{
    struct pg_prepared **link = &session->prepared;
    char name[PG_NAME_BYTES];

    take_keyword(&rest, "PREPARE");
    if (!take_keyword(&rest, "ALL")) {
        if (!take_name(session, &rest, name) || !pg_expect_end(session, rest))
            return false;
        if (!*(link = pg_prepared_find(session, name)))
            return pg_fail(&session->fault, PG_NO_STATEMENT, "no prepared statement is called \"%s\"", name);
        pg_prepared_remove(link);
        return true;
    }
    if (!pg_expect_end(session, rest))
        return false;
    while (*link)
        if (*(*link)->name)
            pg_prepared_remove(link);
        else
            link = &(*link)->next;
    return true;
}

/* Virtual tables go before their shadow tables, which go with them. */
static bool drop_temporaries(struct pg_session *session)
{
    static const char find_next[] =
        "SELECT format('DROP %s temp.\"%w\"', type, name) FROM sqlite_temp_schema "
        "WHERE name NOT GLOB 'sqlite_*' ORDER BY rootpage <> 0, rowid DESC LIMIT 1";
    struct statement *search = NULL;
    const struct value *row = NULL;
    ss_status status = client_prepare(session->client, find_next, strlen(find_next), &search, NULL);

    while (!status && search && !(status = statement_execute(search, NULL, 0)) &&
           !(status = statement_next(search, &row)) && row && row->type == VALUE_TEXT)
        status = client_run(session->client, row->bytes);

    bool succeeded = pg_check(session, status);

    statement_close(search);
    return succeeded;
}

static bool discard(struct pg_session *session, struct text rest)
{
    struct sql_token what = take_token(&rest);

    if (!pg_is_one_of(what, "ALL PLANS SEQUENCES TEMP TEMPORARY"))
        return refuse_token(session, what);
    if (!pg_expect_end(session, rest))
        return false;
    if (token_is_keyword(what, "ALL")) {
        if (session->transaction != PG_IDLE)
            return pg_fail(&session->fault, PG_IN_TRANSACTION, "DISCARD ALL cannot run in a transaction");
        pg_portals_close(session);
        reset(session, what.text);
        deallocate(session, what.text);
    }
    pg_handles_forget(session);
    return pg_is_one_of(what, "PLANS SEQUENCES") || drop_temporaries(session);
}

static bool act(struct pg_session *session, const struct pg_command *command, const char **tag)
{
    switch (command->verb) {
    case PG_BEGIN:
        return pg_transaction_begin(session, command->arguments);
    case PG_COMMIT:
    case PG_ROLLBACK:
        return pg_transaction_end(session, command, tag);
    case PG_SET:
        return set(session, command->arguments);
    case PG_RESET:
        return reset(session, command->arguments);
    case PG_DEALLOCATE:
        return deallocate(session, command->arguments);
    case PG_DISCARD:
        return discard(session, command->arguments);
    case PG_CLOSE_ALL:
        pg_portals_close(session);
        return true;
    default: /* a pool sends UNLISTEN, and nothing can have listened */
        return true;
    }
}

bool pg_act_locally(struct pg_session *session, const struct pg_command *command)
{
    const char *tag = command->tag;

    if (!act(session, command, &tag))
        return false;
    if (command->verb == PG_EMPTY)
        pg_write_empty(&session->stream.output, 'I');
    else
        pg_write_tag(session, tag);
    return true;
}
