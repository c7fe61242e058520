/* plain_import.h (untrusted): the importer of plain SQLite files, gzipped or not, from a path or a pipe. */
#pragma once

#include "load/import.h"

/* Foreign keys must be off. EXISTING_UPSERT counts as EXISTING_REFUSE. */
ss_status import_plain_file(struct import *import, const struct input_file *file);
/* Tries all but the rows on a database in memory, so that most refusals come before a file and a key are
 * made. */
ss_status rehearse_plain_file(const struct input_file *file, struct ss_error *error);
