/* report.h (untrusted): messages on standard error. Whoever meets a failure prints it, once, and returns its
 * status; callers only pass that status up. */
#pragma once

#include "client/client.h"

/* Prints a line on standard error, after any output that is waiting. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same for a line that tells of a failure. */
void report_alert(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints "Error: " and the message, and returns `status`. */
ss_status report_failure(ss_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
ss_status report_error(const struct ss_error *error);
ss_status report_no_memory(void);
ss_status report_interrupted(void);
/* Prints the client's error unless `status`, which it returns, is SS_OK. */
ss_status report_client(struct client *client, ss_status status);
void report_notice(struct client *client);
/* Both of those, for a request that has just been answered. */
ss_status report_outcome(struct client *client, ss_status status);

/* Closes the client after work that ended with `status`, and returns the worse of that and the closing's. */
ss_status close_database(struct client *client, ss_status status);
