/* portal.c (untrusted): a statement with its values, and the rows that it has left. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proxy/encode.h"
#include "proxy/message.h"
#include "proxy/session.h"

bool pg_portal_open(struct pg_session *session, const char *name, struct pg_prepared *prepared,
                    struct pg_portal **portal)
{
    size_t count = 0, name_size = strlen(name) + 1;
    struct pg_handle *handle = NULL;

    if (!*name)
        pg_portal_close(session, pg_portal_find(session, name));
    else if (pg_portal_find(session, name))
        return pg_fail(&session->fault, PG_PORTAL_EXISTS, "the portal \"%s\" exists: close it first", name);
    for (const struct pg_portal *each = session->portals; each; each = each->next)
        count++;
    if (count == PG_PORTALS_MAX)
        return pg_fail(&session->fault, PG_PAST_LIMIT, "a connection can have %d portals open: close some",
                       PG_PORTALS_MAX);
    if (!pg_prepared_compile(session, prepared, &handle))
        return false;
    if (!(*portal = malloc(sizeof **portal + name_size))) {
        pg_handle_close(handle);
        return pg_fail_for_memory(&session->fault);
    }
    **portal = (struct pg_portal){ .next = session->portals, .prepared = prepared, .handle = handle };
    memcpy((*portal)->name, name, name_size);
    prepared->references++;
    session->portals = *portal;
    return true;
}

struct pg_portal *pg_portal_find(const struct pg_session *session, const char *name)
{
    struct pg_portal *portal = session->portals;

    while (portal && strcmp(portal->name, name) != 0)
        portal = portal->next;
    return portal;
}

/* A PRAGMA may act as it is compiled, so none is used twice. */
static bool is_worth_keeping(const struct pg_portal *portal)
{
    enum pg_verb verb = portal->prepared->command.verb;

    return portal->has_all_rows && verb != PG_UPKEEP && verb != PG_DEFINE &&
           portal->handle->size + portal->arguments.size <= PG_CACHED_BYTES_MAX;
}

void pg_portal_close(struct pg_session *session, struct pg_portal *portal)
{
    struct pg_portal **link = &session->portals;

    if (!portal)
        return;
    while (*link != portal)
        link = &(*link)->next;
    *link = portal->next;
    if (portal->handle && is_worth_keeping(portal))
        pg_handle_keep(session, portal->handle);
    else
        pg_handle_close(portal->handle);
    if (session->undescribed == portal)
        session->undescribed = NULL;
    pg_prepared_release(portal->prepared);
    writer_free(&portal->arguments);
    writer_free(&portal->formats);
    writer_free(&portal->sample);
    free(portal->kinds);
    free(portal);
}

void pg_portals_close(struct pg_session *session)
{
    for (struct pg_portal *portal = session->portals, *next = NULL; portal; portal = next) {
        next = portal->next;
        if (portal != session->running)
            pg_portal_close(session, portal);
    }
}

bool pg_portal_writes(const struct pg_portal *portal)
{
    return portal->handle && !statement_info(portal->handle->statement)->read_only;
}

static bool execute(struct pg_session *session, struct pg_portal *portal)
{
    struct statement *statement = portal->handle->statement;
    struct reader arguments = reader_of(portal->arguments.bytes, portal->arguments.size);
    size_t count = statement_info(statement)->parameter_count;
    struct value *values = calloc(count + 1, sizeof *values);

    if (!values)
        return pg_fail_for_memory(&session->fault);
    for (size_t i = 0; i < count; i++)
        values[i] = read_value(&arguments);

    bool succeeded = pg_check(session, statement_execute(statement, values, count));

    free(values);
    portal->changes = (uint64_t)client_state(session->client)->changes;
    return succeeded;
}

/* They are newer than any savepoint, and the server would not roll back past them. */
static void close_unfinished_writes(struct pg_session *session)
{
    for (struct pg_portal *portal = session->portals, *next = NULL; portal; portal = next) {
        next = portal->next;
        if (portal->state == PG_RUNNING && !portal->has_all_rows && pg_portal_writes(portal))
            pg_portal_close(session, portal);
    }
}

bool pg_portal_start(struct pg_session *session, struct pg_portal *portal, bool is_alone)
{
    enum pg_verb verb = portal->prepared->command.verb;

    if (!pg_transaction_admits(session, verb))
        return false;
    if (portal->state != PG_BOUND || !portal->handle)
        return true;
    if (verb == PG_ROLLBACK_TO)
        close_unfinished_writes(session);
    if (!pg_transaction_enter(session, portal, is_alone) || !pg_check_not_cancelled(session) ||
        !execute(session, portal))
        return false;
    portal->state = PG_RUNNING;
    pg_transaction_leave(session, verb);
    return true;
}

