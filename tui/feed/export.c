/* export.c (untrusted): writes the result to a new file with the shell's printers: the rows that were
 * fetched, and then the rest of the same execution. Only the runner changes those rows, so it reads them
 * without the lock. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"
#include "host/new_file.h"
#include "shell/mode.h"
#include "tui/feed/runner.h"
#include "tui/screen/spell.h"

struct export
{
    struct result result;
    struct runner *runner;
    const struct rows *rows;
    struct value *row;
    bool has_taken_rows; /* from the open statement, and so from the grid */
};

static const struct value *next_row(struct result *result)
{
    struct export *export = (struct export *)result;
    const struct value *row = NULL;

    if (result->row_count < export->rows->count) {
        for (size_t i = 0; i < result->column_count; i++)
            export->row[i] = rows_at(export->rows, result->row_count, i);
        return export->row;
    }
    export->has_taken_rows = true;
    if (export->runner->open && (result->status = statement_next(export->runner->open, &row)))
        result->error = *client_error(export->runner->client);
    return row;
}

static void print(struct export *export, struct output *output, bool is_json)
{
    struct column *columns = calloc(export->rows->columns, sizeof *columns);

    export->row = calloc(export->rows->columns, sizeof *export->row);
    export->result = (struct result){
        .output = output, .next_row = next_row, .columns = columns, .column_count = export->rows->columns
    };
    for (size_t i = 0; columns && i < export->rows->columns; i++)
        columns[i] = (struct column){ rows_name(export->rows, i).bytes, "" };
    choose_mode(output, find_mode(is_json ? "json" : "excel"));
    if (!is_json)
        output_mark_encoding(output);
    if (columns && export->row)
        output->mode->print(&export->result);
    else
        export->result.status = ss_fail(&export->result.error, SS_NOMEM, "out of memory");
    free(export->row);
    free(columns);
}

static ss_status write_file(struct export *export, const char *path, bool is_json, struct ss_error *error)
{
    struct output output = { .headers = true };
    struct new_file file = { 0 };

    if (new_file_begin(&file, path, error))
        return error->status;

    ss_status status =
        (output.file = fdopen(dup(file.descriptor), "w")) ? SS_OK : disk_fail(error, "write", path);

    if (!status) {
        print(export, &output, is_json);
        if ((status = export->result.status))
            *error = export->result.error;

        bool has_failed = ferror(output.file);

        if ((fclose(output.file) != 0 || has_failed) && !status)
            status = disk_fail(error, "write", path);
    }
    if (!status)
        status = new_file_publish(&file, error);
    new_file_discard(&file);
    return status;
}

static ss_status check_and_write(struct export *export, const char *path, struct ss_error *error)
{
    const char *suffix = strrchr(path, '.');
    bool is_json = suffix && strcasecmp(suffix, ".json") == 0;

    if (!is_json && !(suffix && strcasecmp(suffix, ".csv") == 0))
        return ss_fail(error, SS_INVALID, "end the name in .csv or .json, which chooses the format");
    if (!is_missing_or_empty(path))
        return ss_fail(error, SS_INVALID, "%s exists: choose another name", path);
    if (export->runner->model->query.rest == ROWS_CUT)
        return ss_fail(error, SS_INVALID,
                       "only some of the rows are here: run the statement again, and then export");
    return write_file(export, path, is_json, error);
}

void export_rows(struct runner *runner, const char *path)
{
    struct export export = { .runner = runner, .rows = &runner->model->query.rows };
    const char *home = getenv("HOME");
    char expanded[PATH_MAX];
    struct ss_error error;

    if (home && strncmp(path, "~/", 2) == 0 && format_path(expanded, "%s%s", home, path + 1))
        path = expanded;

    ss_status status = check_and_write(&export, path, &error);

    if (export.has_taken_rows)
        release_rows(runner);
    model_lock(runner->model);
    if (status)
        model_say(runner->model, status, "Not exported: %s", error.message);
    else
        model_say(runner->model, SS_OK, "Wrote %s to %s, unencrypted.",
                  spell_amount(export.result.row_count, "row").text, path);
    model_unlock(runner->model);
}
