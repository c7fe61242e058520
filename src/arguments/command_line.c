#include "arguments/command_line.h"

#include <string.h>

static ss_status take_flag(const struct syntax *syntax, char ***next, struct command_line *line,
                           struct ss_error *error)
{
    const char *word = **next;
    char *value = NULL;

    if (strcmp(without_dashes(word), "help") == 0) {
        line->wants_help = true;
        return SS_OK;
    }
    if (is_key_flag(syntax->key_flags, word))
        return take_key_flag(&line->key, next, error);
    if (syntax->takes_login && is_login_flag(word))
        return take_login_flag(&line->login, next, error);
    for (size_t i = 0; i < COMMAND_FLAGS_MAX && syntax->flags[i].spelling; i++) {
        if (!flag_matches(&syntax->flags[i], word))
            continue;
        if (flag_take_value(&syntax->flags[i], next, &value, error))
            return error->status;
        if (line->use_count == FLAG_USES_MAX)
            return ss_fail(error, SS_INVALID, "there are more than %d options", FLAG_USES_MAX);
        line->values[i] = value ? value : "";
        line->uses[line->use_count++] = (struct flag_use){ i, line->values[i] };
        return SS_OK;
    }
    return ss_fail(error, SS_INVALID, "unknown option: %.*s", (int)strcspn(word, "="), word);
}

ss_status parse_command_line(const struct syntax *syntax, char **argv, struct command_line *line,
                             struct ss_error *error)
{
    bool flags_ended = false;

    *line = (struct command_line){ .operands = argv + 1 };
    for (char **next = argv + 1; *next; next++) {
        if (flags_ended || **next != '-' || strcmp(*next, "-") == 0)
            line->operands[line->operand_count++] = *next;
        else if (strcmp(*next, "--") == 0)
            flags_ended = true;
        else if (take_flag(syntax, &next, line, error))
            return error->status;
    }
    line->operands[line->operand_count] = NULL;
    if (line->wants_help)
        return SS_OK;
    if (line->operand_count < syntax->least_operands)
        return ss_fail(error, SS_INVALID, "an argument is missing");
    if (line->operand_count > syntax->most_operands)
        return ss_fail(error, SS_INVALID, "there are too many arguments");
    return check_login_flags(&line->login, line->operands[0], error);
}

void print_own_flags(FILE *out, const struct syntax *syntax)
{
    for (size_t i = 0; i < COMMAND_FLAGS_MAX && syntax->flags[i].spelling; i++)
        flag_print(out, &syntax->flags[i]);
}

void print_syntax(FILE *out, const struct syntax *syntax)
{
    fprintf(out, "Usage: sqlshield %s\n%s", syntax->synopsis, syntax->description);
    if (syntax->flags[0].spelling || syntax->key_flags != NO_KEY_FLAGS)
        fputs("\nOptions:\n", out);
    print_own_flags(out, syntax);
    print_key_flags(out, syntax->key_flags);
    if (syntax->takes_login)
        print_login_flags(out);
}
