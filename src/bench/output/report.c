#include "bench/output/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/epc_model.h"
#include "host/about.h"
#include "host/disk.h"
#include "host/new_file.h"

/* Nothing is kept open through the run, which may fork, and may end in any way. */
static ss_status check_writable(const char *path, struct ss_error *error)
{
    struct new_file file = { 0 };

    if (access(path, W_OK) != 0 && errno != ENOENT)
        return disk_fail(error, "write", path);

    ss_status status = new_file_begin(&file, path, error);

    new_file_discard(&file);
    return status;
}

static void record_machine(struct record *object, const struct machine *machine)
{
    record_text(object, "processor", machine->processor);
    record_count(object, "cores", machine->cores);
    record_count(object, "memory_bytes", machine->memory_bytes);
    record_text(object, "os", machine->os);
    record_text(object, "kernel", machine->kernel);
}

ss_status report_begin(struct report *report, const struct report_request *request, struct ss_error *error)
{
    memset(report, 0, sizeof *report);
    report->request = *request;
    report->facts.kind = RECORD_OBJECT;
    machine_probe(&report->machine);
    record_text(&report->facts, "suite", request->suite);
    record_text(&report->facts, "summary", request->summary);
    record_text(&report->facts, "backend", backend_name());
    record_machine(record_object(&report->facts, "machine"), &report->machine);
    record_count(&report->facts, "repeats", request->repeats);
    record_list(&report->lists, "runs");
    return request->svg_path ? check_writable(request->svg_path, error) : SS_OK;
}

/* A figure is no secret, so a new one gets the mode that any other program would give it. */
static ss_status save_svg(const char *path, const char *svg, size_t size, struct ss_error *error)
{
    struct new_file file = { 0 };
    mode_t mask = umask(0);

    umask(mask);
    if (new_file_begin(&file, path, error))
        return error->status;
    fchmod(file.descriptor, DEFFILEMODE & ~mask);
    if (write_at(file.descriptor, svg, size, 0))
        return new_file_replace(&file, error);
    new_file_discard(&file);
    return disk_fail(error, "write", path);
}

static ss_status draw_figure(const struct report *report, struct ss_error *error)
{
    char subtitle[512], *svg = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&svg, &size);

    snprintf(subtitle, sizeof subtitle, "Back end: %s. Machine: %s. Median of %u%s.", backend_name(),
             report->machine.summary, report->request.repeats,
             report->request.repeats > 1 ? "; whiskers span the rounds" : "");
    if (out)
        figure_write_svg(&report->figure, subtitle, report->caveat, out);

    ss_status status = out && fclose(out) == 0 ? save_svg(report->request.svg_path, svg, size, error)
                                               : ss_fail(error, SS_NOMEM, "out of memory");

    free(svg);
    return status;
}

/* The lists join the facts, after them. */
static ss_status publish(struct report *report, struct ss_error *error)
{
    record_text(&report->facts, "caveat", report->caveat[0] ? report->caveat : NULL);
    if (records_are_incomplete())
        return ss_fail(error, SS_NOMEM, "out of memory");
    report->facts.last->next = report->lists.first;
    report->lists = (struct record){ 0 };
    if (report->request.format == REPORT_JSON)
        write_record_json(&report->facts);
    if (report->request.format == REPORT_CSV)
        write_record_csv(&report->facts, record_find(&report->facts, "runs"));
    fflush(stdout);
    return report->request.svg_path ? draw_figure(report, error) : SS_OK;
}

ss_status report_end(struct report *report, ss_status status, struct ss_error *error)
{
    if (!status)
        status = publish(report, error);
    record_clear(&report->facts);
    record_clear(&report->lists);
    return status;
}

void report_caveat(struct report *report, const char *format, ...)
{
    size_t length = strlen(report->caveat);
    va_list arguments;

    if (length && length < sizeof report->caveat - 1)
        report->caveat[length++] = ' ';
    va_start(arguments, format);
    vsnprintf(report->caveat + length, sizeof report->caveat - length, format, arguments);
    va_end(arguments);
}

struct record *report_run(struct report *report, const char *engine)
{
    struct record *run = record_append(&report->lists, "runs");

    record_text(run, "engine", engine);
    if (!report->untabled)
        report->untabled = run;
    return run;
}

void record_timing(struct record *run, struct spread seconds, double to_native)
{
    record_number(run, "seconds", seconds.median, 6);
    record_number(run, "fastest_seconds", seconds.fastest, 6);
    record_number(run, "slowest_seconds", seconds.slowest, 6);
    record_number(run, "ratio_to_native", to_native, 4);
}

void record_faults(struct record *run, const double *faults, unsigned rounds)
{
    if (!epc_model_bytes())
        return;
    record_truth(run, "modelled", true, true);
    record_number(run, "faults", spread_of(faults, rounds).median, 0);
}

void report_heading(const struct report *report, const char *checks)
{
    report_say(report, "%s: %s\nBack end: %s. Median of %u; %s.\nMachine: %s.\n%s%s", report->request.suite,
               report->request.summary, backend_name(), report->request.repeats, checks,
               report->machine.summary, report->caveat, report->caveat[0] ? "\n" : "");
}

void report_say(const struct report *report, const char *format, ...)
{
    va_list arguments;

    if (report->request.format != REPORT_TABLE)
        return;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}

void report_table(struct report *report, const struct table_column *columns)
{
    if (report->request.format == REPORT_TABLE)
        write_record_table(report->untabled, columns);
    report->untabled = NULL;
    fflush(stdout);
}
