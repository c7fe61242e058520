/* anchor_file.h (untrusted): the file anchor, a durable compare-and-swap register for each database. Results
 * are those of common/host_calls.h. */
#pragma once

#include <stdbool.h>

#include "common/host_calls.h"
#include "common/status.h"

/* Changes nothing. `value` is all zeroes after a failure. */
int64_t anchor_file_read(const uint8_t id[DATABASE_ID_BYTES], bool durably, uint8_t value[ANCHOR_BYTES],
                         struct ss_error *error);
/* The same, or with one system call if a glance will do. One that is damaged counts as missing. */
int64_t anchor_file_answer(const uint8_t id[DATABASE_ID_BYTES], enum anchor_reading how,
                           uint8_t value[ANCHOR_BYTES], struct ss_error *error);
/* An `expected` of all zeroes creates it. */
int64_t anchor_file_move(const uint8_t id[DATABASE_ID_BYTES], const uint8_t expected[ANCHOR_BYTES],
                         const uint8_t next[ANCHOR_BYTES], struct ss_error *error);
/* Only for a database that never had a name. */
void anchor_file_remove(const uint8_t id[DATABASE_ID_BYTES]);

/* Whether `name`, a path within the home, and these contents are an anchor's; if so, whose and with what
 * value. */
bool anchor_file_parse(const char *name, const uint8_t *bytes, size_t size, uint8_t id[DATABASE_ID_BYTES],
                       uint8_t value[ANCHOR_BYTES]);
uint64_t anchor_commit_number(const uint8_t value[ANCHOR_BYTES]);
