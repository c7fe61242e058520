/* open.c (untrusted): .open and .databases. */
#include "shell/open.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments/key_flags.h"
#include "arguments/login_flags.h"
#include "client/local_server.h"
#include "client/maintenance.h"
#include "console/interrupt.h"
#include "host/disk.h"
#include "shell/banner.h"
#include "shell/commands.h"
#include "shell/parameters.h"
#include "shell/result.h"

struct open_request {
    const char *target;
    struct client_options options;
    bool anew;
    bool refuses_links;
};

ss_status leave_database(struct shell *shell, ss_status status)
{
    interrupt_watch(NULL);
    if (shell->client)
        status = close_database(shell->client, status);
    shell->client = NULL;
    parameters_clear(shell);
    replace_text(&shell->target, NULL);
    return status;
}

ss_status switch_database(struct shell *shell, const char *target, const struct client_options *options)
{
    struct client *client = NULL;
    struct ss_error error;
    char *name = NULL;

    if (!replace_text(&name, target))
        return report_no_memory();
    if (client_open(target, options, &client, &error)) {
        free(name);
        return report_error(&error);
    }
    report_notice(client);

    ss_status status = leave_database(shell, SS_OK);

    shell->client = client;
    shell->target = name;
    shell->options = *options;
    shell->options.key = (struct key_source){ 0 };
    shell->options.login = (struct login){ 0 };
    interrupt_watch(client);
    return status;
}

/* The shell's VME flags are not for a server's database, which others use too. */
static ss_status fit_to_server(struct open_request *request)
{
    if (request->anew)
        return report_failure(SS_INVALID, "--new cannot delete %s, which a server holds", request->target);
    request->options.vme_mode = NULL;
    request->options.warm_size = 0;
    return SS_OK;
}

static ss_status parse_request(struct open_request *request, char **arguments)
{
    struct ss_error error;

    for (; *arguments; arguments++) {
        if (**arguments != '-' && !request->target)
            request->target = *arguments;
        else if (is_option(*arguments, "new"))
            request->anew = true;
        else if (is_option(*arguments, "nofollow"))
            request->refuses_links = true;
        else if (is_option(*arguments, "readonly"))
            request->options.purpose = PURPOSE_READ;
        else if (**arguments != '-' ||
                 !(is_key_flag(OWNER_KEY_FLAGS, *arguments) || is_login_flag(*arguments)))
            return report_usage("open");
        else if (is_login_flag(*arguments) ? take_login_flag(&request->options.login, &arguments, &error)
                                           : take_key_flag(&request->options.key, &arguments, &error))
            return report_error(&error);
    }
    if (request->anew && request->options.purpose == PURPOSE_READ)
        return report_failure(SS_INVALID, "--new empties the database and --readonly forbids that: drop one");
    if (request->options.key.kind != SLOT_NONE && !names_a_file(request->target))
        return report_failure(SS_INVALID, "a database in memory takes no key: name a file");
    if (check_login_flags(&request->options.login, request->target, &error))
        return report_error(&error);
    return request->target && (is_url(request->target) || is_served(request->target)) ? fit_to_server(request)
                                                                                      : SS_OK;
}

static ss_status remove_files(const char *target, const char *path)
{
    struct ss_error error;

    if (unlink(path) != 0)
        return report_failure(SS_HOST, "cannot delete \"%s\": %s", path, strerror(errno));
    remove_log_of_replaced(path);
    return retire_database(target, &error) ? report_error(&error) : SS_OK;
}

/* Only a database that its user could have emptied anyway is deleted: one that opens for writing, and that
 * nobody else is writing to. */
static ss_status delete_database(struct shell *shell, const struct open_request *request)
{
    char path[PATH_MAX];
    ss_status status = switch_database(shell, request->target, &request->options);

    if (status == SS_OK)
        status = report_client(shell->client, client_run(shell->client, "BEGIN IMMEDIATE; ROLLBACK"));
    if (status == SS_OK && client_database(shell->client)->read_only)
        status = report_failure(SS_INVALID, "\"%s\" is read-only", request->target);
    if (status != SS_OK) {
        report("--new has left \"%s\" as it is. If it is to go, delete it yourself.", request->target);
        return status;
    }
    snprintf(path, sizeof path, "%s", client_path(shell->client));
    status =
        switch_database(shell, NULL, &(struct client_options){ .warm_size = request->options.warm_size });
    return status == SS_OK ? remove_files(request->target, path) : status;
}

/* The secret serves twice, and a pipe gives it once. */
static ss_status open_anew(struct shell *shell, struct open_request request)
{
    struct key_source *key = &request.options.key;
    struct secret secret = { 0 };
    struct ss_error error;
    struct stat file;
    ss_status status = SS_OK;

    if (key->path && stat(key->path, &file) == 0 && !S_ISREG(file.st_mode)) {
        status = key_source_read(key, request.target, false, &secret, &error) ? report_error(&error) : SS_OK;
        key->secret = &secret;
    }
    if (status == SS_OK && (status = delete_database(shell, &request)) == SS_OK)
        status = switch_database(shell, request.target, &request.options);
    secret_wipe(&secret);
    return status;
}

static ss_status open_as_requested(struct shell *shell, const struct open_request *request)
{
    bool is_file = request->target && names_a_file(request->target);
    struct stat file;

    if (is_file && request->refuses_links && lstat(request->target, &file) == 0 && S_ISLNK(file.st_mode))
        return report_failure(SS_INVALID, "\"%s\" is a symbolic link, which --nofollow refuses",
                              request->target);
    if (is_file && request->anew && stat(request->target, &file) == 0 && file.st_size > 0)
        return open_anew(shell, *request);
    return switch_database(shell, request->target, &request->options);
}

/* What follows a failed .open was meant for another database than the one that is open, so only a user at the
 * prompt, who sees the failure, may go on. */
ss_status command_open(struct shell *shell, char **arguments)
{
    struct open_request request = {
        .options = { .vme_mode = shell->options.vme_mode,
                     .warm_size = shell->options.warm_size,
                     .creates = true },
    };
    ss_status status = parse_request(&request, arguments);

    if (status == SS_OK)
        status = open_as_requested(shell, &request);
    if (status == SS_OK)
        return shell_is_prompting(shell) ? describe_database(shell) : SS_OK;
    if (shell->interactive && status != SS_VIOLATION)
        report("The open database is %s.", client_database(shell->client) ? shell->target : "in memory");
    return shell_abandon(shell, status);
}

/* An attached file is always read-only. */
ss_status command_databases(struct shell *shell, char **arguments)
{
    const struct database_info *file = client_database(shell->client);
    bool read_only = file ? file->read_only : shell->options.purpose == PURPOSE_READ;
    struct result result;

    (void)arguments;
    query_start(&result, shell, "SELECT name, file FROM pragma_database_list", NULL, 0);
    for (const struct value *row; (row = result_next(&result));) {
        bool is_main = result.row_count == 1;
        bool has_file = is_main ? file != NULL : row[1].size > 0;
        const char *place = is_main && client_server(shell->client) ? shell->target : row[1].bytes;

        output_data(&shell->output, text_of(row[0].bytes));
        output_literal(&shell->output, ": ");
        output_data(&shell->output, text_of(has_file ? place : "\"\""));
        output_literal(&shell->output, (is_main ? read_only : has_file) ? " r/o\n" : " r/w\n");
    }
    return query_finish(&result);
}
