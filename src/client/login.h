/* login.h (untrusted): how a client proves itself to a server, and which server it accepts. */
#pragma once

#include "channel/identity.h"

/* All zeroes: the home's identity, known servers and policy. */
struct login {
    const char *user;
    const char *identity_path;
    const char *password; /* if it has been read already */
    const char *password_path;
    bool asks_password;     /* on the terminal */
    const char *server_key; /* a fingerprint, as text */
    const char *policy_path;
    bool pins_nothing; /* the URL will not be used again */
    bool only_claims;  /* see struct trust */
    int time_limit;    /* in milliseconds, for connecting and logging in */
};

/* As of logging in. */
struct server_info {
    const char *url;
    uint8_t fingerprint[FINGERPRINT_BYTES];
    bool is_attested; /* else the key was pinned, and `backend` is only the server's word */
    char backend[16];
    uint64_t session_id;
    char user[USER_NAME_BYTES_MAX + 1];
    enum role role;
    uint64_t message_bytes;
    bool awaits_claim;
};
