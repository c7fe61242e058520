/* SQLite's compile-time options. Every copy gets them, so the `native` baseline differs from the enclave's
 * SQLite only in its operating system layer (enclave/sql/sqlite_port.h). */
#pragma once

#define SQLITE_CORE 1 /* the ext/misc modules are linked in, not loaded */
#define SQLITE_THREADSAFE 2
#define SQLITE_MAX_WORKER_THREADS 0
#define SQLITE_DEFAULT_MEMSTATUS 0
#define SQLITE_MAX_VARIABLE_NUMBER 250000

#define SQLITE_ENABLE_DBSTAT_VTAB 1
#define SQLITE_ENABLE_FTS3_PARENTHESIS 1
#define SQLITE_ENABLE_FTS4 1
#define SQLITE_ENABLE_FTS5 1
#define SQLITE_ENABLE_MATH_FUNCTIONS 1
#define SQLITE_ENABLE_RTREE 1

#define SQLITE_OMIT_DEPRECATED 1
#define SQLITE_OMIT_DESERIALIZE 1
#define SQLITE_OMIT_LOAD_EXTENSION 1
#define SQLITE_OMIT_SHARED_CACHE 1

#define HAVE_FDATASYNC 1
#define HAVE_LOCALTIME_R 1
#define HAVE_STDINT_H 1
