/* key_flags.h (untrusted): the flags that say where a database's key comes from. None takes a secret itself.
 */
#pragma once

#include "arguments/flags.h"
#include "client/key_source.h"

/* Each level allows the flags of those before it. */
enum key_flags {
    NO_KEY_FLAGS,
    PASSPHRASE_FLAGS,
    OWNER_KEY_FLAGS,
    ALL_KEY_FLAGS, /* --sealed too, which opens no SQL session */
};

bool is_key_flag(enum key_flags allowed, const char *word);
/* `*next` points at a key flag in argv, and is moved as by flag_take_value. A second one is an error. */
ss_status take_key_flag(struct key_source *source, char ***next, struct ss_error *error);
void print_key_flags(FILE *out, enum key_flags allowed);
