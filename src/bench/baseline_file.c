#include "bench/baseline_file.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/settings.h"

#define SQLITE_CACHE_BYTES (2000 * KIB)

uint64_t cache_bytes_with(uint64_t warm_size)
{
    return warm_size + SQLITE_CACHE_BYTES;
}

int baseline_file_open(const char *path, const char *pragmas, uint64_t cache_bytes, sqlite3 **db)
{
    char set_cache[64];
    int code = sqlite3_open(path, db);

    snprintf(set_cache, sizeof set_cache, "PRAGMA cache_size = -%" PRIu64, cache_bytes / KIB);
    if (code || (code = sqlite3_exec(*db, pragmas, NULL, NULL, NULL)))
        return code;
    return sqlite3_exec(*db, set_cache, NULL, NULL, NULL);
}
