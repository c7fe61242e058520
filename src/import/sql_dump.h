/* sql_dump.h (untrusted): imports a file of SQL, such as .dump writes. */
#pragma once

#include "load/import.h"

/* Notes what the database has, which is what import->on_existing protects. The first import_sql_dump does
 * that too, so call this only if files of other formats may make tables before it. */
ss_status note_existing_objects(struct import *import);

ss_status import_sql_dump(struct import *import, const struct input_file *file);
