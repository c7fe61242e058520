/* options.c (untrusted): one table drives the parsing of flags and their help. A flag may stand anywhere
 * before "--". */
#include "shell/options.h"

#include <stdlib.h>
#include <string.h>

#include "arguments/key_flags.h"
#include "arguments/login_flags.h"
#include "host/about.h"
#include "shell/commands.h"
#include "shell/mode.h"
#include "shell/replacements.h"
#include "shell/run_sql.h"
#include "shell/shell.h"

/* What a flag's handler works on. */
struct setting {
    const char *name;
    char *value;
    struct invocation *invocation; /* these two before the database is open */
    struct ss_error *error;
    struct shell *shell; /* this one after */
};

struct shell_flag {
    struct flag flag;
    ss_status (*handle)(const struct setting *setting);
    enum {
        BEFORE_OPEN,
        AFTER_OPEN,
        LAYOUT /* after, and of no use with a terminal's default mode */
    } phase;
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

/* Unlike .mode, most flags leave the separators alone, and -csv the one for rows. */
static ss_status flag_mode(const struct setting *setting)
{
    struct output *output = &setting->shell->output;

    output->mode = find_mode(setting->name);
    if (output->mode->print == print_csv)
        set_setting(output->column_separator, output->mode->column_separator);
    return SS_OK;
}

static ss_status flag_mode_and_separators(const struct setting *setting)
{
    set_setting(setting->shell->output.row_separator, "\n");
    choose_mode(&setting->shell->output, find_mode(setting->name));
    return SS_OK;
}

static ss_status flag_header(const struct setting *setting)
{
    setting->shell->output.headers = !starts_with(setting->name, "no");
    setting->shell->output.headers_chosen = true;
    return SS_OK;
}

static ss_status flag_echo(const struct setting *setting)
{
    setting->shell->echo = true;
    return SS_OK;
}

static ss_status flag_eqp(const struct setting *setting)
{
    setting->shell->plans = strcmp(setting->name, "eqp") == 0 ? PLANS_ON : PLANS_FULL;
    return SS_OK;
}

static ss_status flag_stats(const struct setting *setting)
{
    setting->shell->stats = true;
    return SS_OK;
}

static ss_status flag_init(const struct setting *setting)
{
    setting->invocation->init_file = setting->value;
    return SS_OK;
}

static ss_status flag_newline(const struct setting *setting)
{
    set_setting(setting->shell->output.row_separator, setting->value);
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

static ss_status flag_readonly(const struct setting *setting)
{
    setting->invocation->client.purpose = PURPOSE_READ;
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

static const struct shell_flag flags[] = {
    { { "-ascii", "", "End values with 0x1f and rows with 0x1e" }, flag_mode_and_separators, LAYOUT },
    { { "-bail", "", "Stop at the first error" }, flag_bail, BEFORE_OPEN },
    { { "-batch", "", "No prompt and no default box, even on a terminal" }, flag_batch, BEFORE_OPEN },
    { { "-box", "", "Print framed tables (the default on a terminal)" }, flag_mode, LAYOUT },
    { { "-cmd", "COMMAND", "Run SQL or a dot-command before the arguments and input" },
      flag_cmd,
      AFTER_OPEN },
    { { "-column", "", "Print aligned columns" }, flag_mode, LAYOUT },
    { { "-csv", "", "Print comma-separated values" }, flag_mode, LAYOUT },
    { { "-echo", "", "Print input before it runs" }, flag_echo, AFTER_OPEN },
    { { "-eqp", "", "Show each statement's query plan" }, flag_eqp, AFTER_OPEN },
    { { "-eqpfull", "", "Show its program too" }, flag_eqp, AFTER_OPEN },
    { { "-header", "", "Show column names" }, flag_header, AFTER_OPEN },
    { { "-help", "", "Show these options" }, flag_help, BEFORE_OPEN },
    { { "-html", "", "Print the rows of an HTML table" }, flag_mode, LAYOUT },
    { { "-init", "FILE", "Run FILE before the other options apply" }, flag_init, BEFORE_OPEN },
    { { "-json", "", "Print a JSON array for each result" }, flag_mode, LAYOUT },
    { { "-line", "", "Print a line for each value" }, flag_mode, LAYOUT },
    { { "-list", "", "Print values between separators (the default elsewhere)" }, flag_mode, LAYOUT },
    { { "-markdown", "", "Print Markdown tables" }, flag_mode, LAYOUT },
    { { "-newline", "TEXT", "Put TEXT after each row" }, flag_newline, LAYOUT },
    { { "-noheader", "", "Leave column names out" }, flag_header, LAYOUT },
    { { "-nullvalue", "TEXT", "Show NULL as TEXT" }, flag_nullvalue, AFTER_OPEN },
    { { "-quote", "", "Print values as SQL" }, flag_mode_and_separators, LAYOUT },
    { { "-readonly", "", "Open the database without the right to change it" }, flag_readonly, BEFORE_OPEN },
    { { "-separator", "TEXT", "Put TEXT between columns" }, flag_separator, LAYOUT },
    { { "-stats", "", "Show the engine's counters after each statement" }, flag_stats, AFTER_OPEN },
    { { "-table", "", "Print tables framed in ASCII" }, flag_mode, LAYOUT },
    { { "-tabs", "", "Print values between tabs" }, flag_mode_and_separators, LAYOUT },
    { { "-version", "", "Show the version and the back end" }, flag_version, BEFORE_OPEN },
    { { "--vme-mode", "MODE", "CFI, C-I or --I encrypt; CFi, C-i or --i only authenticate" },
      flag_vme_mode,
      BEFORE_OPEN },
    { { "--warm-size", "SIZE", "Plain pages to keep in the enclave, such as 80MiB" },
      flag_warm_size,
      BEFORE_OPEN },
    { { "--heap-size", "SIZE", "Cap on the enclave's heap, beside the warm store" },
      flag_heap_size,
      BEFORE_OPEN },
};

void shell_usage(FILE *out)
{
    fputs("Usage: sqlshield [OPTIONS] [DATABASE|URL [SQL|.COMMAND]...]\n"
          "Runs each SQL or dot-command argument, or else standard input. DATABASE is a file, which is\n"
          "created if need be, or :memory:, the default. URL is a server's: tcp://HOST:PORT,\n"
          "rdma://HOST:PORT or shm://NAME. In the shell, .help lists the dot-commands.\n\n"
          "Options, with one dash or two:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        flag_print(out, &flags[i].flag);
    print_key_flags(out, OWNER_KEY_FLAGS);
    print_login_flags(out);
}

static const struct shell_flag *find_flag(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flag_matches(&flags[i].flag, word))
            return &flags[i];
    return NULL;
}

static ss_status refuse_flag(const char *word, struct ss_error *error)
{
    const struct replacement *replacement = replacement_for_flag(word);

    if (replacement)
        return ss_fail(error, SS_INVALID, "there is no -%s here: %s", replacement->name, replacement->advice);
    return ss_fail(error, SS_INVALID, "unknown option: %s", word);
}

/* Moves `*next` on to the flag's value if that is an argument of its own. */
static ss_status parse_flag(struct invocation *invocation, char ***next, struct ss_error *error)
{
    const struct shell_flag *flag = find_flag(**next);
    char *value = NULL;

    if (is_key_flag(OWNER_KEY_FLAGS, **next))
        return take_key_flag(&invocation->client.key, next, error);
    if (is_login_flag(**next))
        return take_login_flag(&invocation->client.login, next, error);
    if (!flag)
        return refuse_flag(**next, error);
    if (flag_take_value(&flag->flag, next, &value, error))
        return error->status;
    if (flag->phase == BEFORE_OPEN)
        return flag->handle(&(struct setting){ .value = value, .invocation = invocation, .error = error });
    invocation->chooses_layout |= flag->phase == LAYOUT;
    if (flag->handle == flag_mode || flag->handle == flag_mode_and_separators)
        invocation->asks_for_json = flag_matches(&flag->flag, "-json");
    invocation->actions[invocation->action_count++] = (struct action){ flag, value };
    return SS_OK;
}

ss_status parse_invocation(struct invocation *invocation, int argc, char **argv, struct ss_error *error)
{
    bool flags_ended = false;
    ss_status status = SS_OK;

    *invocation = (struct invocation){
        .client.creates = true,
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
    if (status == SS_OK && invocation->client.key.kind != SLOT_NONE && !invocation->answer &&
        !names_a_file(invocation->operands[0]))
        return ss_fail(error, SS_INVALID, "a database in memory takes no key: name a file");
    if (status == SS_OK && !invocation->answer)
        status = check_login_flags(&invocation->client.login, invocation->operands[0], error);
    if (!names_a_file(invocation->operands[0])) /* -readonly is for files */
        invocation->client.purpose = PURPOSE_WRITE;
    return status;
}

void invocation_free(struct invocation *invocation)
{
    free(invocation->actions);
    free((void *)invocation->operands);
}

static bool is_syntax_error(const char *sql)
{
    struct client *client = NULL;
    struct statement *statement = NULL;
    struct ss_error ignored;
    bool is_one = !client_open(NULL, &(struct client_options){ 0 }, &client, &ignored) &&
                  client_prepare(client, sql, strlen(sql), &statement, NULL) &&
                  (strstr(client_error(client)->message, "syntax error") ||
                   strstr(client_error(client)->message, "unrecognized token"));

    statement_close(statement);
    client_close(client);
    return is_one;
}

bool starts_with_nonsense(const struct invocation *invocation)
{
    if (invocation->answer || invocation->init_file || invocation->operand_count < 2)
        return false;
    for (size_t i = 0; i < invocation->action_count; i++)
        if (invocation->actions[i].flag->handle == flag_cmd)
            return false;

    const char *first = invocation->operands[1];

    return *first == '.' ? first[1] == '/' || first[1] == '.' : is_syntax_error(first);
}

ss_status run_action(struct shell *shell, const struct action *action)
{
    struct setting setting = { .name = without_dashes(action->flag->flag.spelling),
                               .value = action->value,
                               .shell = shell };

    return action->flag->handle(&setting);
}