static bool refuse_value(struct pg_session *session, const struct pg_portal *portal, size_t column,
                         const struct value *value)
{
    static const char *const nouns[] = { [VALUE_INTEGER] = "an integer",
                                         [VALUE_REAL] = "a real number",
                                         [VALUE_TEXT] = "a text",
                                         [VALUE_BLOB] = "a blob" };
    const char *name = statement_info(portal->handle->statement)->columns[column].name;

    if (portal->kinds[column] == PG_TEXT)
        return pg_fail(&session->fault, PG_NOT_UTF8,
                       "column \"%.200s\" holds a text with a NUL or with invalid UTF-8: select it with "
                       "CAST(... AS BLOB)",
                       name);
    return pg_fail(&session->fault, PG_TYPE_MISMATCH,
                   "column \"%.200s\" was announced as %s, but holds %s that does not fit: select it with "
                   "CAST(... AS TEXT)",
                   name, pg_types[portal->kinds[column]].sql_name, nouns[value->type]);
}

/* Without `row`, the values are the sample's next. */
static bool write_row(struct pg_session *session, struct pg_portal *portal, const struct value *row)
{
    struct writer *output = &session->stream.output;
    struct reader sample = reader_of(portal->sample.bytes, portal->sample.size);
    size_t start = pg_begin(output, 'D');

    read_bytes(&sample, portal->sample_taken);
    pg_write_u16(output, portal->column_count);
    for (size_t i = 0; i < portal->column_count; i++) {
        struct value value = row ? row[i] : read_value(&sample);
        size_t place = output->size;

        pg_write_u32(output, (uint32_t)PG_NULL_SIZE);
        if (value.type == VALUE_NULL)
            continue;
        if (!pg_encode(output, &value, portal->kinds[i], pg_column_is_binary(&portal->formats, i))) {
            writer_rewind(output, start);
            return refuse_value(session, portal, i, &value);
        }
        pg_patch_size(output, place, output->size - place - PG_SIZE_BYTES);
    }
    pg_end(output, start);
    portal->sample_taken = portal->sample.size - sample.left;
    if (!output->failed)
        return true;
    writer_rewind(output, start);
    return pg_fail_for_memory(&session->fault);
}

/* Leaves the portal finished if it has none. */
static bool send_next_row(struct pg_session *session, struct pg_portal *portal)
{
    const struct value *row = NULL;

    if (portal->sample_taken == portal->sample.size) {
        if (!portal->has_all_rows && !pg_check(session, statement_next(portal->handle->statement, &row)))
            return false;
        if (!row) {
            portal->has_all_rows = true;
            portal->state = PG_FINISHED;
            return true;
        }
    }
    return write_row(session, portal, row) && pg_stream_flush_if_full(&session->stream) &&
           pg_check_not_cancelled(session);
}

static void write_completion(struct pg_session *session, const struct pg_portal *portal, uint64_t rows)
{
    const struct pg_command *command = &portal->prepared->command;
    char tag[sizeof command->tag + 24];

    if (command->verb != PG_SELECT && command->verb != PG_CHANGE) {
        pg_write_tag(session, command->tag);
        return;
    }
    snprintf(tag, sizeof tag, "%s %" PRIu64, command->tag, portal->column_count ? rows : portal->changes);
    pg_write_tag(session, tag);
}

bool pg_portal_send(struct pg_session *session, struct pg_portal *portal, uint32_t limit)
{
    uint64_t rows = 0;

    if (portal->state == PG_FINISHED && !(portal->column_count && portal->has_all_rows))
        return pg_fail(&session->fault, PG_WRONG_STATE, "the portal \"%s\" has run: bind it again",
                       portal->name);
    if (!portal->handle) {
        session->running = portal;

        bool succeeded = pg_act_locally(session, &portal->prepared->command);

        session->running = NULL;
        portal->state = portal->prepared->command.verb == PG_EMPTY ? PG_BOUND : PG_FINISHED;
        return succeeded;
    }
    if (!pg_columns_settle(session, portal, false))
        return false;
    for (; portal->state == PG_RUNNING && (!limit || rows < limit); rows += portal->state == PG_RUNNING)
        if (!send_next_row(session, portal))
            return false;
    if (portal->state == PG_RUNNING)
        pg_write_empty(&session->stream.output, 's');
    else
        write_completion(session, portal, rows);
    return true;
}
