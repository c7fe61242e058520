/* family.h (untrusted): a command whose first word names one of its operations, such as `key list`. */
#pragma once

#include "cli/operation.h"

struct family {
    struct syntax syntax;      /* only its synopsis */
    const char *name, *topic;  /* "key", "keys" */
    const char *flags_heading; /* over the key flags that its operations share, if they do */
    const struct member {
        const char *name;
        const struct operation *operation;
    } * members;
    size_t count;
};

int family_main(const struct family *family, int argc, char **argv);
void family_usage(const struct family *family, FILE *out);
