/* ledger_https.h (keeper): posts JSON through libcurl, over connections that stay open. One thread at a time.
 */
#pragma once

#include <stdbool.h>

#include "common/cursor.h"
#include "common/status.h"

/* PEM files, or NULL. No authority but `ca` is trusted. */
struct https_files {
    char *ca, *certificate, *key;
};

enum https_outcome {
    HTTPS_ANSWERED,    /* with any status code */
    HTTPS_UNANSWERED,  /* in time, or before the connection broke */
    HTTPS_UNREACHABLE, /* nothing listens there */
    HTTPS_UNTRUSTED,   /* the server's certificate failed our checks */
    HTTPS_REJECTED,    /* the handshake failed otherwise, as when the server wants another certificate */
    HTTPS_BAD_FILES,
};

struct https_reply {
    enum https_outcome outcome;
    unsigned sendings; /* libcurl sends a request again by itself if a kept connection turns out dead */
    long code;
    const char *text; /* the body if answered, or else the cause; until the next call */
};

struct https;

/* `header` goes with every request. */
ss_status https_open(const struct https_files *files, const char *header, struct https **https,
                     struct ss_error *error);
struct https_reply https_post(struct https *https, const char *url, const char *body, int milliseconds);
/* Wipes the last reply. */
void https_forget(struct https *https);
void https_close(struct https *https);
