/* options.c (untrusted): the library's options for connecting. */
#include <stdlib.h>
#include <string.h>

#include "library/library.h"

sqlshield_options *sqlshield_options_new(void)
{
    return calloc(1, sizeof(sqlshield_options));
}

static void discard(char *text)
{
    if (text)
        explicit_bzero(text, strlen(text));
    free(text);
}

sqlshield_status sqlshield_options_set_text(sqlshield_options *options, sqlshield_option option,
                                            const char *text)
{
    if (!options)
        return SQLSHIELD_NO_MEMORY;
    if (option < SQLSHIELD_OPTION_USER || option >= COUNT_OF(options->texts))
        return SQLSHIELD_INVALID;

    char *copy = text ? strdup(text) : NULL;

    if (text && !copy)
        return SQLSHIELD_NO_MEMORY;
    discard(options->texts[option]);
    options->texts[option] = copy;
    return SQLSHIELD_OK;
}

sqlshield_status sqlshield_options_set_number(sqlshield_options *options, sqlshield_option option,
                                              int64_t number)
{
    if (!options)
        return SQLSHIELD_NO_MEMORY;
    if (option == SQLSHIELD_OPTION_READ_ONLY && (number == 0 || number == 1))
        options->is_read_only = number;
    else if (option == SQLSHIELD_OPTION_CONNECT_TIMEOUT && number >= 0 && number <= INT_MAX)
        options->time_limit = (int)number;
    else
        return SQLSHIELD_INVALID;
    return SQLSHIELD_OK;
}

void sqlshield_options_free(sqlshield_options *options)
{
    for (size_t i = 0; options && i < COUNT_OF(options->texts); i++)
        discard(options->texts[i]);
    free(options);
}
