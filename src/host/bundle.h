/* bundle.h (untrusted): the whole home as one file under a passphrase. docs/home.md specifies it. */
#pragma once

#include "common/secret.h"
#include "common/status.h"

struct bundle_report {
    size_t keys, anchors, files; /* in the bundle; `files` counts all */
    /* After an import, each file is one of these. */
    size_t added;     /* new to the home, or an anchor that moved forward */
    size_t unchanged; /* the home has the same, or newer */
    size_t set_aside; /* the home has another of that name, and this one is beside it as NAME.imported-… */
};

/* SS_BUSY if `path` exists; SS_INVALID if the home holds nothing. */
ss_status bundle_export(const char *path, const struct secret *passphrase, struct bundle_report *report,
                        struct ss_error *error);

/* Merges, and loses nothing that the home holds; it can be repeated. SS_REFUSED for a wrong passphrase,
 * SS_VIOLATION for a damaged bundle and SS_INVALID for any other file, all before anything is written. */
ss_status bundle_import(const char *path, const struct secret *passphrase, struct bundle_report *report,
                        struct ss_error *error);
