/* columns.c (untrusted): PostgreSQL names each column's type before the rows, and in SQLite each value has
 * its own. So a column gets its declared kind if all of the first rows fit that, and else the narrowest that
 * holds them. Without rows the declaration decides, or a guess. Once announced, a kind is kept to. */
#include <stdlib.h>
#include <string.h>

#include "proxy/catalog.h"
#include "proxy/encode.h"
#include "proxy/guess.h"
#include "proxy/message.h"
#include "proxy/session.h"

enum {
    SAMPLE_ROWS = 10000,
    SAMPLE_BYTES = 1024 * 1024
};

struct evidence {
    enum pg_kind declared; /* unknown once a value does not fit it */
    unsigned types;        /* a bit for each that was seen */
    bool has_wide_integer; /* that a double would round */
};

static enum pg_kind declared_kind(const struct pg_prepared *prepared, const struct column *column)
{
    return prepared->reads_catalog && pg_catalog_holds_truth(column->name)
               ? PG_BOOL
               : pg_declared_kind(column->declared_type);
}

static void weigh(struct evidence *evidence, const struct value *value)
{
    if (value->type == VALUE_NULL)
        return;
    evidence->types |= 1U << value->type;
    evidence->has_wide_integer |= value->type == VALUE_INTEGER && !pg_value_fits(value, PG_FLOAT);
    if (evidence->declared != PG_UNKNOWN_KIND && !pg_value_fits(value, evidence->declared))
        evidence->declared = PG_UNKNOWN_KIND;
}

static enum pg_kind conclude(const struct evidence *evidence)
{
    if (evidence->declared != PG_UNKNOWN_KIND || !evidence->types)
        return evidence->declared;
    switch (evidence->types) {
    case 1U << VALUE_INTEGER:
        return PG_INTEGER;
    case 1U << VALUE_REAL:
    case 1U << VALUE_REAL | 1U << VALUE_INTEGER:
        return evidence->has_wide_integer ? PG_NUMERIC : PG_FLOAT;
    case 1U << VALUE_BLOB:
        return PG_BYTEA;
    default:
        return PG_TEXT;
    }
}

static bool take_sample(struct pg_session *session, struct pg_portal *portal, struct evidence *evidence)
{
    for (size_t rows = 0; rows < SAMPLE_ROWS && portal->sample.size < SAMPLE_BYTES; rows++) {
        const struct value *row = NULL;

        if (!pg_check(session, statement_next(portal->handle->statement, &row)))
            return false;
        if ((portal->has_all_rows = !row))
            break;
        for (size_t i = 0; i < portal->column_count; i++) {
            weigh(&evidence[i], &row[i]);
            write_value(&portal->sample, &row[i]);
        }
    }
    return !portal->sample.failed || pg_fail_for_memory(&session->fault);
}

/* `portal` is NULL unless there are rows to go by. */
static bool choose_kinds(struct pg_session *session, const struct pg_prepared *prepared,
                         const struct pg_handle *handle, struct pg_portal *portal, enum pg_kind *kinds)
{
    const struct statement_info *info = statement_info(handle->statement);
    struct evidence *evidence = calloc(info->column_count + 1, sizeof *evidence);
    bool needs_guess = false;

    if (!evidence)
        return pg_fail_for_memory(&session->fault);
    for (size_t i = 0; i < info->column_count; i++)
        evidence[i].declared = declared_kind(prepared, &info->columns[i]);

    bool succeeded = !portal || take_sample(session, portal, evidence);

    for (size_t i = 0; i < info->column_count; i++) {
        kinds[i] = conclude(&evidence[i]);
        needs_guess |= kinds[i] == PG_UNKNOWN_KIND;
    }
    if (needs_guess)
        pg_guess_kinds(info->kind == STATEMENT_PLAIN ? (struct text){ handle->sql, handle->size }
                                                     : text_of(""),
                       kinds, info->column_count);
    free(evidence);
    return succeeded;
}

static bool make_kinds(struct pg_session *session, enum pg_kind **kinds, size_t count)
{
    free(*kinds);
    return (*kinds = calloc(count + 1, sizeof **kinds)) || pg_fail_for_memory(&session->fault);
}

/* Only a star lets the number or the order of the columns change. */
static bool has_star(const struct pg_handle *handle)
{
    return memchr(handle->sql, '*', handle->size);
}

/* The server tells of changed columns only with a row. */
static bool may_be_outdated(const struct pg_handle *handle)
{
    return handle->has_run && has_star(handle);
}

static bool remember_columns(struct pg_session *session, struct pg_prepared *prepared,
                             const struct pg_handle *handle)
{
    const struct statement_info *info = statement_info(handle->statement);

    prepared->column_count = info->column_count;
    writer_rewind(&prepared->column_names, 0);
    for (size_t i = 0; i < info->column_count; i++)
        write_bytes(&prepared->column_names, info->columns[i].name, strlen(info->columns[i].name) + 1);
    return (!prepared->column_names.failed || pg_fail_for_memory(&session->fault)) &&
           make_kinds(session, &prepared->kinds, info->column_count);
}

static bool is_as_described(const struct pg_prepared *prepared, const struct pg_handle *handle)
{
    const struct statement_info *info = statement_info(handle->statement);
    struct reader names = reader_of(prepared->column_names.bytes, prepared->column_names.size);

    if (info->column_count != prepared->column_count)
        return false;
    for (size_t i = 0; i < info->column_count; i++)
        if (strcmp(pg_read_string(&names), info->columns[i].name) != 0)
            return !has_star(handle);
    return true;
}

