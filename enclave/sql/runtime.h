/* runtime.h (trusted): what SQLite needs of an operating system, apart from files. */
#pragma once

#include <sqlite3.h>

#include "common/status.h"

/* Once, before any other use of SQLite. */
ss_status sql_runtime_start(void);

/* A VFS with randomness and the host's clock, which opens nothing. Others start as copies of it. */
extern const sqlite3_vfs fileless_vfs;
