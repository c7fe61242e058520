/* report.h (untrusted): how every suite reports. It records its facts and its runs once, and describes its
 * figure. The table is printed as the runs come; JSON, CSV and the figure only when all went well. */
#pragma once

#include "bench/output/figure.h"
#include "bench/output/formats.h"
#include "bench/output/machine.h"
#include "common/status.h"

enum report_format {
    REPORT_TABLE,
    REPORT_JSON,
    REPORT_CSV
};

struct report_request {
    const char *suite, *summary;
    unsigned repeats;
    enum report_format format;
    const char *svg_path; /* or NULL */
};

struct report {
    struct report_request request;
    struct machine machine;
    char caveat[SS_MESSAGE_MAX];
    struct record facts; /* of the whole suite */
    struct figure figure;
    struct record lists;           /* "runs", and any that the suite appends to, which only JSON shows */
    const struct record *untabled; /* the first run that no table has shown */
};

/* Refuses a figure that could not be written. End it after a failure too. */
ss_status report_begin(struct report *report, const struct report_request *request, struct ss_error *error);
/* `status` is the suite's. Returns that, or else its own. */
ss_status report_end(struct report *report, ss_status status, struct ss_error *error);

/* Sentences that every format must show beside the results. Ahead of report_heading. */
void report_caveat(struct report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
struct record *report_run(struct report *report, const char *engine);
/* `seconds`, `fastest_seconds`, `slowest_seconds` and `ratio_to_native`. */
void record_timing(struct record *run, struct spread seconds, double to_native);
/* `modelled` and `faults`, under the EPC model only: the median of the rounds' counts. */
void record_faults(struct record *run, const double *faults, unsigned rounds);

#define FAULTS_COLUMN                                                                                        \
    {                                                                                                        \
        .title = "faults", .key = "faults"                                                                   \
    }
#define ENGINE_COLUMN                                                                                        \
    {                                                                                                        \
        .title = "engine", .key = "engine"                                                                   \
    }
#define SECONDS_COLUMNS                                                                                      \
    { .title = "seconds", .key = "seconds", .decimals = 3 },                                                 \
        { .title = "fastest", .key = "fastest_seconds", .decimals = 3 },                                     \
    {                                                                                                        \
        .title = "slowest", .key = "slowest_seconds", .decimals = 3                                          \
    }
#define RATIO_COLUMN                                                                                         \
    {                                                                                                        \
        .title = "/ native", .key = "ratio_to_native", .decimals = 2, .has_bar = true                        \
    }

/* These print only if the format is the table. */

/* Suite, back end, machine and caveat. `checks` ends the sentence that starts "Median of 3; ". */
void report_heading(const struct report *report, const char *checks);
void report_say(const struct report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The runs since the last table. */
void report_table(struct report *report, const struct table_column *columns);
