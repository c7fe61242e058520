/* kv_table.h (trusted): the key-value store as SQL sees it. */
#pragma once

#include "sql/connection.h"

/* sqlshield_kv, which is empty unless the database is served. Returns SQLite's code. */
int register_kv_table(struct connection *connection);
/* kv_read_value, with its failure explained and a violation logged. */
ss_status open_kv_value(struct connection *connection, struct kv_entry *entry, uint8_t *value,
                        struct ss_error *error);
