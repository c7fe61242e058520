#include "proxy/greeting.h"

#include <ctype.h>
#include <string.h>

#include "proxy/decode.h"
#include "proxy/message.h"

#define EXTENSION_PREFIX "_pq_."

enum {
    GREETING_BYTES_MAX = 8192,
    MINOR_BITS = 16,
    VERSION_3 = 3 << MINOR_BITS,
    CANCEL_REQUEST = 80877102,
    TLS_REQUEST = 80877103,
    GSS_REQUEST = 80877104,
    ENCRYPTION_REQUESTS_MAX = 2
};

enum authentication {
    AUTHENTICATED = 0,
    SASL = 10,
    SASL_CONTINUE = 11,
    SASL_FINAL = 12
};

static bool malformed(struct pg_session *session)
{
    return pg_fail_fatally(&session->fault, PG_PROTOCOL_VIOLATION, "a message of the login is malformed");
}

/* A setting that the proxy does not have is passed over, since drivers send many by themselves. */
static bool apply_setting(struct pg_session *session, const char *name, const char *value)
{
    size_t variable = 0;

    return !pg_variable_find(name, &variable, &session->fault) ||
           pg_variable_set(&session->variables, variable, value, false, &session->scratch, &session->fault);
}

/* Up to a space that has no backslash before it. */
static const char *take_option(const char *options, char *word)
{
    for (; *options && !isspace((unsigned char)*options); options++) {
        options += options[0] == '\\' && options[1];
        *word++ = *options;
    }
    *word = '\0';
    return options + (*options != '\0');
}

/* Of "-c NAME=VALUE" and "--NAME=VALUE", where a hyphen in the name stands for an underscore. */
static bool apply_options(struct pg_session *session, const char *options)
{
    char word[GREETING_BYTES_MAX] = "";

    while (*options) {
        options = take_option(options, word);

        char *value = strchr(word, '=');

        if (!value)
            continue;
        *value++ = '\0';

        char *name = word[0] == '-' && word[1] ? word + 2 : word;

        for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
            *hyphen = '_';
        if (!apply_setting(session, name, value))
            return false;
    }
    return true;
}

static bool take_parameter(struct pg_session *session, const char *name, const char *value)
{
    bool truth = false;

    if (strcmp(name, "database") == 0)
        snprintf(session->database, sizeof session->database, "%s", value);
    else if (strcmp(name, "replication") == 0 && (!pg_parse_truth(text_of(value), &truth) || truth))
        return pg_fail(&session->fault, PG_NOT_SUPPORTED, "the proxy does not support replication");
    else if (strcmp(name, "options") == 0)
        return apply_options(session, value);
    else if (strcmp(name, "application_name") == 0 && strlen(value) >= PG_SETTING_BYTES)
        return true;
    return apply_setting(session, name, value);
}

static void offer_version_3_0(struct writer *output, struct reader parameters, uint32_t extensions)
{
    size_t start = pg_begin(output, 'v');

    pg_write_u32(output, VERSION_3);
    pg_write_u32(output, extensions);
    for (const char *name = NULL; *(name = pg_read_string(&parameters)); pg_read_string(&parameters))
        if (strncmp(name, EXTENSION_PREFIX, strlen(EXTENSION_PREFIX)) == 0)
            pg_write_string(output, name);
    pg_end(output, start);
}

/* Only the JDBC driver sends both DateStyle and TimeZone in that letter case. */
static bool take_startup(struct pg_session *session, uint32_t version, struct reader *fields)
{
    struct reader parameters = *fields;
    uint32_t extensions = 0, marks_of_jdbc = 0;

    if (version >> MINOR_BITS != VERSION_3 >> MINOR_BITS)
        return pg_fail_fatally(&session->fault, PG_NOT_SUPPORTED,
                               "the proxy speaks version 3 of PostgreSQL's protocol, and no other");
    for (const char *name = NULL; *(name = pg_read_string(fields));) {
        if (!take_parameter(session, name, pg_read_string(fields))) {
            session->fault.is_fatal = true;
            return false;
        }
        extensions += strncmp(name, EXTENSION_PREFIX, strlen(EXTENSION_PREFIX)) == 0;
        marks_of_jdbc += strcmp(name, "DateStyle") == 0 || strcmp(name, "TimeZone") == 0;
    }
    if (!reader_finished(fields))
        return malformed(session);
    if (version != VERSION_3 || extensions)
        offer_version_3_0(&session->stream.output, parameters, extensions);
    session->is_jdbc = marks_of_jdbc == 2;
    return true;
}

