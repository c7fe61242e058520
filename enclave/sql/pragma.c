#include "sql/pragma.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sqlite3.h>

#include "policy/compiler.h"
#include "sql/connection.h"
#include "sql/sqlite_port.h"

/* Those that touch only this connection or its database's content, and send no page around the VME. */
static const char *const allowed[] = {
    "analysis_limit",
    "application_id",
    "auto_vacuum",
    "automatic_index",
    "busy_timeout",
    "cache_size",
    "cache_spill",
    "case_sensitive_like",
    "cell_size_check",
    "checkpoint_fullfsync",
    "collation_list",
    "compile_options",
    "data_version",
    "database_list",
    "defer_foreign_keys",
    "encoding",
    "foreign_key_check",
    "foreign_key_list",
    "foreign_keys",
    "freelist_count",
    "full_column_names",
    "fullfsync",
    "function_list",
    "ignore_check_constraints",
    "incremental_vacuum",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "journal_size_limit",
    "legacy_alter_table",
    "max_page_count",
    "module_list",
    "optimize",
    "page_count",
    "pragma_list",
    "query_only",
    "quick_check",
    "read_uncommitted",
    "recursive_triggers",
    "reverse_unordered_selects",
    "schema_version",
    "secure_delete",
    "short_column_names",
    "shrink_memory",
    "table_info",
    "table_list",
    "table_xinfo",
    "threads",
    "trusted_schema",
    "user_version",
    "wal_autocheckpoint",
    "wal_checkpoint",
    "writable_schema",
};

struct pragma {
    const char *name;
    bool answers;
    ss_status (*run)(struct connection *connection, const char *argument, struct pragma_result *result,
                     struct ss_error *error);
    /* Without `run`, one of SQLite's settings that scripts commonly change. It can be read, and stays as it
     * is. */
    struct pragma_result fixed;
};

static ss_status run_mode(struct connection *connection, const char *argument, struct pragma_result *result,
                          struct ss_error *error)
{
    struct database *database = connection->vfs.database;
    const struct vme_mode *mode = NULL;
    ss_status status = SS_OK;

    if (argument && !(status = parse_vme_mode(argument, &mode, error)) && !mode->encrypts &&
        !vme_store(database->file) &&
        (has_encrypted_columns(connection->db, "main") || has_encrypted_columns(connection->db, "temp")))
        status = ss_fail(error, SS_INVALID,
                         "the database has columns of an enc_ type, so it stays in a mode that ends with I");
    if (mode && !status)
        status = database_set_mode(database, mode, error);
    result->text = vme_stats(database->vme).mode.name;
    result->notice = database_take_notice(database);
    return status;
}

static ss_status run_warm_size(struct connection *connection, const char *argument,
                               struct pragma_result *result, struct ss_error *error)
{
    struct database *database = connection->vfs.database;
    uint64_t size = 0;
    ss_status status = SS_OK;

    if (argument && !(status = parse_warm_size(argument, &size, error)))
        status = vme_set_warm_size(database->vme, size, error);
    result->number = (int64_t)vme_stats(database->vme).warm_size;
    return status;
}

static ss_status run_purge(struct connection *connection, const char *argument, struct pragma_result *result,
                           struct ss_error *error)
{
    struct database *database = connection->vfs.database;
    (void)result;
    return argument ? ss_fail(error, SS_INVALID, "PRAGMA vme_purge takes no value")
                    : vme_purge(database->vme, error);
}

static ss_status run_synchronous(struct connection *connection, const char *argument,
                                 struct pragma_result *result, struct ss_error *error)
{
    struct database *database = connection->vfs.database;
    static const char *const levels[] = { "0", "off", "1", "normal", "2", "full", "3", "extra" };
    const size_t normal = 1, full = 2;
    size_t i = 0;

    result->number = (int64_t)(database->defers ? normal : full);
    if (!argument)
        return SS_OK;
    while (i < COUNT_OF(levels) && sqlite3_stricmp(argument, levels[i]) != 0)
        i++;
    if (i == COUNT_OF(levels))
        return ss_fail(error, SS_INVALID, "PRAGMA synchronous is FULL or NORMAL");
    database->defers = i / 2 <= normal;
    if (i / 2 < normal)
        result->notice = "synchronous is NORMAL: without any syncs, a crash would look like a rollback";
    return database_settle(database, error);
}

static ss_status run_busy_timeout(struct connection *connection, const char *argument,
                                  struct pragma_result *result, struct ss_error *error)
{
    long wanted = argument ? strtol(argument, NULL, 10) : (long)connection->patience;

