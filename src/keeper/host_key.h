/* host_key.h (untrusted): the Ed25519 key by which keepers know this host. It is `host.pem` in the home,
 * apart from the identity, since it must log in to no server. */
#pragma once

#include "common/keeping.h"
#include "common/status.h"

/* It is made if it is missing. */
ss_status host_key_public(uint8_t key[PUBLIC_KEY_BYTES], struct ss_error *error);
/* Appends the public key, and its signature on a connection's binding. Makes nothing. */
ss_status host_key_sign(const uint8_t binding[KEEPER_BINDING_BYTES], struct writer *evidence,
                        struct ss_error *error);
