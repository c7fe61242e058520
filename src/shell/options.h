/* options.h (untrusted): the shell's command line. */
#pragma once

#include "shell/state.h"

/* A flag that acts on the open shell. They take effect in their order, as -cmd can tell. */
struct action {
    const struct shell_flag *flag;
    char *value;
};

struct invocation {
    struct client_options client;
    const char *init_file;
    bool bail;
    bool batch;
    bool chooses_layout; /* so a terminal does not get its default mode */
    bool asks_for_json;
    void (*answer)(FILE *); /* -help or -version, in place of a shell */
    struct action *actions;
    size_t action_count;
    char **operands; /* the database, then SQL and dot-commands */
    size_t operand_count;
};

/* SS_INVALID is a usage error. Free the invocation either way. */
ss_status parse_invocation(struct invocation *invocation, int argc, char **argv, struct ss_error *error);
void invocation_free(struct invocation *invocation);

/* Whether the first thing to run is an argument that is neither SQL nor a dot-command. */
bool starts_with_nonsense(const struct invocation *invocation);

ss_status run_action(struct shell *shell, const struct action *action);
/* Runs the SQL or dot-command of one argument, and settles its outcome. */
ss_status run_argument(struct shell *shell, char *argument);
