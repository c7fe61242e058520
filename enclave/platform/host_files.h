/* host_files.h (trusted): the host's files, anchors, key files and violation log. edl/host.edl says what each
 * call asks for, and common/host_calls.h what it returns. The host may do anything else and say anything: a
 * result is only known to be within the size that was asked for. */
#pragma once

#include <stdbool.h>

#include "common/host_calls.h"
#include "common/secret.h"
#include "common/status.h"

int64_t host_file_open(const char *path, bool to_write);
int64_t host_file_read(int64_t file, uint64_t offset, uint8_t *bytes, size_t size);
int64_t host_file_write(int64_t file, uint64_t offset, const uint8_t *bytes, size_t size);
int64_t host_file_call(int64_t file, enum file_call call, uint64_t argument);

int64_t host_anchor_read(const uint8_t id[DATABASE_ID_BYTES], enum anchor_reading how,
                         uint8_t value[ANCHOR_BYTES]);
int64_t host_anchor_move(const uint8_t id[DATABASE_ID_BYTES], const uint8_t expected[ANCHOR_BYTES],
                         const uint8_t next[ANCHOR_BYTES]);

int64_t host_key_file(const uint8_t name[KEY_NAME_BYTES], uint8_t key[SECRET_KEY_BYTES]);

void host_event(const char *path, const uint8_t id[DATABASE_ID_BYTES], const struct event *event);
int64_t host_event_rows(const char *path, uint64_t first, uint8_t *rows, size_t capacity);

/* SS_OK for a result from zero up. Else SS_HOST, in the host's own words, and never a status that invites a
 * retry. */
ss_status host_status(int64_t result, struct ss_error *error);
