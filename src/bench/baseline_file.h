/* baseline_file.h (untrusted): a baseline's database file, in whichever SQLite the program is linked with. */
#pragma once

#include <stdint.h>

#include <sqlite3.h>

/* A baseline's page cache that equals this warm store and the cache that SQLite has above it. */
uint64_t cache_bytes_with(uint64_t warm_size);
/* `pragmas` run first. Returns SQLite's code; close `*db` whatever it is. */
int baseline_file_open(const char *path, const char *pragmas, uint64_t cache_bytes, sqlite3 **db);
