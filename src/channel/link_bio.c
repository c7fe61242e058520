#include "channel/link_bio.h"

#include <pthread.h>

#include "common/payload.h"

static BIO_METHOD *method;

size_t link_end_send(struct link_end *end, const void *bytes, size_t size)
{
    struct ss_error unreported;
    size_t sent = 0;

    end->cannot_send = end->cannot_send || end->link->send(end->link, bytes, size, &sent, &unreported);
    return end->cannot_send ? size : sent;
}

static int write_to_link(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    struct link_end *end = BIO_get_data(bio);

    BIO_clear_retry_flags(bio);
    if (end->gathered)
        write_bytes(end->gathered, bytes, size);
    *written = end->gathered ? size : link_end_send(end, bytes, size);
    if (!*written)
        BIO_set_retry_write(bio);
    return *written > 0;
}

/* False if it is not the one that is expected. */
static bool take_payload_part(struct link_end *end, const uint8_t *bytes, size_t size, bool is_body)
{
    struct arrival *arrival = end->arrival;

    if (!arrival || (!is_body && arrival->size))
        return false;
    end->payload_received += size;
    if (is_body)
        write_bytes(arrival->bytes, bytes, size);
    else
        arrival->size = end->incoming.body_left;
    return arrival->size <= KV_VALUE_BYTES_MAX;
}

/* Leaves only TLS's bytes, and returns how many those are. */
static size_t sift(struct link_end *end, uint8_t *bytes, size_t size)
{
    size_t kept = 0;

    for (size_t at = 0, part = 0; at < size && !end->failure.status; at += part) {
        bool is_body = end->incoming.body_left;

        part = smaller(size - at, record_part_left(&end->incoming));
        record_pass(&end->incoming, bytes + at, part);
        if (!record_is_payload(&end->incoming)) {
            if (kept < at)
                memmove(bytes + kept, bytes + at, part);
            kept += part;
        } else if (!take_payload_part(end, bytes + at, part, is_body)) {
            ss_fail(
                &end->failure, SS_VIOLATION,
                "integrity violation: the traffic with the server held a payload that was not due, so the "
                "connection was ended. Suspect the network or the server's host");
        }
    }
    return kept;
}

static int read_from_link(BIO *bio, char *bytes, size_t capacity, size_t *received)
{
    struct link_end *end = BIO_get_data(bio);

    BIO_clear_retry_flags(bio);
    *received = 0;
    if (!end->is_drained && end->link->receive(end->link, bytes, capacity, received, &end->failure))
        return 0;
    end->is_drained = *received < capacity;
    *received = sift(end, (uint8_t *)bytes, *received);
    if (end->failure.status)
        return 0;
    if (!*received)
        BIO_set_retry_read(bio);
    return *received > 0;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static void make_method(void)
{
    if ((method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "sqlshield link"))) {
        BIO_meth_set_write_ex(method, write_to_link);
        BIO_meth_set_read_ex(method, read_from_link);
        BIO_meth_set_ctrl(method, control);
    }
}

BIO *link_bio_new(struct link_end *end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_method);

    BIO *bio = method ? BIO_new(method) : NULL;

    if (bio) {
        BIO_set_data(bio, end);
        BIO_set_init(bio, 1);
    }
    return bio;
}
