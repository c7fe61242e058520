/* runner.h (untrusted): the thread that owns the user's session, and does one job at a time in it. */
#pragma once

#include "tui/feed/probe.h"

enum {
    ROWS_AHEAD = 500 /* of the cursor */
};

struct runner {
    struct model *model;
    struct probe *probe;
    struct client *client;
    uint64_t doubts; /* the contact's, at the last check */
    bool has_lost_transaction;
    struct statement *open; /* the result's, while it has rows left */
    double fetched_at;
};

void *runner_run(void *runner);

/* For the views, with the lock. */

/* False, with a notice, if it cannot be done now. */
bool runner_submit(struct model *model, enum job_kind job, struct text text);
void runner_want_rows(struct model *model, size_t count);
/* A new statement forgets a cancel, so repeat this for as long as `is_cancelled` stays set. */
void runner_cancel(struct model *model);

/* Its parts, without the lock. */
void run_statements(struct runner *runner, const char *script);
void show_plan(struct runner *runner, const char *sql);
void fetch_more(struct runner *runner);
/* Gives up the rows that were not fetched, and with them their snapshot and pinned pages. */
void release_rows(struct runner *runner);
void load_schema(struct runner *runner);
void export_rows(struct runner *runner, const char *path);
