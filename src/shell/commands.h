/* commands.h (untrusted): the dot-commands. */
#pragma once

#include "shell/state.h"
#include "text/words.h"

enum {
    BENCH_ARGUMENTS_MAX = 16
};

/* `arguments` ends with NULL, and has as many as the command's row in the table allows. */
typedef ss_status command_handler(struct shell *shell, char **arguments);

/* What a command's arguments can name, beside the words of its help. */
enum operand {
    OPERAND_NONE,
    OPERAND_COMMAND,
    OPERAND_FILE,
    OPERAND_FILE_THEN_TABLE,
    OPERAND_MODE,
    OPERAND_TABLE,
    OPERAND_VME_MODE,
};

struct dot_command {
    const char *name;
    const char *synopsis;
    size_t least_arguments;
    size_t most_arguments;
    command_handler *run;
    const char *summary;
    const char *details;      /* whole lines, for .help NAME; or NULL */
    const char *abbreviation; /* from which on a prefix means this command, though others share it */
    enum operand operand;
};

/* The table, in the order of the names. A row without a name ends it. */
extern const struct dot_command dot_commands[];

/* By name, abbreviation or unique prefix; else NULL. Of two with one abbreviation, the count decides. */
const struct dot_command *find_dot_command(const char *word, size_t argument_count);
/* `line` starts with the dot, and is cut up in place. */
ss_status run_command(struct shell *shell, char *line);
/* Prints how a command is used, and returns the failure. */
ss_status report_usage(const char *name);

command_handler command_bail, command_bench, command_cd, command_changes, command_databases, command_echo,
    command_eqp, command_exit, command_explain, command_fullschema, command_headers, command_help,
    command_import, command_indexes, command_mode, command_nullvalue, command_once, command_open,
    command_output, command_parameter, command_print, command_prompt, command_quit, command_read,
    command_schema, command_separator, command_sha3sum, command_shell, command_show, command_stats,
    command_tables, command_timeout, command_timer, command_version, command_violations, command_vme,
    command_width;

ss_status print_stats(struct shell *shell);
/* `sql` picks names and values from sqlshield_stats. */
ss_status print_counters(struct shell *shell, const char *sql);
