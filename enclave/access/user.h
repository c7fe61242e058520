/* user.h (trusted): one user: a name, a role, and what proves to be them. */
#pragma once

#include "common/cursor.h"
#include "common/serving.h"
#include "common/status.h"

enum {
    PASSWORD_SALT_BYTES = 16
};

struct user {
    char name[USER_NAME_BYTES_MAX + 1];
    enum role role;
    enum credential_kind kind;
    uint8_t verifier[PUBLIC_KEY_BYTES]; /* the public key, or the password's hash */
    uint8_t salt[PASSWORD_SALT_BYTES];
    uint32_t rounds;
    uint64_t added; /* by the host's clock */
};

extern const char *const role_names[ROLE_LAST + 1];

/* It points into a request. */
struct credential {
    enum credential_kind kind;
    const uint8_t *bytes;
    size_t size;
};

struct credential read_credential(struct reader *request);

/* Checks each part, and says which is wrong. */
ss_status user_create(struct user *user, const char *name, enum role role, struct credential credential,
                      struct ss_error *error);
/* SS_REFUSED, with no message, if it is not theirs. Takes as long for NULL, or a user who has a key, as for
 * one with a password. */
ss_status user_check_password(const struct user *user, struct credential password, struct ss_error *error);

/* As they are stored. */
void write_user(struct writer *writer, const struct user *user);
struct user read_user(struct reader *reader);
