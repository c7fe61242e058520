/* extended.c (untrusted): Parse, Bind, Describe, Execute and Close. Each message is checked whole before it
 * has any effect. */
#include <string.h>

#include "proxy/message.h"
#include "proxy/query_text.h"
#include "proxy/session.h"

/* A u16 count, and that many items. */
static struct reader read_list(struct reader *fields, size_t item_size)
{
    size_t size = pg_read_u16(fields) * item_size;
    const uint8_t *items = read_bytes(fields, size);

    return items ? reader_of(items, size) : reader_of("", 0);
}

static struct reader read_values(struct reader *fields, size_t *count)
{
    *count = pg_read_u16(fields);

    struct reader values = *fields;

    for (size_t i = 0; i < *count && !fields->failed; i++) {
        uint32_t size = pg_read_u32(fields);

        read_bytes(fields, size == (uint32_t)PG_NULL_SIZE ? 0 : size);
    }
    return values;
}

static bool check_name(struct pg_session *session, const char *name)
{
    return strlen(name) < PG_NAME_BYTES ||
           pg_fail(&session->fault, PG_PAST_LIMIT, "the name of a statement or portal has %d bytes at most",
                   PG_NAME_BYTES - 1);
}

static bool make_room_for(struct pg_session *session, const char *name)
{
    size_t count = 0;

    if (!*name) {
        pg_prepared_remove(pg_prepared_find(session, name));
        return true;
    }
    if (*pg_prepared_find(session, name))
        return pg_fail(&session->fault, PG_STATEMENT_EXISTS,
                       "the prepared statement \"%s\" exists: close it first", name);
    for (const struct pg_prepared *each = session->prepared; each; each = each->next)
        count += *each->name != '\0';
    return count < PG_PREPARED_MAX ||
           pg_fail(&session->fault, PG_PAST_LIMIT, "a connection can have %d prepared statements: close some",
                   PG_PREPARED_MAX);
}

bool pg_on_parse(struct pg_session *session, struct reader *fields)
{
    const char *name = pg_read_string(fields), *sql = pg_read_string(fields);
    struct reader oids = read_list(fields, sizeof(uint32_t));
    struct pg_query_text text;
    struct pg_prepared *prepared = NULL;
    struct pg_handle *handle = NULL;

    if (!pg_check_finished(session, fields) || !check_name(session, name) || !make_room_for(session, name) ||
        !pg_query_text_open(&text, sql, &session->fault))
        return false;
    if (!pg_query_text_advance(&text))
        return pg_fail(&session->fault, PG_SYNTAX_ERROR,
                       "a prepared statement is one statement: send the others by themselves");
    if (!pg_prepared_create(session, name, text.statement, &prepared) ||
        !pg_prepared_compile(session, prepared, &handle) ||
        !pg_parameters_declare(session, prepared, handle, oids)) {
        pg_handle_close(handle);
        pg_prepared_release(prepared);
        return pg_query_text_locate(&text, &session->fault);
    }
    if (handle)
        pg_handle_keep(session, handle);
    prepared->next = session->prepared;
    session->prepared = prepared;
    pg_write_empty(&session->stream.output, '1');
    return true;
}

static bool find_prepared(struct pg_session *session, const char *name, struct pg_prepared **prepared)
{
    if ((*prepared = *pg_prepared_find(session, name)))
        return true;
    pg_fail(&session->fault, PG_NO_STATEMENT, "no prepared statement is called \"%.255s\"", name);
    return false;
}

static bool find_portal(struct pg_session *session, const char *name, struct pg_portal **portal)
{
    if ((*portal = pg_portal_find(session, name)))
        return true;
    pg_fail(&session->fault, PG_NO_PORTAL, "no portal is called \"%.255s\"; each ends with its transaction",
            name);
    return false;
}

static bool check_formats(struct pg_session *session, struct reader formats)
{
    while (formats.left)
        if (pg_read_u16(&formats) > 1)
            return pg_fail(&session->fault, PG_PROTOCOL_VIOLATION, "a format is 0 for text, or 1 for binary");
    return true;
}

/* A portal that has failed may lack rows, or have formats that do not fit. ROLLBACK TO must not revive it. */
static bool give_up(struct pg_session *session, struct pg_portal *portal)
{
    pg_portal_close(session, portal);
    return false;
}

