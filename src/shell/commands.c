/* commands.c (untrusted): finds and runs a dot-command, and holds those that concern the shell itself. */
#include "shell/commands.h"

#include <stdlib.h>
#include <string.h>

#include "host/about.h"
#include "shell/replacements.h"

static bool takes(const struct dot_command *command, size_t argument_count)
{
    return argument_count >= command->least_arguments && argument_count <= command->most_arguments;
}

/* The first from `command` on whose name starts with `word`, or NULL. */
static const struct dot_command *next_match(const struct dot_command *command, const char *word)
{
    while (command->name && !starts_with(command->name, word))
        command++;
    return command->name ? command : NULL;
}

const struct dot_command *find_dot_command(const char *word, size_t argument_count)
{
    const struct dot_command *first = next_match(dot_commands, word), *abbreviated = NULL;

    if (!first || strcmp(first->name, word) == 0 || !next_match(first + 1, word))
        return first;
    for (const struct dot_command *command = first; command; command = next_match(command + 1, word))
        if (command->abbreviation && starts_with(word, command->abbreviation) &&
            !(abbreviated && takes(abbreviated, argument_count)))
            abbreviated = command;
    return abbreviated;
}

static ss_status report_unknown(const char *word)
{
    const struct dot_command *first = next_match(dot_commands, word);
    const struct replacement *replacement = replacement_for_command(word);

    if (first)
        return report_failure(SS_INVALID, "\".%s\" could be .%s or .%s: type more of it", word, first->name,
                              next_match(first + 1, word)->name);
    if (replacement)
        return report_failure(SS_INVALID, "sqlshield has no .%s: %s", replacement->name, replacement->advice);
    return report_failure(SS_INVALID,
                          "unknown command or invalid arguments:  \"%s\". Enter \".help\" for help", word);
}

static const char *details_of(const struct dot_command *command)
{
    return command->details ? command->details : "";
}

ss_status report_usage(const char *name)
{
    const struct dot_command *command = find_dot_command(name, 0);

    if (command) {
        report("Usage: .%s %s", command->name, command->synopsis);
        fputs(details_of(command), stderr);
    }
    return SS_INVALID;
}

static void print_summary(FILE *out, const struct dot_command *command)
{
    fprintf(out, ".%s %-*s %s\n", command->name, 33 - (int)strlen(command->name), command->synopsis,
            command->summary);
}

ss_status command_help(struct shell *shell, char **arguments)
{
    const char *word = arguments[0] ? arguments[0] + (arguments[0][0] == '.') : "";
    bool everything = is_option(word, "all") || is_option(word, "a");
    const char *prefix = everything ? "" : word;
    const struct dot_command *command = next_match(dot_commands, prefix);

    if (!command)
        return report_unknown(word);
    for (; command; command = next_match(command + 1, prefix)) {
        print_summary(shell->output.file, command);
        output_literal(&shell->output, word[0] ? details_of(command) : "");
    }
    return SS_OK;
}

ss_status command_print(struct shell *shell, char **arguments)
{
    for (size_t i = 0; arguments[i]; i++) {
        output_literal(&shell->output, i ? " " : "");
        output_literal(&shell->output, arguments[i]);
    }
    output_literal(&shell->output, "\n");
    return SS_OK;
}

ss_status command_version(struct shell *shell, char **arguments)
{
    (void)arguments;
    print_version(shell->output.file);
    return SS_OK;
}

ss_status command_quit(struct shell *shell, char **arguments)
{
    (void)arguments;
    shell->leaving_input = true;
    return SS_OK;
}

/* What follows was not meant to run, even if the code is mistyped. */
ss_status command_exit(struct shell *shell, char **arguments)
{
    size_t code = 0;

    if (arguments[0] && (!parse_count(without_punctuation(arguments[0]), &code) || code > UINT8_MAX))
        return shell_abandon(shell, report_usage("exit"));
    shell->leaving_input = true;
    if (code) {
        shell->exit_status = (int)code;
        shell->stopped = true;
    }
    return SS_OK;
}

static ss_status dispatch(struct shell *shell, char **words, size_t argument_count)
{
    const struct dot_command *command = find_dot_command(words[0], argument_count);

    if (!command)
        return report_unknown(words[0]);
    return takes(command, argument_count) ? command->run(shell, words + 1) : report_usage(command->name);
}

ss_status run_command(struct shell *shell, char *line)
{
    size_t count = 0;
    char **words = split_words(line + 1, &count);

    if (!words)
        return report_no_memory();

    ss_status status = count ? redirection_after_command(shell, dispatch(shell, words, count - 1)) : SS_OK;

    free((void *)words);
    return status;
}
