/* copy.h (untrusted): what `backup`, `restore` and `export` share. A copy is made under a temporary name, so
 * a failure leaves whatever was at its destination. */
#pragma once

#include "cli/operation.h"
#include "host/new_file.h"

struct copy {
    const char *source, *destination;
    bool replaces;
    struct new_file file;
    struct database_info result;
};

/* Refuses a destination that must not be written, before any key is asked for. */
ss_status copy_check(const struct copy *copy);
/* Takes the two operands, and checks the destination as that of a database. */
ss_status copy_read_line(struct copy *copy, const struct command_line *line, bool replaces);
/* Makes the temporary file. Discard that file whatever the result. */
ss_status copy_begin(struct copy *copy, const struct client *source);
/* The same, and has the open source written to it. */
ss_status copy_write(struct copy *copy, struct client *source);
ss_status copy_publish(struct copy *copy);
/* Publishes a database if `status` is SS_OK, without the log of one that it replaces; or else discards it. */
ss_status copy_finish(struct copy *copy, ss_status status);