bool pg_on_bind(struct pg_session *session, struct reader *fields)
{
    const char *name = pg_read_string(fields), *statement = pg_read_string(fields);
    size_t count = 0;
    struct reader formats = read_list(fields, sizeof(uint16_t)), values = read_values(fields, &count);
    struct reader results = read_list(fields, sizeof(uint16_t));
    size_t format_count = formats.left / sizeof(uint16_t);
    struct pg_prepared *prepared = NULL;
    struct pg_portal *portal = NULL;

    if (!pg_check_finished(session, fields) || !check_name(session, name) ||
        !check_formats(session, formats) || !check_formats(session, results) ||
        !find_prepared(session, statement, &prepared))
        return false;
    if (count != prepared->parameter_count || (format_count > 1 && format_count != count))
        return pg_fail(&session->fault, PG_PROTOCOL_VIOLATION,
                       "Bind gave %zu values and %zu formats for %zu parameters", count, format_count,
                       prepared->parameter_count);
    if (!pg_portal_open(session, name, prepared, &portal))
        return false;
    while (results.left)
        write_u8(&portal->formats, (uint8_t)pg_read_u16(&results));
    if (portal->formats.failed)
        return pg_fail_for_memory(&session->fault);
    if (!pg_parameters_bind(session, portal, formats, values))
        return give_up(session, portal);
    pg_write_empty(&session->stream.output, '2');
    return true;
}

/* The description is best made from rows. A read can be started for them now, but a write only by Execute. */
static bool describe_portal(struct pg_session *session, struct pg_portal *portal)
{
    bool can_wait = portal->handle && portal->state == PG_BOUND &&
                    statement_info(portal->handle->statement)->column_count;

    if (can_wait && pg_stream_peek(&session->stream) == 'E') {
        session->undescribed = portal;
        return true;
    }
    if (can_wait && !pg_portal_writes(portal) && !pg_portal_start(session, portal, false))
        return give_up(session, portal);
    return pg_describe_portal(session, portal) || give_up(session, portal);
}

static bool read_subject(struct pg_session *session, struct reader *fields, bool *is_portal,
                         const char **name)
{
    uint8_t kind = read_u8(fields);

    *is_portal = kind == 'P';
    *name = pg_read_string(fields);
    return pg_check_finished(session, fields) &&
           (kind == 'P' || kind == 'S' ||
            pg_fail(&session->fault, PG_PROTOCOL_VIOLATION, "Describe and Close take an S or a P"));
}

bool pg_on_describe(struct pg_session *session, struct reader *fields)
{
    struct pg_prepared *prepared = NULL;
    struct pg_portal *portal = NULL;
    const char *name = NULL;
    bool is_portal = false;

    if (!read_subject(session, fields, &is_portal, &name))
        return false;
    return is_portal ? find_portal(session, name, &portal) && describe_portal(session, portal)
                     : find_prepared(session, name, &prepared) && pg_describe_prepared(session, prepared);
}

bool pg_on_execute(struct pg_session *session, struct reader *fields)
{
    const char *name = pg_read_string(fields);
    uint32_t limit = pg_read_u32(fields);
    struct pg_portal *portal = NULL, *undescribed = session->undescribed;

    session->undescribed = NULL;
    if (undescribed && strcmp(undescribed->name, name) != 0 && !pg_describe_portal(session, undescribed))
        return give_up(session, undescribed);
    if (!pg_check_finished(session, fields) || !find_portal(session, name, &portal) ||
        !pg_transaction_admits(session, portal->prepared->command.verb))
        return false;

    bool is_alone = session->transaction == PG_IDLE && pg_portal_writes(portal) &&
                    pg_stream_peek(&session->stream) == 'S';

    bool succeeded = pg_portal_start(session, portal, is_alone) &&
                     (portal != undescribed || pg_describe_portal(session, portal)) &&
                     pg_portal_send(session, portal, limit > INT32_MAX ? 0 : limit);

    return succeeded || give_up(session, portal);
}

bool pg_on_close(struct pg_session *session, struct reader *fields)
{
    const char *name = NULL;
    bool is_portal = false;

    if (!read_subject(session, fields, &is_portal, &name))
        return false;
    if (is_portal)
        pg_portal_close(session, pg_portal_find(session, name));
    else
        pg_prepared_remove(pg_prepared_find(session, name));
    pg_write_empty(&session->stream.output, '3');
    return true;
}
