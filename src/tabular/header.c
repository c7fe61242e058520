#include "tabular/header.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES_MAX = 4096,
    SUFFIX_BYTES = 32
};

struct name {
    char text[NAME_BYTES_MAX + SUFFIX_BYTES];
};

static ss_status check_name(struct text name, struct lines *lines)
{
    if (name.size > NAME_BYTES_MAX)
        return lines_fail(lines, lines->number, "the column name %s is longer than the limit of %d bytes",
                          excerpt_of(name).text, NAME_BYTES_MAX);
    if (memchr(name.bytes, '\0', name.size))
        return lines_fail(lines, lines->number, "the column name %s holds a NUL", excerpt_of(name).text);
    return SS_OK;
}

/* The names that a column is tried under: its own, then with _2, _3 and so on. */
static struct name candidate(struct text wanted, size_t position, size_t attempt)
{
    struct name name;
    int size = wanted.size ? snprintf(name.text, sizeof name.text, "%.*s", (int)wanted.size, wanted.bytes)
                           : snprintf(name.text, sizeof name.text, "column%zu", position + 1);

    if (attempt > 1)
        snprintf(name.text + size, SUFFIX_BYTES, "_%zu", attempt);
    return name;
}

static ss_status add_column(struct table *table, const char *name, struct text original, struct lines *lines)
{
    if (table->column_count == COLUMNS_MAX)
        return lines_fail(lines, lines->number, "the table would have more than the limit of %d columns",
                          COLUMNS_MAX);
    if (!table_add_column(table, name, original))
        return lines->status = ss_fail(lines->error, SS_NOMEM, "out of memory");
    return SS_OK;
}

static struct text name_at(const struct table *table, const struct record *header, size_t index)
{
    return table->options->has_no_header ? text_of("") : trimmed(header->cells[index].text);
}

/* A made-up name gives way to a cell that really has it. */
static bool is_in_header(const struct table *table, const struct record *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++) {
        if (is_word(name_at(table, header, i), name))
            return true;
    }
    return false;
}

static size_t repeats_before(const struct table *table, const struct record *header, size_t index)
{
    struct name name = candidate(name_at(table, header, index), index, 1);
    size_t count = 0;

    for (size_t i = 0; i < index; i++)
        count += is_word(name_at(table, header, i), name.text);
    return count;
}

ss_status place_header(struct table *table, struct sheet *sheet, const struct record *header,
                       struct lines *lines)
{
    bool is_taken[COLUMNS_MAX] = { false };

    if (header->count > COLUMNS_MAX)
        return lines_fail(lines, header->line, "there are %zu columns, and the limit is %d", header->count,
                          COLUMNS_MAX);

    size_t *positions = sheet->positions = calloc(header->count, sizeof *positions);
    if (!positions)
        return lines->status = ss_fail(lines->error, SS_NOMEM, "out of memory");
    sheet->width = header->count;
    for (size_t i = 0; i < header->count && !check_name(name_at(table, header, i), lines); i++) {
        struct text wanted = name_at(table, header, i);

        for (size_t attempt = repeats_before(table, header, i) + 1;; attempt++) {
            struct name name = candidate(wanted, i, attempt);
            const struct table_column *column = table_find_column(table, text_of(name.text));

            if ((attempt > 1 || !wanted.size) && is_in_header(table, header, name.text))
                continue;
            positions[i] = column ? (size_t)(column - table->columns) : table->column_count;
            if (!column && add_column(table, name.text, wanted, lines))
                return lines->status;
            if (!is_taken[positions[i]])
                break;
        }
        is_taken[positions[i]] = true;
    }
    return lines->status;
}

/* The key's own, or the free one that it would take. There are more slots than columns. */
static uint16_t *slot_of(struct table *table, struct text key)
{
    size_t hash = 0;

    for (size_t i = 0; i < key.size; i++)
        hash = 131 * hash + (unsigned char)key.bytes[i];
    for (;; hash++) {
        uint16_t *slot = &table->by_key[hash % KEY_SLOTS];

        if (!*slot || same_text(key, text_of(table->columns[*slot - 1].original)))
            return slot;
    }
}

/* Another file's header may have made the column. */
static size_t find_or_add_key(struct table *table, struct text key, struct lines *lines)
{
    size_t position = 0;

    while (position < table->column_count && !same_text(key, text_of(table->columns[position].original)))
        position++;
    for (size_t attempt = 1; position == table->column_count && !lines->status && !check_name(key, lines);
         attempt++) {
        struct name name = candidate(key, position, attempt);

        if (!table_find_column(table, text_of(name.text)))
            add_column(table, name.text, key, lines);
    }
    return position;
}

ss_status place_key(struct table *table, struct text key, struct lines *lines, size_t *position)
{
    uint16_t *slot = slot_of(table, key);

    *position = *slot ? *slot - 1u : find_or_add_key(table, key, lines);
    if (!lines->status)
        *slot = (uint16_t)(*position + 1);
    return lines->status;
}