static bool recompile(struct pg_session *session, struct pg_handle *handle)
{
    struct statement *fresh = NULL;

    if (!pg_check(session, client_prepare(session->client, handle->sql, handle->size, &fresh, NULL)))
        return false;
    if (fresh) {
        statement_close(handle->statement);
        handle->statement = fresh;
    }
    handle->has_run = false;
    return true;
}

static bool report_change(struct pg_session *session)
{
    return pg_fail(&session->fault, PG_NOT_SUPPORTED,
                   "the statement's columns have changed since it was described: prepare it again");
}

static bool choose_afresh(struct pg_session *session, struct pg_portal *portal)
{
    struct pg_handle *handle = portal->handle;

    if (!choose_kinds(session, portal->prepared, handle, portal->state == PG_RUNNING ? portal : NULL,
                      portal->kinds))
        return false;
    if (portal->sample.size || !may_be_outdated(handle))
        return true;
    if (!recompile(session, handle))
        return false;
    portal->column_count = statement_info(handle->statement)->column_count;
    return make_kinds(session, &portal->kinds, portal->column_count) &&
           choose_kinds(session, portal->prepared, handle, NULL, portal->kinds);
}

static bool remember_kinds(struct pg_session *session, const struct pg_portal *portal)
{
    struct pg_prepared *prepared = portal->prepared;

    if (!remember_columns(session, prepared, portal->handle))
        return false;
    memcpy(prepared->kinds, portal->kinds, portal->column_count * sizeof *portal->kinds);
    return true;
}

bool pg_columns_settle(struct pg_session *session, struct pg_portal *portal, bool will_describe)
{
    const struct pg_prepared *prepared = portal->prepared;
    size_t count = portal->handle ? statement_info(portal->handle->statement)->column_count : 0;

    if (portal->kinds || !count)
        return count == portal->column_count || report_change(session);
    portal->column_count = count;
    if (!make_kinds(session, &portal->kinds, count))
        return false;
    if (!prepared->kinds || (will_describe && !prepared->kinds_are_final)) {
        if (!choose_afresh(session, portal) || (will_describe && !remember_kinds(session, portal)))
            return false;
    } else if (is_as_described(prepared, portal->handle)) {
        memcpy(portal->kinds, prepared->kinds, count * sizeof *portal->kinds);
    } else {
        return report_change(session);
    }
    portal->handle->has_run = true;
    return portal->formats.size <= 1 || portal->formats.size == portal->column_count ||
           pg_fail(&session->fault, PG_PROTOCOL_VIOLATION, "Bind gave %zu formats for %zu columns",
                   portal->formats.size, portal->column_count);
}

bool pg_column_is_binary(const struct writer *formats, size_t column)
{
    return formats->size && formats->bytes[formats->size == 1 ? 0 : column];
}

static void write_description(struct writer *output, const struct pg_handle *handle,
                              const enum pg_kind *kinds, const struct writer *formats)
{
    const struct statement_info *info = handle ? statement_info(handle->statement) : NULL;

    if (!info || !info->column_count) {
        pg_write_empty(output, 'n');
        return;
    }

    size_t start = pg_begin(output, 'T');

    pg_write_u16(output, info->column_count);
    for (size_t i = 0; i < info->column_count; i++) {
        pg_write_string(output, info->columns[i].name);
        pg_write_u32(output, 0); /* no table, */
        pg_write_u16(output, 0); /* nor a column of one */
        pg_write_u32(output, pg_types[kinds[i]].oid);
        pg_write_u16(output, (uint16_t)pg_types[kinds[i]].size);
        pg_write_u32(output, UINT32_MAX); /* no modifier */
        pg_write_u16(output, pg_column_is_binary(formats, i));
    }
    pg_end(output, start);
}

bool pg_describe_portal(struct pg_session *session, struct pg_portal *portal)
{
    if (!pg_columns_settle(session, portal, true))
        return false;
    write_description(&session->stream.output, portal->handle, portal->kinds, &portal->formats);
    return true;
}

static bool finalize_kinds(struct pg_session *session, struct pg_prepared *prepared, struct pg_handle *handle)
{
    if (handle->has_run && !recompile(session, handle))
        return false;
    if (prepared->kinds_are_final)
        return is_as_described(prepared, handle) || report_change(session);
    prepared->kinds_are_final = true;
    return remember_columns(session, prepared, handle) &&
           choose_kinds(session, prepared, handle, NULL, prepared->kinds);
}

bool pg_describe_prepared(struct pg_session *session, struct pg_prepared *prepared)
{
    struct writer *output = &session->stream.output;
    struct pg_handle *handle = NULL;

    if (!pg_prepared_compile(session, prepared, &handle) ||
        (handle && !finalize_kinds(session, prepared, handle))) {
        pg_handle_close(handle);
        return false;
    }

    size_t start = pg_begin(output, 't');

    pg_write_u16(output, prepared->parameter_count);
    for (size_t i = 0; i < prepared->parameter_count; i++)
        pg_write_u32(output,
                     prepared->parameter_oids[i] ? prepared->parameter_oids[i] : pg_types[PG_TEXT].oid);
    pg_end(output, start);
    write_description(output, handle, prepared->kinds, &(struct writer){ 0 });
    if (handle)
        pg_handle_keep(session, handle);
    return true;
}
