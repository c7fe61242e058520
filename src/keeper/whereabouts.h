/* whereabouts.h (untrusted): which keeper a file names, and where the home believes each keeper to listen.
 * Nothing vouches for either: a wrong address only fails, since the enclave checks the keeper's key. */
#pragma once

#include "common/keeping.h"
#include "link/url.h"

enum {
    KEEPER_URLS_MAX = 8
};

/* Several keepers that share a ledger are one keeper. */
struct keeper_urls {
    struct url urls[KEEPER_URLS_MAX];
    size_t count;
};

/* It must be tcp://. */
ss_status keeper_urls_add(struct keeper_urls *urls, const char *text, struct ss_error *error);

ss_status keeper_urls_remember(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                               const struct keeper_urls *urls, struct ss_error *error);
/* At least one, or an error that says how to give one. */
ss_status keeper_urls_recall(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES], struct keeper_urls *urls,
                             struct ss_error *error);

/* False unless a header of the database or backup at `path` names a keeper. */
bool keeping_of_file(const char *path, struct keeping *keeping);
