/* passphrase.h (untrusted): one secret line, from a file or from the terminal without echo. It passes through
 * no buffer but the caller's, who wipes it. */
#pragma once

#include "client/login.h"
#include "common/secret.h"
#include "common/status.h"

struct question {
    const char *noun;      /* "passphrase" */
    const char *subject;   /* what it is for */
    const char *file_flag; /* what to advise where there is no terminal */
    bool twice;
};

/* The first line of the file or pipe at `path`, or with NULL the answer to `question`. It is never empty, and
 * holds no NUL. */
ss_status passphrase_read(const char *path, const struct question *question, struct secret *passphrase,
                          struct ss_error *error);

/* For a login that is used again: if it takes a password, reads that once, into `kept`, which is all zeroes.
 */
ss_status login_keep_password(struct login *login, char kept[PASSPHRASE_BYTES_MAX + 1],
                              struct ss_error *error);
