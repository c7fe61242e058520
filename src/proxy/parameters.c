/* parameters.c (untrusted): from Bind's values to SQLite's parameters. To SQLite $2 and $2::int are only
 * names, which it numbers as they first appear; so each of its parameters is filled in by its name. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "proxy/decode.h"
#include "proxy/encode.h"
#include "proxy/message.h"
#include "proxy/moment.h"
#include "proxy/session.h"

struct placeholder {
    size_t number;              /* from 1 */
    const struct pg_type *cast; /* or NULL */
};

static bool read_placeholder(const char *name, struct placeholder *placeholder, struct pg_fault *fault)
{
    char *end = NULL;

    *placeholder = (struct placeholder){ 0 };
    if (name[0] == '$' && isdigit((unsigned char)name[1]))
        placeholder->number = strtoul(name + 1, &end, 10);
    if (!end || !placeholder->number || placeholder->number > UINT16_MAX ||
        (*end && strncmp(end, "::", 2) != 0))
        return pg_fail(fault, PG_SYNTAX_ERROR, "a parameter is written $1 to $65535, not %.64s",
                       *name ? name : "?");
    if (*end && !(placeholder->cast = pg_type_named((struct text){ end + 2, strcspn(end + 2, "(") })))
        return pg_fail(fault, PG_NO_SUCH_OBJECT, "the proxy knows no type %.64s: use CAST($%zu AS TYPE)",
                       end + 2, placeholder->number);
    return true;
}

bool pg_parameters_declare(struct pg_session *session, struct pg_prepared *prepared,
                           const struct pg_handle *handle, struct reader oids)
{
    const struct statement_info *info = handle ? statement_info(handle->statement) : NULL;
    size_t slots = info ? info->parameter_count : 0, count = oids.left / sizeof(uint32_t);
    struct placeholder placeholder;

    for (size_t i = 0; i < slots; i++) {
        if (!read_placeholder(info->parameter_names[i], &placeholder, &session->fault))
            return false;
        count = placeholder.number > count ? placeholder.number : count;
    }
    if (!(prepared->parameter_oids = calloc(count + 1, sizeof(uint32_t))))
        return pg_fail_for_memory(&session->fault);
    prepared->parameter_count = count;
    for (size_t i = 0; oids.left; i++)
        prepared->parameter_oids[i] = pg_read_u32(&oids);
    for (size_t i = 0; i < slots && read_placeholder(info->parameter_names[i], &placeholder, &session->fault);
         i++)
        if (placeholder.cast && !prepared->parameter_oids[placeholder.number - 1])
            prepared->parameter_oids[placeholder.number - 1] = placeholder.cast->oid;
    return true;
}

struct argument {
    struct text given; /* without bytes for NULL */
    bool is_binary;
};

/* JDBC sends a date or a time without a type and with its own zone, for the column's type to drop it. It
 * gives each string a type. */
static const struct pg_type *type_for_jdbc(struct text given)
{
    struct pg_moment moment;

    if (!pg_parse_moment(given, &moment) || !moment.has_zone)
        return &pg_types[PG_TEXT];
    return &pg_types[!moment.has_date ? PG_TIME : moment.has_time ? PG_TIMESTAMP : PG_DATE];
}

/* By way of its text. */
static bool cast_value(struct pg_session *session, const struct pg_type *type, struct writer *spelled,
                       struct value *value)
{
    if (!pg_encode(spelled, value, PG_TEXT, false) || spelled->failed)
        return pg_fail_for_memory(&session->fault);
    return pg_decode((struct text){ spelled->size ? (const char *)spelled->bytes : "", spelled->size }, type,
                     false, &session->scratch, value, &session->fault);
}

static bool add_argument(struct pg_session *session, struct writer *arguments, struct argument argument,
                         uint32_t oid, const struct pg_type *cast)
{
    const struct pg_type *type = pg_type_with_oid(oid);
    struct value value = { VALUE_NULL };
    struct writer spelled = { 0 };

    if (!argument.given.bytes) {
        write_value(arguments, &value);
        return true;
    }
    if (!oid && argument.is_binary)
        return pg_fail(&session->fault, PG_NO_TYPE,
                       "a value in binary needs a type: give one, as in $1::int8");
    if (!type && argument.is_binary)
        return pg_fail(&session->fault, PG_NOT_SUPPORTED,
                       "the proxy does not know the type with OID %u: send the value as text", oid);
    if (!type)
        type = session->is_jdbc && !oid ? type_for_jdbc(argument.given) : &pg_types[PG_TEXT];

    bool succeeded =
        pg_decode(argument.given, type, argument.is_binary, &session->scratch, &value, &session->fault) &&
        (!cast || cast->kind == type->kind || cast_value(session, cast, &spelled, &value));

    if (succeeded)
        write_value(arguments, &value);
    writer_free(&spelled);
    return succeeded;
}

static bool name_parameter(struct pg_fault *fault, size_t number)
{
    struct pg_fault cause = *fault;

    return !cause.is_fatal && pg_fail(fault, cause.code, "parameter $%zu: %s", number, cause.message);
}

static bool add_arguments(struct pg_session *session, struct pg_portal *portal,
                          const struct argument *arguments)
{
    const struct statement_info *info = statement_info(portal->handle->statement);
    struct placeholder placeholder;

    for (size_t i = 0; i < info->parameter_count; i++) {
        if (!read_placeholder(info->parameter_names[i], &placeholder, &session->fault))
            return false;
        if (placeholder.number > portal->prepared->parameter_count)
            return pg_fail(&session->fault, PG_NO_PARAMETER, "there is no parameter $%zu",
                           placeholder.number);

        struct argument argument = arguments[placeholder.number - 1];
        uint32_t oid = portal->prepared->parameter_oids[placeholder.number - 1];

        if (!oid && argument.is_binary && portal->prepared->kinds_are_final)
            oid = pg_types[PG_TEXT].oid; /* as it was described */
        if (!add_argument(session, &portal->arguments, argument, oid, placeholder.cast))
            return name_parameter(&session->fault, placeholder.number);
    }
    return !portal->arguments.failed || pg_fail_for_memory(&session->fault);
}

bool pg_parameters_bind(struct pg_session *session, struct pg_portal *portal, struct reader formats,
                        struct reader values)
{
    size_t count = portal->prepared->parameter_count;
    bool is_binary = false;

    if (!portal->handle)
        return true;

    struct argument *arguments = calloc(count + 1, sizeof *arguments);

    if (!arguments)
        return pg_fail_for_memory(&session->fault);
    for (size_t i = 0; i < count; i++) {
        uint32_t size = pg_read_u32(&values);

        arguments[i].is_binary = is_binary = formats.left ? pg_read_u16(&formats) : is_binary;
        if (size != (uint32_t)PG_NULL_SIZE)
            arguments[i].given = (struct text){ (const char *)read_bytes(&values, size), size };
    }

    bool succeeded = add_arguments(session, portal, arguments);

    free(arguments);
    return succeeded;
}
