/* numeric.h (untrusted): numbers in decimal. A double gets the fewest digits, from 15 on, that give it back.
 */
#pragma once

#include "common/wire.h"

/* These take an integer or a real. The first uses an exponent where PostgreSQL's float8 would. */
void pg_write_number_text(struct writer *writer, const struct value *number);
void pg_write_numeric_text(struct writer *writer, const struct value *number);
void pg_write_numeric_binary(struct writer *writer, const struct value *number);

/* Turns a binary numeric into its text. False if it is malformed. */
bool pg_spell_numeric(struct reader binary, struct writer *text);
