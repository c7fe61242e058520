/* job.h (untrusted): a run of statements on a client. Like a cursor, a job remembers its first failure and
 * does nothing after it; Ctrl-C is one. Formats are sqlite3_mprintf's. */
#pragma once

#include <sqlite3.h>

#include "client/client.h"

/* All zeroes but for `client` is a fresh one. */
struct job {
    struct client *client;
    ss_status status;
    struct ss_error error;
};

void job_fail(struct job *job, ss_status status, const char *format, ...);
/* Takes the result of a call on the client. */
void job_check(struct job *job, ss_status status);
/* Fails the job if an allocation gave NULL, and returns what it gave. */
void *job_allocated(struct job *job, void *memory);
/* The text so far, which still belongs to `text`. Never NULL. */
const char *job_built(struct job *job, sqlite3_str *text);

/* Both give NULL after a failure, and compile the first statement alone. job_query also starts it. */
struct statement *job_prepare(struct job *job, const char *format, ...);
struct statement *job_query(struct job *job, const char *format, ...);
/* NULL at the end and after a failure. */
const struct value *job_next(struct job *job, struct statement *query);
/* Runs one statement. Returns the first value of its first row if that is an integer, or else 0. */
int64_t job_run(struct job *job, const char *format, ...);
/* The same for a text, for sqlite3_free; or else NULL. */
char *job_text(struct job *job, const char *format, ...);

/* Queues an execution, and runs the queue once that is worth a round trip. job_flush runs the rest. */
void job_queue(struct job *job, struct statement *statement, const struct value *parameters);
void job_flush(struct job *job, struct statement *statement);

/* Whether the main schema has a table or view of that name, followed by `suffix`. */
bool job_has_table(struct job *job, const char *name, const char *suffix);
