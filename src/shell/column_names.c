/* column_names.c (untrusted): names are compared in pairs, which SQLite's limit on columns keeps cheap. */
#include "shell/column_names.h"

#include <sqlite3.h>
#include <string.h>

const char *wanted_name(const struct text_list *header, size_t index)
{
    const char *name = text_list_at(header, index).bytes;

    return name[0] ? name : "?";
}

static bool is_repeated(const struct text_list *list, size_t count, size_t index)
{
    for (size_t i = 0; i < count; i++)
        if (i != index && sqlite3_stricmp(wanted_name(list, i), wanted_name(list, index)) == 0)
            return true;
    return false;
}

static void add_name(struct text_list *names, const char *name, bool numbered, size_t zeroes)
{
    char position[24];

    write_bytes(&names->bytes, name, strlen(name));
    if (numbered) {
        write_u8(&names->bytes, '_');
        for (size_t i = 0; i < zeroes; i++)
            write_u8(&names->bytes, '0');
        snprintf(position, sizeof position, "%zu", names->count + 1);
        write_bytes(&names->bytes, position, strlen(position));
    }
    text_list_finish_entry(names);
}

bool make_unique_names(const struct text_list *header, size_t count, struct text_list *names)
{
    for (size_t zeroes = 0;; zeroes++) {
        size_t unique = 0;

        text_list_clear(names);
        for (size_t i = 0; i < count; i++)
            add_name(names, wanted_name(header, i), is_repeated(header, count, i), zeroes);
        if (text_list_failed(names))
            return false;
        while (unique < count && !is_repeated(names, count, unique))
            unique++;
        if (unique == count)
            return true;
    }
}
