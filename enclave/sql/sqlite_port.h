/* sqlite_port.h (trusted): included ahead of SQLite's source, to fit it to an enclave. */
#pragma once

#define SQLITE_OS_OTHER 1    /* vfs.c is the only file system */
#define SQLITE_ZERO_MALLOC 1 /* runtime.c supplies the allocator and the mutexes */

/* The VME commits atomically, so SQLite has nothing to sync and needs no super-journal. */
#define SQLITE_DEFAULT_SYNCHRONOUS 0
#define SQLITE_OMIT_WAL 1

/* Lets xFetch reach every page of the largest database. */
#define SQLITE_MAX_MMAP_SIZE (1LL << 44)

#include <time.h>

struct tm *trusted_localtime(const time_t *time, struct tm *local);
#define localtime_r trusted_localtime

/* ext/misc/decimal.c calls nothing as it multiplies, so it can stop only between two multiplications. */
#include "stoppable.h"

#define decimalMulFunc(...) STOPPABLE(decimalMulFunc, __VA_ARGS__)
#define decimalPow2Func(...) STOPPABLE(decimalPow2Func, __VA_ARGS__)
#define decimalMul(a, b)                                                                                     \
    REPLACE(a, decimalMul(a, b),                                                                             \
            ((a) && (b) && stops_before_multiplying((a)->nDigit, (b)->nDigit) ? (void)0 : decimalMul(a, b)))
