#include "arguments/flags.h"

#include <string.h>

enum {
    FLAG_COLUMN_WIDTH = 29
};

const char *without_dashes(const char *word)
{
    return word + (word[1] == '-' ? 2 : 1);
}

bool flag_matches(const struct flag *flag, const char *word)
{
    const char *name = without_dashes(word), *known = without_dashes(flag->spelling);
    size_t size = strcspn(name, "=");

    return strlen(known) == size && strncmp(known, name, size) == 0;
}

ss_status flag_take_value(const struct flag *flag, char ***next, char **value, struct ss_error *error)
{
    const char *word = **next;
    char *equals = strchr(word, '=');

    *value = NULL;
    if (!flag->value_name[0])
        return equals ? ss_fail(error, SS_INVALID, "%s takes no value", flag->spelling) : SS_OK;
    *value = equals ? equals + 1 : *++*next;
    return *value ? SS_OK : ss_fail(error, SS_INVALID, "%s needs a value: %s", word, flag->value_name);
}

void flag_print(FILE *out, const struct flag *flag)
{
    fprintf(out, "  %s %-*s %s\n", flag->spelling, FLAG_COLUMN_WIDTH - (int)strlen(flag->spelling),
            flag->value_name, flag->summary);
}
