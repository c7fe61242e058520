/* file_engine.h (untrusted): a database in a file, behind one interface: the host's own SQLite, or sqlshield
 * through the client that every command uses. The first failure is kept, later calls do nothing, and closing
 * returns it. */
#pragma once

#include <sqlite3.h>

#include "client/client.h"

struct file_engine {
    sqlite3 *native;
    struct client *client;
    ss_status status;
    struct ss_error *error;
};

/* A missing file becomes a new database. Every setting is the engine's default. */
struct file_engine file_engine_open(bool native, const char *path, struct ss_error *error);
ss_status file_engine_close(struct file_engine *engine);

/* Any number of statements, without parameters. */
void file_engine_run(struct file_engine *engine, const char *sql);
/* Compiles one statement, and runs it with its one parameter set to each number from `first` to `last`.
 * Returns the sum of the integers in the first column of its rows. */
int64_t file_engine_each(struct file_engine *engine, const char *sql, int64_t first, int64_t last);
