/* command_line.h (untrusted): commands that take flags and a few operands. One description drives parsing and
 * help. A flag may stand anywhere before "--". */
#pragma once

#include "arguments/key_flags.h"
#include "arguments/login_flags.h"

enum {
    COMMAND_FLAGS_MAX = 24,
    FLAG_USES_MAX = 4096
};

struct flag_use {
    size_t flag; /* its place in the syntax */
    const char *value;
};

struct command_line {
    char **operands; /* ends with NULL */
    size_t operand_count;
    const char *values[COMMAND_FLAGS_MAX]; /* as the syntax's flags; NULL if not given, "" if it takes none */
    struct flag_use uses[FLAG_USES_MAX];   /* in order, for flags that may be repeated */
    size_t use_count;
    struct key_source key;
    struct login login;
    bool wants_help;
};

struct syntax {
    const char *synopsis;    /* what follows "sqlshield " */
    const char *description; /* whole lines */
    size_t least_operands, most_operands;
    enum key_flags key_flags;
    bool takes_login; /* its first operand may be a URL */
    struct flag flags[COMMAND_FLAGS_MAX];
};

/* argv[0] is the command's name. The operands are gathered at the front of the rest. Any failure is a usage
 * error. */
ss_status parse_command_line(const struct syntax *syntax, char **argv, struct command_line *line,
                             struct ss_error *error);
void print_syntax(FILE *out, const struct syntax *syntax);
/* Those that are neither key nor login flags. */
void print_own_flags(FILE *out, const struct syntax *syntax);
