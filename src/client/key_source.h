/* key_source.h (untrusted): where the secret that opens a database comes from. Whoever is given a secret
 * wipes it, after a failure too. */
#pragma once

#include <limits.h>

#include "common/secret.h"
#include "common/status.h"

/* All zeroes stands for the key files in the home. */
struct key_source {
    enum slot_kind kind;
    const char *path;            /* NULL to ask on the terminal */
    const struct secret *secret; /* if it has been read already; a pipe or a user answers only once */
};

/* `subject` is what a prompt asks about. A new passphrase is asked for twice. A recovery key that is given as
 * a passphrase or a key file comes back as what it is. */
ss_status key_source_read(const struct key_source *source, const char *subject, bool is_new,
                          struct secret *secret, struct ss_error *error);

/* A passphrase for a new slot, from --new-passphrase-file's `path`, or with NULL from the terminal. */
ss_status new_passphrase_read(const char *path, const char *subject, struct secret *secret,
                              struct ss_error *error);

struct key_option {
    char text[sizeof " --recovery-key-file " + SS_MESSAGE_MAX];
};

/* What a suggested command needs to open the same database: "", or a space and a flag. */
struct key_option key_source_option(const struct key_source *source);

struct key_file {
    char path[PATH_MAX];
    bool is_new;
};

/* The key in the file at `path`, which is made if there is none; with NULL, a new key in the home. Either way
 * the file is durable. */
ss_status key_file_obtain(const char *path, struct secret *key, struct key_file *file,
                          struct ss_error *error);

void secret_wipe(struct secret *secret);
