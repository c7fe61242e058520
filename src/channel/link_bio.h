/* link_bio.h (untrusted): a link as an OpenSSL BIO that never waits. */
#pragma once

#include <stdbool.h>

#include <openssl/bio.h>

#include "link/link.h"

struct link_end {
    struct link *link;
    /* All that had come has been read. Until whoever waits clears this, reading does not ask the link. */
    bool is_drained;
    /* Writing then drops its bytes, so that the server's last words can still be read. */
    bool cannot_send;
    struct ss_error failure; /* of reading */
};

/* The end outlives the BIO. NULL if memory runs out. */
BIO *link_bio_new(struct link_end *end);
