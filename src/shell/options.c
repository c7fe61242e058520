/* options.c (untrusted): one table drives the parsing of flags and their help. A flag takes one dash or two
 * and may stand anywhere before "--". Its value follows "=", or is the next argument whatever that looks
 * like. */
#include "shell/options.h"

#include <stdlib.h>
#include <string.h>

#include "host/about.h"
#include "shell/commands.h"
#include "shell/mode.h"
#include "shell/run_sql.h"
#include "shell/shell.h"

#define HEAP_SIZE_MAX (1024 * GIB)

/* What a flag's handler works on. */
struct setting {
    const char *name;
    char *value;
    struct invocation *invocation; /* these two before the database is open */
    struct ss_error *error;
    struct shell *shell; /* this one after */
};

struct flag {
    const char *spelling;
    const char *value_name; /* "" if it takes none */
    ss_status (*handle)(const struct setting *setting);
    enum {
        BEFORE_OPEN,
        AFTER_OPEN,
        LAYOUT /* after, and of no use with a terminal's default mode */
    } phase;
    const char *summary;
};

ss_status run_argument(struct shell *shell, char *argument)
{
    struct origin origin = { .kind = FROM_ARGUMENT };

    return shell_settle(shell,
                        argument[0] == '.' ? run_command(shell, argument) : run_sql(shell, argument, origin));
}

static ss_status flag_cmd(const struct setting *setting)
{
    return run_argument(setting->shell, setting->value);
}

/* Unlike .mode, a flag leaves the row separator alone, and -list the column separator too. */
static ss_status flag_mode(const struct setting *setting)
{
    struct output *output = &setting->shell->output;

    output->mode = find_mode(setting->name);
    if (output->mode->print == print_csv)
        set_setting(output->column_separator, output->mode->column_separator);
    return SS_OK;
}

static ss_status flag_header(const struct setting *setting)
{
    setting->shell->output.headers = !starts_with(setting->name, "no");
    return SS_OK;
}

static ss_status flag_separator(const struct setting *setting)
{
    set_setting(setting->shell->output.column_separator, setting->value);
    return SS_OK;
}

static ss_status flag_nullvalue(const struct setting *setting)
{
    set_setting(setting->shell->output.null_text, setting->value);
    return SS_OK;
}

static ss_status flag_bail(const struct setting *setting)
{
    setting->invocation->bail = true;
    return SS_OK;
}

static ss_status flag_batch(const struct setting *setting)
{
    setting->invocation->batch = true;
    return SS_OK;
}

static ss_status flag_help(const struct setting *setting)
{
    setting->invocation->answer = shell_usage;
    return SS_OK;
}

static ss_status flag_version(const struct setting *setting)
{
    setting->invocation->answer = print_version;
    return SS_OK;
}

static ss_status flag_vme_mode(const struct setting *setting)
{
    return parse_vme_mode(setting->value, &setting->invocation->client.vme_mode, setting->error);
}

static ss_status flag_warm_size(const struct setting *setting)
{
    return parse_warm_size(setting->value, &setting->invocation->client.warm_size, setting->error);
}

static ss_status flag_heap_size(const struct setting *setting)
{
    return parse_size(setting->value, "heap size", HEAP_SIZE_MIN, HEAP_SIZE_MAX,
                      &setting->invocation->client.heap_size, setting->error);
}

