/* state.h (untrusted): what a running shell knows, and how it reports failure.
 * Whoever meets a failure prints it, once, and returns its status; callers only pass that status up. */
#pragma once

#include "client/client.h"
#include "dump/filter.h"
#include "shell/output.h"
#include "shell/redirect.h"

struct shell {
    struct client *client;
    char *target;                  /* the database, as it was named */
    struct client_options options; /* that opened it, without the key and the login */
    bool uses_parameters;          /* .parameter has made its table in this session */
    struct dump_filter dump_filter;

    struct output output;
    struct redirection redirection;
    char prompts[2][SETTING_SIZE]; /* for a statement's first line, and for the others */
    bool bail;
    bool changes;
    bool echo;
    bool explains_as_rows;
    bool timer;
    bool stats;
    enum {
        PLANS_OFF,
        PLANS_ON,
        PLANS_FULL
    } plans;

    bool interactive;
    unsigned input_depth; /* scripts that are open, one inside the other */
    bool leaving_input;   /* .quit ends the innermost input only */
    bool abandoning;      /* every script ends, but the prompt comes back */
    bool stopped;         /* nothing more may run */
    int exit_status;
};

/* True while a line that was typed at the prompt runs. */
bool shell_is_prompting(const struct shell *shell);
/* Settles a failure after which no script may go on. */
ss_status shell_abandon(struct shell *shell, ss_status status);

/* Takes the outcome of one command or batch of SQL: flushes its output, and decides the exit status and
 * whether the shell stops. Returns the outcome, made worse if the output could not be written. */
ss_status shell_settle(struct shell *shell, ss_status status);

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
