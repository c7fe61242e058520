#include "shell/backup.h"

#include "console/interrupt.h"
#include "export/by_rows.h"
#include "host/event_log.h"
#include "load/job.h"

struct request {
    const char *schema, *path;
};

static ss_status check_schema(struct client *client, const char *schema)
{
    struct job job = { .client = client };
    bool exists = job_run(
        &job, "SELECT %Q COLLATE NOCASE IN (SELECT name FROM pragma_database_list UNION SELECT 'temp')",
        schema);

    if (job.status)
        return report_error(&job.error);
    if (exists)
        return SS_OK;
    return report_failure(SS_INVALID, "unknown database %s; .databases lists them", schema);
}

/* SQLite says only that the database is locked. */
static ss_status report_copy(struct client *client, ss_status status)
{
    report_notice(client);
    if (status == SS_BUSY && client_state(client)->in_transaction)
        return report_failure(status, "a transaction is open: COMMIT or ROLLBACK first");
    return report_client(client, status);
}

/* sqlite3's --async asks only for speed. */
static ss_status read_backup_request(char **arguments, struct request *request)
{
    size_t count = 0;

    *request = (struct request){ .path = "main" };
    for (; *arguments; arguments++) {
        if (is_option(*arguments, "append"))
            return report_failure(SS_INVALID,
                                  "a database cannot be appended to another file: leave out --append");
        if (is_option(*arguments, "async"))
            continue;
        if (**arguments == '-')
            return report_failure(SS_INVALID, "unknown option: %s", *arguments);
        *request = (struct request){ .schema = request->path, .path = *arguments };
        count++;
    }
    return count == 1 || count == 2 ? SS_OK : report_usage("backup");
}

static ss_status back_up_server(struct client *client, const struct request *request)
{
    struct stage stage = { 0 };
    struct ss_error error;
    ss_status status = SS_OK;

    if (client_state(client)->in_transaction)
        return report_copy(client, SS_BUSY);
    if (client_check_save(client, request->path))
        return report_error(client_error(client));
    if (stage_schema(&stage, client, request->schema, &error)) {
        status = report_error(&error);
    } else {
        interrupt_watch(stage.client);
        status = report_outcome(stage.client, client_save_stage(client, &stage, request->path));
        interrupt_watch(client);
    }
    stage_close(&stage);
    return status;
}

ss_status command_backup(struct shell *shell, char **arguments)
{
    struct request request;
    ss_status status = read_backup_request(arguments, &request);

    if (status || (status = check_schema(shell->client, request.schema)))
        return status;
    if (client_server(shell->client))
        return back_up_server(shell->client, &request);
    return report_copy(shell->client, client_save(shell->client, request.schema, request.path));
}

static ss_status restore_plain(struct client *client, const struct request *request)
{
    struct input_file file;
    struct stage stage = { 0 };
    struct ss_error error;
    ss_status status =
        input_file_open(&file, request->path, &error) || stage_file(&stage, client, &file, &error)
            ? report_error(&error)
            : report_copy(client, client_load_stage(client, request->schema, &stage));

    stage_close(&stage);
    input_file_close(&file);
    return status;
}

/* Close `image` whatever the result. */
static ss_status fetch_file(struct client *client, const char *path, struct input_file *image,
                            struct database_info *source, struct ss_error *error)
{
    struct stage stage;
    ss_status status = stage_open(&stage, error);

    *image = (struct input_file){ .descriptor = -1 };
    if (!status && (status = client_fill_stage(client, &stage, path, source)))
        *error = *client_error(stage.client);
    if (stage.client)
        report_notice(stage.client);
    if (!status)
        status = fetch_image(stage.client, "main", path, image, error);
    stage_close(&stage);
    return status;
}

/* All that is slow to read is read before the transaction begins. */
static ss_status restore_server(struct client *client, const struct request *request,
                                struct database_info *source)
{
    struct input_file file;
    struct ss_error error;

    if (sqlite3_stricmp(request->schema, "main") != 0)
        return report_failure(SS_INVALID, "on a server, only main can be restored");
    if (client_database(client)->read_only)
        return report_failure(SS_INVALID, "this session may only read the database");

    ss_status status = guess_file_kind(request->path) == FILE_PLAIN
                           ? input_file_open(&file, request->path, &error)
                           : fetch_file(client, request->path, &file, source, &error);

    if (status || (status = replace_by_rows(client, &file, &error)))
        report_error(&error);
    input_file_close(&file);
    return status;
}

/* To the anchor a restore is one more commit, so only the log shows that the contents went back in time. */
static void record_restore(struct client *client, const struct database_info *source)
{
    struct event event = { .kind = EVENT_DELIBERATE_RESTORE, .commit_found = source->commit };
    const struct database_info *database = client_database(client);
    struct ss_error error;

    if (event_log_add(client_path(client), database->id, &event, &error))
        report("Warning: the violation log lacks this restore: %s", error.message);
    if (source->encrypted && !database->encrypted)
        report(
            "Warning: %s was opened without encryption; PRAGMA vme_mode = 'CFI' encrypts what it now holds.",
            client_path(client));
}

static void warn_if_unreadable(struct client *client, const char *schema)
{
    struct job job = { .client = client };

    job_run(&job, "SELECT 1 FROM \"%w\".sqlite_schema", schema);
    if (job.status)
        report("Warning: it is restored, but cannot be read until it is opened anew: %s", job.error.message);
}

ss_status command_restore(struct shell *shell, char **arguments)
{
    if (!arguments[0] || (arguments[1] && arguments[2]))
        return report_usage("restore");

    struct request request = { arguments[1] ? arguments[0] : "main", arguments[arguments[1] != NULL] };
    struct client *client = shell->client;
    struct database_info source = { 0 };
    ss_status status = check_schema(client, request.schema);

    if (status)
        return status;
    if (client_state(client)->in_transaction)
        return report_copy(client, SS_BUSY);
    if (client_server(client))
        status = restore_server(client, &request, &source);
    else if (guess_file_kind(request.path) == FILE_PLAIN)
        status = restore_plain(client, &request);
    else
        status = report_copy(client, client_load(client, request.schema, request.path, &source));
    if (!status && client_path(client) && sqlite3_stricmp(request.schema, "main") == 0)
        record_restore(client, &source);
    if (!status)
        warn_if_unreadable(client, request.schema);
    return status;
}
