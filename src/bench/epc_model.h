/* epc_model.h (untrusted): a model of SGX's paging for the benchmark image on the software back end
 * (docs/epc-model.md). While it is on, one thread alone may use the image, and only on databases in memory: a
 * system call fails on a protected page where an instruction would fault. */
#pragma once

#include "common/settings.h"

#define EPC_MODEL_BYTES_MIN MIB
#define EPC_MODEL_BYTES_MAX (16 * GIB)

/* Caps what the image allocates from now on to that many resident bytes, rounded down to pages. It stays on
 * for the process's life; a later call, between two engines, changes the size. */
ss_status epc_model_enable(uint64_t bytes, struct ss_error *error);
/* After an engine is closed, so that the next starts with nothing resident. Does nothing while off. */
void epc_model_reset(void);

/* 0 while off. */
uint64_t epc_model_bytes(void);
/* Touches of pages that were not resident, since the process began. */
uint64_t epc_model_faults(void);
/* Modelled time, which never runs backwards; seconds_now() while off. */
double epc_model_seconds_now(void);

/* The image's calls of the C library's allocator are renamed to these (scripts/make/software.mk). */
void *epc_model_malloc(size_t size);
void *epc_model_calloc(size_t count, size_t size);
void *epc_model_realloc(void *block, size_t size);
void epc_model_free(void *block);
/* And so is its clock, by which speedtest1 times its tests. */
void epc_model_clock(int64_t *milliseconds);