    (void)error;
    result->number = wanted < 0 ? 0 : wanted < INT32_MAX ? wanted : INT32_MAX;
    connection->patience = (uint64_t)result->number;
    return SS_OK;
}

/* In place of SQLite's, whose waiting would take up one of the server's workers. */
static const struct pragma shared_busy_timeout = { "timeout", true, .run = run_busy_timeout };

/* On a database's file, in place of the one below. It answers only when it is read. */
static const struct pragma file_synchronous[] = { { "synchronous", true, .run = run_synchronous },
                                                  { "synchronous", false, .run = run_synchronous } };

static const struct pragma pragmas[] = {
    { "vme_mode", true, .run = run_mode },
    { "vme_warm_size", true, .run = run_warm_size },
    { "vme_purge", false, .run = run_purge },
    { "journal_mode", true,
      .fixed = { "delete", .notice = "journal_mode is unchanged: the VME commits atomically by itself" } },
    { "locking_mode", true,
      .fixed = { "normal",
                 .notice = "locking_mode is unchanged: locks are held only during a transaction" } },
    { "mmap_size", true,
      .fixed = { .number = SQLITE_MAX_MMAP_SIZE,
                 .notice =
                     "mmap_size is unchanged: PRAGMA vme_mode decides whether pages are read in place" } },
    { "page_size", false,
      .fixed = { "4096", .notice = "page_size is unchanged: the VME seals pages of 4096 bytes" } },
    { "temp_store", false,
      .fixed = { "default",
                 .notice = "temp_store is unchanged: temporary data is always paged by the VME" } },
    { "synchronous", false, .fixed = { 0 } },
};

static int note_call(const struct pragma *pragma, const char *argument, struct pragma_call *call,
                     struct ss_error *denial)
{
    if (argument && strlen(argument) >= sizeof call->argument) {
        ss_fail(denial, SS_SQL, "that value is too long for PRAGMA %s", pragma->name);
        return SQLITE_DENY;
    }
    *call = (struct pragma_call){ .pragma = pragma, .has_argument = argument != NULL };
    snprintf(call->argument, sizeof call->argument, "%s", argument ? argument : "");
    return SQLITE_IGNORE;
}

int pragma_authorize(struct connection *connection, const char *schema, const char *name,
                     const char *argument)
{
    struct pragma_call *call = &connection->pragma;
    struct ss_error *denial = &connection->denial;
    bool on_a_file =
        vme_store(connection->vfs.database->file) && (!schema || sqlite3_stricmp(schema, "main") == 0);

    if (statement_depth && argument && sqlite3_stricmp(name, "writable_schema") == 0)
        return SQLITE_IGNORE; /* RESET acts as it is compiled, and would drop the schema under a statement */
    if (connection->vfs.sharing.writing && sqlite3_stricmp(name, "busy_timeout") == 0)
        return note_call(&shared_busy_timeout, argument, call, denial);
    if (on_a_file && sqlite3_stricmp(name, file_synchronous->name) == 0)
        return note_call(&file_synchronous[argument != NULL], argument, call, denial);
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (sqlite3_stricmp(name, allowed[i]) == 0)
            return SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(pragmas); i++)
        if (sqlite3_stricmp(name, pragmas[i].name) == 0)
            return pragmas[i].run || argument ? note_call(&pragmas[i], argument, call, denial) : SQLITE_OK;
    ss_fail(denial, SS_SQL,
            "PRAGMA %.60s is unknown or not allowed in the enclave; for memory, see PRAGMA vme_mode, "
            "vme_warm_size and vme_purge",
            name);
    return SQLITE_DENY;
}

const char *pragma_column(const struct pragma_call *call)
{
    return call->pragma && call->pragma->answers ? call->pragma->name : NULL;
}

static bool changes_it_for_all(const struct pragma_call *call)
{
    return call->pragma->run && call->pragma != &shared_busy_timeout &&
           (call->has_argument || !call->pragma->answers);
}

ss_status pragma_execute(const struct pragma_call *call, struct connection *connection,
                         struct pragma_result *result, struct ss_error *error)
{
    const struct sharing *sharing = &connection->vfs.sharing;

    *result = call->pragma->fixed;
    if (sharing->writing && changes_it_for_all(call) && (!sharing->is_owner || sharing->only_reads))
        return ss_fail(error, SS_SQL,
                       "PRAGMA %s acts on the whole server, so it takes an owner's session that may write",
                       call->pragma->name);
    if (call->pragma->run)
        return call->pragma->run(connection, call->has_argument ? call->argument : NULL, result, error);
    if (sqlite3_stricmp(call->argument, result->text) == 0)
        result->notice = NULL;
    return SS_OK;
}
