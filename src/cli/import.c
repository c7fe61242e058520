/* import.c (untrusted): the `import` command. */
#include <inttypes.h>

#include "cli/import_flags.h"
#include "cli/import_rejects.h"
#include "cli/operation.h"
#include "console/interrupt.h"
#include "console/progress.h"
#include "host/disk.h"

struct import_run {
    const struct command_line *line;
    const char *database;
    bool is_new; /* the database is */
    struct plan plan;
    struct import import;
};

/* A dry run makes no file. Ctrl-C is left to the passphrase prompt meanwhile. */
static ss_status open_destination(struct import_run *run)
{
    bool is_pretended = run->is_new && run->plan.options.is_dry_run;
    struct client_options options = { .creates = true, .key = run->line->key, .login = run->line->login };

    interrupt_watch(NULL);
    if (client_open(is_pretended ? NULL : run->database, &options, &run->import.target, &run->import.error))
        return run->import.error.status;
    report_notice(run->import.target);
    interrupt_watch(run->import.target);
    return SS_OK;
}

static ss_status check_interrupt(struct import_run *run)
{
    return interrupt_pending() ? ss_fail(&run->import.error, SS_CANCELLED, "interrupted") : SS_OK;
}

/* A database that exists is asked at once for what it could refuse; a new one is made as late as possible. */
static ss_status load(struct import_run *run)
{
    struct import *import = &run->import;
    struct plan *plan = &run->plan;

    if ((!run->is_new && (open_destination(run) || plan_check(plan, import))) ||
        plan_survey(plan, &import->error) ||
        (run->is_new && (plan_rehearse(plan, import->on_existing, &import->error) || check_interrupt(run) ||
                         open_destination(run))) ||
        plan_run(plan, import))
        return import->error.status;
    interrupt_catch(); /* from here on it is too late, and the user must learn the outcome */
    return check_interrupt(run);
}

static void report_success(const struct import_run *run)
{
    const struct summary *summary = &run->import.summary;
    bool is_dry_run = run->plan.options.is_dry_run;
    char rejected[sizeof "; 18446744073709551615 bad rows set aside"] = "";

    if (summary->rejected_rows)
        snprintf(rejected, sizeof rejected, "; %" PRIu64 " bad row%s set aside",
                 COUNTED(summary->rejected_rows));
    summary_print(summary);
    report_rejects_commands(run->line, &run->plan);
    report("%s %" PRIu64 " row%s in %" PRIu64 " table%s into %s%s.%s",
           is_dry_run ? "Would import" : "Imported", COUNTED(summary->rows), COUNTED(summary->tables),
           run->database, rejected, is_dry_run ? " This was a dry run: nothing has changed." : "");
}

static ss_status import_all(struct import_run *run)
{
    struct import *import = &run->import;
    ss_status status = load(run);

    progress_clear();
    if (status) {
        report_failure(status, "%s. Nothing was imported%s.", import->error.message,
                       run->is_new && import->target && client_path(import->target)
                           ? ", and the new database is empty"
                           : "");
    } else if (!run->plan.options.is_dry_run) {
        status = report_outcome(import->target, client_run(import->target, "COMMIT"));
    }
    interrupt_catch();
    if (import->target)
        status = close_database(import->target, status);
    if (!status)
        report_success(run);
    return status;
}

static const char *flag_without_use(const struct import_run *run)
{
    for (size_t i = 0; i < run->plan.step_count; i++) {
        if (run->plan.steps[i].table.name)
            return NULL;
    }
    for (size_t flag = IMPORT_TABLE; flag < IMPORT_FLAG_COUNT; flag++) {
        if (run->line->values[flag] && (flag != IMPORT_ON_ERROR || run->plan.options.skips_bad_rows))
            return import_operation.syntax.flags[flag].spelling;
    }
    return NULL;
}