static void write_step(struct writer *output, enum authentication step, const void *bytes, size_t size)
{
    size_t start = pg_begin(output, 'R');

    pg_write_u32(output, step);
    write_bytes(output, bytes, size);
    pg_end(output, start);
}

static bool take_response(struct pg_session *session, struct reader *fields)
{
    struct pg_message message;

    if (!pg_stream_flush(&session->stream) ||
        !pg_stream_take(&session->stream, true, &message, &session->fault))
        return false;
    *fields = message.fields;
    return message.type == 'p' ||
           pg_fail_fatally(&session->fault, PG_PROTOCOL_VIOLATION, "log in first, by " SCRAM_MECHANISM);
}

static struct text rest_of(const struct reader *fields)
{
    return (struct text){ (const char *)fields->next, fields->left };
}

static bool exchange_proofs(struct pg_session *session, const struct scram_verifier *verifier,
                            struct scram_exchange *exchange, struct writer *reply)
{
    static const char mechanisms[] = SCRAM_MECHANISM "\0";
    struct writer *output = &session->stream.output;
    struct reader fields;

    write_step(output, SASL, mechanisms, sizeof mechanisms);
    if (!take_response(session, &fields))
        return false;

    bool is_scram = strcmp(pg_read_string(&fields), SCRAM_MECHANISM) == 0;
    size_t size = pg_read_u32(&fields);

    if (!is_scram || fields.failed || size != fields.left)
        return malformed(session);
    if (!scram_challenge(exchange, verifier, rest_of(&fields), reply, &session->fault))
        return false;
    write_step(output, SASL_CONTINUE, reply->bytes, reply->size);
    writer_rewind(reply, 0);
    if (!take_response(session, &fields) ||
        !scram_verify(exchange, verifier, rest_of(&fields), reply, &session->fault))
        return false;
    write_step(output, SASL_FINAL, reply->bytes, reply->size);
    return true;
}

static bool authenticate(struct pg_session *session, const struct scram_verifier *verifier)
{
    struct scram_exchange exchange = { 0 };
    struct writer reply = { 0 };
    bool succeeded = exchange_proofs(session, verifier, &exchange, &reply);

    scram_free(&exchange);
    writer_free(&reply);
    return succeeded;
}

enum pg_greeting pg_greet(struct pg_session *session, const struct scram_verifier *verifier,
                          struct pg_cancel_key *key)
{
    struct pg_message message;

    session->stream.message_limit = GREETING_BYTES_MAX;
    for (unsigned refusals = 0; pg_stream_take(&session->stream, false, &message, &session->fault);
         refusals++) {
        uint32_t code = pg_read_u32(&message.fields);

        if (code == CANCEL_REQUEST) {
            key->number = pg_read_u32(&message.fields);
            key->secret = pg_read_u32(&message.fields);
            return reader_finished(&message.fields) ? PG_CANCELS : PG_TURNED_AWAY;
        }
        if ((code != TLS_REQUEST && code != GSS_REQUEST) || refusals == ENCRYPTION_REQUESTS_MAX)
            return take_startup(session, code, &message.fields) && authenticate(session, verifier)
                       ? PG_KNOWS_PASSWORD
                       : PG_TURNED_AWAY;
        write_u8(&session->stream.output, 'N');
        pg_stream_flush(&session->stream);
    }
    return PG_TURNED_AWAY;
}

void pg_welcome(struct pg_session *session, struct pg_cancel_key key)
{
    struct writer *output = &session->stream.output;

    write_step(output, AUTHENTICATED, "", 0);

    size_t start = pg_begin(output, 'K');

    pg_write_u32(output, key.number);
    pg_write_u32(output, key.secret);
    pg_end(output, start);
    session->number = key.number;
}
