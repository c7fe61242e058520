/* link_bio.h (untrusted): a link as an OpenSSL BIO that never waits, and that takes key-value payloads out of
 * the stream. */
#pragma once

#include <stdbool.h>

#include <openssl/bio.h>

#include "common/records.h"
#include "link/link.h"
#include "transport/transport.h"

struct link_end {
    struct link *link;
    /* All that had come has been read. Until whoever waits clears this, reading does not ask the link. */
    bool is_drained;
    /* Writing then drops its bytes, so that the server's last words can still be read. */
    bool cannot_send;
    struct ss_error failure; /* of reading */
    struct writer *gathered; /* while it is set, what is written goes there instead */
    struct record_place incoming;
    struct arrival *arrival;   /* NULL unless a payload may come */
    uint64_t payload_received; /* bytes, ever */
};

/* Returns how many bytes it took. */
size_t link_end_send(struct link_end *end, const void *bytes, size_t size);

/* The end outlives the BIO. NULL if memory runs out. */
BIO *link_bio_new(struct link_end *end);