static void warn_of_encoding(const struct plan *plan)
{
    for (size_t i = 0; i < plan->file_count; i++)
        if (belies_encoding(&plan->files[i], plan->options.encoding))
            report("Warning: %s starts with the byte-order mark of UTF-8, so reading it as %s garbles its "
                   "text: leave out --encoding.",
                   plan->files[i].name, plan->options.encoding);
}

static int run_import(struct import_run *run)
{
    const struct command_line *line = run->line;
    struct ss_error *error = &run->import.error;

    if (read_import_flags(line, &run->plan, &run->import.on_existing, error))
        return error->status == SS_NOMEM ? exit_status_of(report_error(error))
                                         : report_misuse(&import_operation.syntax, "%s", error->message);
    interrupt_catch();
    if ((!is_url(run->database) && check_file_name(run->database, error)) ||
        plan_open(&run->plan, line->operands + 1, line->operand_count - 1, error))
        return exit_status_of(report_error(error));
    if (flag_without_use(run))
        return report_misuse(&import_operation.syntax, "%s is for CSV and JSON files, and there is none",
                             flag_without_use(run));
    warn_of_encoding(&run->plan);
    run->is_new = !is_url(run->database) && is_missing_or_empty(run->database);
    return exit_status_of(import_all(run));
}

static int import(const struct command_line *line)
{
    struct import_run run = { .line = line,
                              .database = line->operands[0],
                              .import.encoding = line->values[IMPORT_ENCODING] };
    int status = run_import(&run);

    plan_close(&run.plan, status == 0);
    summary_free(&run.import.summary);
    return status;
}

const struct operation import_operation = {
    .syntax = { .synopsis = "import DATABASE|URL FILE... [OPTIONS]",
                .description =
                    "Imports CSV, TSV, JSON Lines, SQL dumps and plain SQLite files, gzipped or not, into\n"
                    "DATABASE, which is made if need be: all of it or nothing. - is standard input.\n",
                .least_operands = 2,
                .most_operands = SIZE_MAX,
                .key_flags = OWNER_KEY_FLAGS,
.takes_login = true,
                .flags = {
                    [IMPORT_APPEND] = { "--append", "", "Add to a table that exists, matching columns by name" },
                    [IMPORT_REPLACE] = { "--replace", "", "Replace a table that exists" },
                    [IMPORT_DRY_RUN] = { "--dry-run", "", "Say what would happen, and change nothing" },
                    [IMPORT_ENCODING] = { "--encoding", "NAME", "Of text that is not UTF-8, as iconv names it" },
                    [IMPORT_FORMAT] = { "--format", "FORMAT", "csv, tsv, jsonl or sql, if the name misleads" },
                    [IMPORT_TABLE] = { "--table", "NAME", "Instead of the file's name" },
                    [IMPORT_UPSERT] = { "--upsert", "KEY[,KEY]", "Update the rows with the same key, and add the rest" },
                    [IMPORT_ON_ERROR] = { "--on-error", "abort|skip", "skip writes bad rows to FILE.rejects and goes on" },
                    [IMPORT_DELIMITER] = { "--delimiter", "CHARACTER", "Between cells; tab for a tab" },
                    [IMPORT_NO_HEADER] = { "--no-header", "", "The first row is data" },
                    [IMPORT_NO_QUOTES] = { "--no-quotes", "", "A quote is text, as in the TSV of databases" },
[IMPORT_SKIP] = { "--skip", "LINES", "Pass over this many lines, and look for no title" },
                    [IMPORT_NULL] = { "--null", "TEXT", "A cell that stands for NULL; may be repeated" },
                    [IMPORT_TYPE] = { "--type", "COLUMN=TYPE", "text, integer, real, number or date; may be repeated" },
                    [IMPORT_DECIMAL] = { "--decimal", "MARK", "The decimal mark, . or ," },
                    [IMPORT_DATE_FORMAT] = { "--date-format", "FORMAT", "Such as %d/%m/%Y, or COLUMN=FORMAT for one column" },
                } },
    .run = import,
};
