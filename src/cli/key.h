/* key.h (untrusted): the `key` command and its operations. None deletes a key file, since a backup may need
 * it.
 */
#pragma once

#include "cli/operation.h"

int key_main(int argc, char **argv);
void key_usage(FILE *out);

extern const struct operation key_list_operation, key_add_operation, key_export_operation,
    key_import_operation;

/* The word for it in `key add` and `key list`. */
const char *slot_kind_name(enum slot_kind kind);
