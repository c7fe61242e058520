/* by_rows.h (untrusted): whole copies that go through the importer. That is the way for a plain file, since
 * the enclave takes no page that it has not written, and to and from a server, where a session can name no
 * file. Rowids are kept, and what is put on a disk meanwhile is encrypted. */
#pragma once

#include "client/whole.h"
#include "load/input_file.h"

/* One snapshot of a schema, as the plain SQLite file `name`. Close it whatever the result. */
ss_status fetch_image(struct client *client, const char *schema, const char *name, struct input_file *image,
                      struct ss_error *error);

/* Both open the stage, in the text encoding of the client's database. Close it whatever the result. */
ss_status stage_file(struct stage *stage, struct client *client, const struct input_file *file,
                     struct ss_error *error);
ss_status stage_schema(struct stage *stage, struct client *client, const char *schema,
                       struct ss_error *error);

/* Puts a plain file's contents in the place of the main schema's, in one transaction. */
ss_status replace_by_rows(struct client *client, const struct input_file *file, struct ss_error *error);
