/* encode.h (untrusted): SQLite's values as PostgreSQL's. A value is sent exactly, or not at all. */
#pragma once

#include "proxy/types.h"

enum {
    PG_UUID_BYTES = 16
};

/* Text fits anything: a number in its digits, and a blob as \x and hexadecimal ones. */
bool pg_value_fits(const struct value *value, enum pg_kind kind);
/* Of a value that is not NULL. False if it does not fit, or is a text that PostgreSQL would not allow. */
bool pg_encode(struct writer *writer, const struct value *value, enum pg_kind kind, bool is_binary);

/* With its hyphens or without, in either letter case. */
bool pg_parse_uuid(struct text text, uint8_t uuid[PG_UUID_BYTES]);
void pg_write_uuid(struct writer *writer, const uint8_t uuid[PG_UUID_BYTES]);
