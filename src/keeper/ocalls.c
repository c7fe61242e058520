/* ocalls.c (untrusted): the OCALLs by which an enclave reaches its keeper. They carry only TLS. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "attest/attest.h"
#include "common/host_calls.h"
#include "host/about.h"
#include "host/event_log.h"
#include "host/failure.h"
#include "keeper/host_key.h"
#include "keeper/whereabouts.h"
#include "link/clock.h"
#include "link/link.h"
#include "sqlshield_u.h"

enum {
    CONNECT_MILLISECONDS = 2000,
    ANSWER_MILLISECONDS = 8000 /* longer than a keeper waits for etcd */
};

/* A handle is the address of one. */
struct connection {
    struct link *link;
    struct url_text url;
    size_t place; /* of the URL in its list */
};

/* Where in a keeper's list of URLs to begin: past the last that failed. */
static _Atomic size_t first_place;

static struct connection *connection_of(int64_t handle)
{
    return (struct connection *)(intptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

/* The link's advice is about servers. */
static void drop_advice(struct ss_error *error)
{
    char *advice = strstr(error->message, ". Start `");

    if (advice)
        *advice = '\0';
}

static ss_status connect_to_any(const struct keeper_urls *urls, struct connection *connection,
                                struct ss_error *error)
{
    for (size_t tried = 0, first = first_place; tried < urls->count; tried++) {
        connection->place = (first + tried) % urls->count;
        connection->url = url_format(&urls->urls[connection->place]);
        if (!link_connect(&urls->urls[connection->place], CONNECT_MILLISECONDS, &connection->link, error))
            return SS_OK;
    }
    drop_advice(error);

    struct ss_error cause = *error;
    return ss_fail(
        error, SS_HOST,
        "%.600s. Start `sqlshield keeper serve` there, or give its address with `sqlshield keeper locate`",
        cause.message);
}

void ocall_keeper_connect(const uint8_t *fingerprint, int64_t *result)
{
    struct connection *connection = calloc(1, sizeof *connection);
    struct keeper_urls urls;
    bool failed = !connection ? ss_fail(last_failure(), SS_NOMEM, "out of memory")
                              : keeper_urls_recall(fingerprint, &urls, last_failure()) ||
                                    connect_to_any(&urls, connection, last_failure());

    *result = failed ? HOST_FAILED : (intptr_t)connection;
    if (failed)
        free(connection);
}

static ss_status await(const struct connection *connection, enum link_event event, uint64_t deadline,
                       struct ss_error *error)
{
    int left = milliseconds_until(deadline);

    if (!left)
        return ss_fail(error, SS_HOST, "%s did not answer within %d s", connection->url.text,
                       ANSWER_MILLISECONDS / 1000);
    connection->link->wait(connection->link, event, left);
    return SS_OK;
}

static ss_status exchange(const struct connection *connection, struct reader to_send, uint8_t *received,
                          size_t capacity, size_t *count, struct ss_error *error)
{
    struct link *link = connection->link;
    uint64_t deadline = deadline_after(ANSWER_MILLISECONDS);

    for (size_t sent = 0; to_send.left; read_bytes(&to_send, sent))
        if (link->send(link, to_send.next, to_send.left, &sent, error) ||
            (!sent && await(connection, LINK_WRITABLE, deadline, error)))
            return error->status;
    while (!*count)
        if (await(connection, LINK_READABLE, deadline, error) ||
            link->receive(link, received, capacity, count, error))
            return error->status;
    return SS_OK;
}

void ocall_keeper_exchange(int64_t connection, const uint8_t *to_send, size_t size, uint8_t *received,
                           size_t capacity, int64_t *result)
{
    size_t count = 0;
    ss_status status = exchange(connection_of(connection), reader_of(to_send, size), received, capacity,
                                &count, last_failure());

    *result = status ? HOST_FAILED : (int64_t)count;
}

/* An enclave hangs up after any failure, also one that only it can see. */
void ocall_keeper_close(int64_t connection)
{
    struct connection *closed = connection_of(connection);

    first_place = closed->place + 1;
    closed->link->close(closed->link);
    free(closed);
}

void ocall_quote_target(uint8_t *target_info, int64_t *result)
{
    *result = !backend_needs_sgx()                        ? HOST_MISSING
              : quote_target(target_info, last_failure()) ? HOST_FAILED
                                                          : 0;
}

/* Without a quote it is for the keeper to say whether it needs one. */
void ocall_keeper_evidence(const uint8_t *binding, const uint8_t *report, uint8_t *evidence, size_t capacity,
                           int64_t *result)
{
    struct writer writer = writer_into(evidence, capacity);
    uint8_t *quote = NULL;
    size_t size = 0;

    if (report)
        quote_create(report, &quote, &size, last_failure());

    ss_status status = host_key_sign(binding, &writer, last_failure());
    write_string(&writer, quote ? quote : (const uint8_t *)"", size);
    free(quote);
    if (!status && writer.failed)
        status = ss_fail(last_failure(), SS_HOST, "the quote is too large");
    *result = status == SS_REFUSED ? HOST_MISSING : status ? HOST_FAILED : (int64_t)writer.size;
}

void ocall_event_head(uint8_t *head)
{
    event_log_head(head);
}
