/* key_files.h (untrusted): key files and recovery keys, two ways to write down SECRET_KEY_BYTES. The caller
 * wipes the secrets and texts that it is given. */
#pragma once

#include <limits.h>

#include "common/secret.h"
#include "common/status.h"

/* A random key. `kind` is SLOT_KEY_FILE or SLOT_RECOVERY. */
ss_status key_generate(enum slot_kind kind, struct secret *key, struct ss_error *error);

/* Where the home keeps the key of that name, whether or not it is there. */
ss_status key_file_path(const uint8_t name[KEY_NAME_BYTES], char path[PATH_MAX], struct ss_error *error);
/* Puts the key in the home, durably, and tells where. To find it there already is a success. */
ss_status key_file_store(const struct secret *key, char path[PATH_MAX], struct ss_error *error);
/* Writes a key file anywhere, durably. SS_BUSY if `path` exists: a key file is never overwritten. */
ss_status key_file_write(const char *path, const struct secret *key, struct ss_error *error);
/* Reads a file or pipe that holds a key file's text or a recovery key, and sets `kind` to match. SS_REFUSED
 * if it is missing, unreadable or malformed. */
ss_status key_file_read(const char *path, struct secret *key, struct ss_error *error);

enum {
    RECOVERY_KEY_TEXT_MAX = 96
};

/* "SQLSHIELD1-XXXX-XXXX-…", on one line. */
void recovery_key_format(const struct secret *key, char text[RECOVERY_KEY_TEXT_MAX]);
/* Whether the text is meant as a recovery key, typos or not, and so is no passphrase. */
bool is_recovery_key(const char *text);
/* Ignores case, spaces and dashes. SS_REFUSED, with a message that says so, if there is a typo. */
ss_status recovery_key_parse(const char *text, struct secret *key, struct ss_error *error);