static const struct flag flags[] = {
    { "-bail", "", flag_bail, BEFORE_OPEN, "Stop at the first error" },
    { "-batch", "", flag_batch, BEFORE_OPEN, "No prompt and no default box, even on a terminal" },
    { "-box", "", flag_mode, LAYOUT, "Print framed tables (the default on a terminal)" },
    { "-cmd", "COMMAND", flag_cmd, AFTER_OPEN, "Run SQL or a dot-command before anything else" },
    { "-csv", "", flag_mode, LAYOUT, "Print comma-separated values" },
    { "-header", "", flag_header, AFTER_OPEN, "Show column names in list and csv modes" },
    { "-help", "", flag_help, BEFORE_OPEN, "Show these options" },
    { "-json", "", flag_mode, LAYOUT, "Print a JSON array for each result" },
    { "-list", "", flag_mode, LAYOUT, "Print values between separators (the default elsewhere)" },
    { "-noheader", "", flag_header, LAYOUT, "Leave column names out" },
    { "-nullvalue", "TEXT", flag_nullvalue, AFTER_OPEN, "Show NULL as TEXT" },
    { "-separator", "TEXT", flag_separator, LAYOUT, "Put TEXT between columns" },
    { "-version", "", flag_version, BEFORE_OPEN, "Show the version and the back end" },
    { "--vme-mode", "MODE", flag_vme_mode, BEFORE_OPEN,
      "CFI, C-I or --I encrypt; CFi, C-i or --i only authenticate" },
    { "--warm-size", "SIZE", flag_warm_size, BEFORE_OPEN,
      "Plain pages to keep in the enclave, such as 80MiB" },
    { "--heap-size", "SIZE", flag_heap_size, BEFORE_OPEN,
      "Cap on the enclave's heap, beside the warm store" },
};

void shell_usage(FILE *out)
{
    fputs("Usage: sqlshield [OPTIONS] [DATABASE [SQL|.COMMAND]...]\n"
          "Runs each SQL or dot-command argument, or else standard input. DATABASE is :memory:,\n"
          "which is also the default. In the shell, .help lists the dot-commands.\n\n"
          "Options, with one dash or two:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        fprintf(out, "  %s %-*s %s\n", flags[i].spelling, 17 - (int)strlen(flags[i].spelling),
                flags[i].value_name, flags[i].summary);
}

static const char *without_dashes(const char *word)
{
    return word + (word[1] == '-' ? 2 : 1);
}

static const struct flag *find_flag(const char *word)
{
    const char *name = without_dashes(word);
    size_t size = strcspn(name, "=");

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *known = without_dashes(flags[i].spelling);

        if (strlen(known) == size && strncmp(known, name, size) == 0)
            return &flags[i];
    }
    return NULL;
}

/* Moves `*next` on to the flag's value if that is an argument of its own. */
static ss_status parse_flag(struct invocation *invocation, char ***next, struct ss_error *error)
{
    char *word = **next;
    const struct flag *flag = find_flag(word);
    char *value = strchr(word, '=');

    if (!flag)
        return ss_fail(error, SS_INVALID, "unknown option: %s", word);
    if (value && !flag->value_name[0])
        return ss_fail(error, SS_INVALID, "%s takes no value", flag->spelling);
    if (flag->value_name[0]) {
        value = value ? value + 1 : *++*next;
        if (!value)
            return ss_fail(error, SS_INVALID, "%s needs a value: %s", word, flag->value_name);
    }
    if (flag->phase == BEFORE_OPEN)
        return flag->handle(&(struct setting){ .value = value, .invocation = invocation, .error = error });
    invocation->chooses_layout |= flag->phase == LAYOUT;
    invocation->actions[invocation->action_count++] = (struct action){ flag, value };
    return SS_OK;
}

ss_status parse_invocation(struct invocation *invocation, int argc, char **argv, struct ss_error *error)
{
    bool flags_ended = false;
    ss_status status = SS_OK;

    *invocation = (struct invocation){
        .actions = calloc((size_t)argc + 1, sizeof *invocation->actions),
        .operands = (char **)calloc((size_t)argc + 1, sizeof *invocation->operands),
    };
    if (!invocation->actions || !invocation->operands)
        return ss_fail(error, SS_NOMEM, "out of memory");
    for (char **next = argv + 1; status == SS_OK && next < argv + argc; next++) {
        if (flags_ended || **next != '-')
            invocation->operands[invocation->operand_count++] = *next;
        else if (strcmp(*next, "--") == 0)
            flags_ended = true;
        else
            status = parse_flag(invocation, &next, error);
    }
    return status;
}

void invocation_free(struct invocation *invocation)
{
    free(invocation->actions);
    free((void *)invocation->operands);
}

ss_status run_action(struct shell *shell, const struct action *action)
{
    struct setting setting = { .name = without_dashes(action->flag->spelling),
                               .value = action->value,
                               .shell = shell };

    return action->flag->handle(&setting);
}
