/* copy.h (trusted): copies whole schemas, such as "main". Every page that is copied was written by an
 * enclave's SQLite and has been authenticated: none comes from a client. */
#pragma once

#include "sql/connection.h"

/* Replaces all of one schema, in one transaction, with one snapshot of another connection's. */
ss_status copy_schema(struct connection *to, const char *to_schema, struct connection *from,
                      const char *from_schema, struct ss_error *error);

/* Attaches as `name` a copy of one snapshot of `schema`, rebuilt from its rows. The rowids are the same, and
 * nothing of free pages or of the free space in pages comes along. It ends when it is detached. */
ss_status attach_rebuilt(struct connection *connection, const char *schema, const char *name,
                         struct ss_error *error);
/* NULL unless attach_rebuilt made that schema. */
struct vme_file *rebuilt_file(const struct connection *connection, const char *name);
