/* spool.h (untrusted): holds input that must be read twice or out of order, such as a pipe's. It lives in a
 * nameless file in TMPDIR, encrypted under a key that never leaves this process's memory. */
#pragma once

#include <sys/types.h>

#include "common/status.h"

struct spool;

/* Free it whatever the result. */
ss_status spool_create(struct spool **spool, struct ss_error *error);
ss_status spool_append(struct spool *spool, const void *bytes, size_t size, struct ss_error *error);
uint64_t spool_size(const struct spool *spool);
/* Fewer than `size` bytes only at the end; -1 after a failure. */
ssize_t spool_read_at(struct spool *spool, void *bytes, size_t size, uint64_t offset, struct ss_error *error);
/* NULL is allowed. */
void spool_free(struct spool *spool);
