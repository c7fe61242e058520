#include "import/plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "import/plain_import.h"
#include "import/sql_dump.h"
#include "tabular/destination.h"
#include "tabular/first_pass.h"
#include "tabular/load.h"

static bool add_to_table(struct plan *plan, struct step *step)
{
    char *name = plan->table_name ? strdup(plan->table_name) : table_name_of(step->file);
    struct sheet sheet = { .file = step->file,
                           .is_json = step->format == FORMAT_JSON,
                           .usual_delimiter = step->format == FORMAT_TSV ? '\t' : ',' };

    for (struct step *earlier = plan->steps; name && earlier < step; earlier++) {
        if (earlier->table.name && is_word(text_of(name), earlier->table.name)) {
            free(name);
            plan->step_count--;
            return table_add_sheet(&earlier->table, sheet);
        }
    }
    step->table = (struct table){ .name = name, .options = &plan->options };
    return name && table_add_sheet(&step->table, sheet);
}

static ss_status add_file(struct plan *plan, const char *path, struct ss_error *error)
{
    struct input_file *file = &plan->files[plan->file_count++];
    struct step *step = &plan->steps[plan->step_count++];

    *step = (struct step){ .file = file, .format = plan->format };
    if (input_file_open(file, path, error))
        return error->status;
    for (const struct input_file *earlier = plan->files; earlier < file; earlier++) {
        if (earlier->opened.st_dev == file->opened.st_dev && earlier->opened.st_ino == file->opened.st_ino)
            return ss_fail(error, SS_INVALID, "%s is named twice, which would double its rows", file->name);
    }
    if (find_format(file, plan->options.encoding, &step->format, error))
        return error->status;
    if (step->format == FORMAT_SQL || step->format == FORMAT_SQLITE)
        return plan->options.key
                   ? ss_fail(error, SS_INVALID,
                             "--upsert is for CSV and JSON, and %s is neither; use --append or --replace",
                             file->name)
                   : SS_OK;
    if (step->format == FORMAT_JSON && plan->options.has_no_header)
        return ss_fail(error, SS_INVALID,
                       "--no-header is for CSV, and %s is JSON, whose keys name its columns", file->name);
    return add_to_table(plan, step) ? SS_OK : ss_fail(error, SS_NOMEM, "out of memory");
}

/* They all stay open, and a few years of daily files are more than the usual 1024. */
static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

ss_status plan_open(struct plan *plan, char *const *paths, size_t count, struct ss_error *error)
{
    ss_status status = SS_OK;

    allow_many_files();
    plan->files = calloc(count, sizeof *plan->files);
    plan->steps = calloc(count, sizeof *plan->steps);
    if (!plan->files || !plan->steps)
        return ss_fail(error, SS_NOMEM, "out of memory");
    for (size_t i = 0; i < count && !status; i++)
        status = add_file(plan, paths[i], error);
    return status;
}

ss_status plan_check(struct plan *plan, struct import *import)
{
    for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->table.name && check_destination(import, &step->table))
            return import->error.status;
    }
    return SS_OK;
}

ss_status plan_survey(struct plan *plan, struct ss_error *error)
{
    const struct tabular_options *options = &plan->options;

    for (struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->table.name && survey_table(&step->table, error))
            return error->status;
        if (step->format == FORMAT_SQLITE && input_file_unzip(&plan->files[step->file - plan->files], error))
            return error->status;
    }
    for (const struct column_rule *rule = options->rules; rule < options->rules + options->rule_count;
         rule++) {
        if (!rule->is_used && rule->column.bytes)
            return ss_fail(error, SS_INVALID,
                           "%s names the column %s, which no file has; --dry-run lists them",
                           rule->date_format ? "--date-format" : "--type", excerpt_of(rule->column).text);
    }
    return SS_OK;
}

ss_status plan_rehearse(struct plan *plan, enum on_existing on_existing, struct ss_error *error)
{
    struct import import = { .on_existing = on_existing };
    ss_status status = SS_OK;

    for (struct step *step = plan->steps; step < plan->steps + plan->step_count && !status; step++) {
        if (step->format == FORMAT_SQLITE)
            status = rehearse_plain_file(step->file, &import.error);
        else if (step->table.name &&
                 (import.target || !(status = client_open(NULL, &(struct client_options){ 0 }, &import.target,
                                                          &import.error))))
            status = rehearse_table(&import, &step->table);
    }
    client_close(import.target);
    *error = import.error;
    return status;
}

static ss_status begin(const struct plan *plan, struct import *import)
{
    /* Files may fill a table before the one that it refers to. */
    if (client_run(import->target, "PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")) {
        import->error = *client_error(import->target);
        return import->error.status;
    }
    for (size_t i = 0; i < plan->step_count; i++) {
        if (!plan->steps[i].table.name)
            return note_existing_objects(import);
    }
    return SS_OK;
}

ss_status plan_run(struct plan *plan, struct import *import)
{
    ss_status status = begin(plan, import);

    for (struct step *step = plan->steps; step < plan->steps + plan->step_count && !status; step++) {
        status = step->format == FORMAT_SQLITE ? import_plain_file(import, step->file)
                 : step->format == FORMAT_SQL  ? import_sql_dump(import, step->file)
                                               : load_table(import, &step->table, &plan->rejects_made);
    }
    return status;
}

void plan_close(struct plan *plan, bool is_committed)
{
    for (size_t i = 0;
         !is_committed && !text_list_failed(&plan->rejects_made) && i < plan->rejects_made.count; i++)
        unlink(text_list_at(&plan->rejects_made, i).bytes);
    for (size_t i = 0; i < plan->step_count; i++)
        table_free(&plan->steps[i].table);
    for (size_t i = 0; i < plan->file_count; i++)
        input_file_close(&plan->files[i]);
    text_list_free(&plan->rejects_made);
    free(plan->steps);
    free(plan->files);
    free(plan->options.nulls);
    free(plan->options.rules);
}
