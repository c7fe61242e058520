/* key.h (untrusted): the `key` command and its operations. None deletes a key file, since a backup may need
 * it.
 */
#pragma once

#include "cli/operation.h"

int key_main(int argc, char **argv);
void key_usage(FILE *out);

extern const struct operation key_list_operation, key_add_operation, key_export_operation,
    key_import_operation;

/* Once, on standard output. `number` is its slot's, or 0 if that is not known. */
ss_status print_recovery_key(const struct secret *key, const char *database, uint32_t number);
/* The word for it in `key add` and `key list`. */
const char *slot_kind_name(enum slot_kind kind);
