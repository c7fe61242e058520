/* state.h (untrusted): what a running shell knows. */
#pragma once

#include "console/report.h"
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
