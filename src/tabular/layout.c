#include "tabular/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tabular/number.h"
#include "tabular/survey.h"

#define DELIMITERS "\t,;|"

enum {
    SAMPLE_ROWS = 200,
    SAMPLE_BYTES = 4 << 20,
    FIRST_YEAR = 1900, /* a year may name a column */
    LAST_YEAR = 2100
};

/* Of a record that is not blank. The masks cover its first 64 cells. */
struct shape {
    uint64_t line;
    size_t width, filled;
    uint64_t words, figures, years; /* figures are numbers and dates, and include the years */
    bool follows_blank, is_comment, is_padded, starts_empty;
    struct excerpt start;
};

struct sample {
    char delimiter;
    struct shape shapes[SAMPLE_ROWS];
    size_t count;
    size_t width, votes; /* the commonest width above 1, and how many records have it */
    uint64_t first_vote; /* the line of the first */
};

struct excerpt delimiter_name(char delimiter)
{
    return delimiter == '\t' ? (struct excerpt){ "a tab" } : excerpt_of((struct text){ &delimiter, 1 });
}

ss_status open_lines_at(struct lines *lines, const struct input_file *file, const char *encoding,
                        uint64_t first_line, struct ss_error *error)
{
    struct text line;

    lines_open(lines, file, encoding, error);
    while (lines->number + 1 < first_line && lines_next(lines, &line))
        continue;
    return lines->status;
}

static void add_cell(struct shape *shape, struct text text, uint64_t bit)
{
    struct value number = { 0 };
    struct date date;
    bool is_figure = read_formatted_number(text, '.', &number) || read_formatted_number(text, ',', &number) ||
                     read_date(text, DAY_FIRST, &date) || read_date(text, MONTH_FIRST, &date);

    if (!shape->filled++)
        shape->start = excerpt_of(text);
    if (!is_missing_marker(text))
        *(is_figure ? &shape->figures : &shape->words) |= bit;
    if (number.type == VALUE_INTEGER && number.integer >= FIRST_YEAR && number.integer <= LAST_YEAR)
        shape->years |= bit;
}

static struct shape shape_of(const struct record *record, char delimiter)
{
    struct text raw = without_ending(record->raw);
    struct shape shape = { .line = record->line,
                           .width = record->count,
                           .is_comment = raw.bytes[0] == '#',
                           .starts_empty = raw.bytes[0] == delimiter,
                           .start = excerpt_of(raw) };
    size_t padded = 0;

    for (size_t i = 0; i < MIN(record->count, COLUMNS_MAX); i++) {
        struct text text = record->cells[i].text;

        if (trimmed(text).size)
            add_cell(&shape, trimmed(text), i < 64 ? (uint64_t)1 << i : 0);
        padded += i && text.size && text.bytes[0] == ' ';
    }
    shape.is_padded =
        padded && padded + 1 >= shape.filled && memmem(raw.bytes, raw.size, (char[]){ delimiter, ' ' }, 2);
    return shape;
}

static void count_votes(struct sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->shapes[i].width, votes = 0;

        for (size_t other = i; other < sample->count; other++)
            votes += sample->shapes[other].width == width;
        if (width > 1 && (votes > sample->votes || (votes == sample->votes && width > sample->width))) {
            sample->width = width;
            sample->votes = votes;
            sample->first_vote = sample->shapes[i].line;
        }
    }
}

struct search {
    const struct input_file *file;
    const char *encoding;
    uint64_t first_line;
    struct record record;
    struct sample best, next;
    struct ss_error *error;
};

/* A line that cannot be read only ends the sample. The reading of the rows will come to it in its turn. */
static void take_sample(struct search *search, struct dialect dialect, struct sample *sample)
{
    struct lines lines;
    struct records csv;
    bool follows_blank = false;

    *sample = (struct sample){ .delimiter = dialect.delimiter };
    open_lines_at(&lines, search->file, search->encoding, search->first_line, search->error);
    records_open(&csv, &lines, dialect, &search->record);
    for (size_t bytes = 0;
         sample->count < SAMPLE_ROWS && (bytes < SAMPLE_BYTES || !sample->count) && records_next(&csv);) {
        struct shape shape = { 0 };

        if (!is_blank_record(&search->record, dialect.delimiter))
            shape = shape_of(&search->record, dialect.delimiter);
        shape.follows_blank = follows_blank;
        if (!(follows_blank = !shape.line))
            sample->shapes[sample->count++] = shape;
        bytes += search->record.raw.size;
    }
    records_close(&csv);
    lines_close(&lines);
    count_votes(sample);
}

/* The one under which most rows agree, and then the one that reaches furthest up. Tabs are never part of a
 * value by chance, so they win a draw. Spaces are passed over here, so that they hide no quote. */
static ss_status choose_delimiter(struct search *search, char *delimiter)
{
    struct sample *best = &search->best, *next = &search->next;
    char rival = 0;

    for (const char *candidate = DELIMITERS; *candidate; candidate++) {
        take_sample(search, (struct dialect){ *candidate, true }, next);
        if (next->votes > best->votes ||
            (next->votes == best->votes && next->first_vote < best->first_vote)) {
            *best = *next;
            rival = 0;
        } else if (next->votes == best->votes && next->first_vote == best->first_vote &&
                   best->delimiter != '\t') {
            rival = *candidate;
        }
    }
    if (best->votes && rival)
        return ss_fail(search->error, SS_INVALID,
                       "%s: both %s and %s could separate its cells; choose with --delimiter",
                       search->file->name, delimiter_name(best->delimiter).text, delimiter_name(rival).text);
    if (best->votes)
        *delimiter = best->delimiter;
    return SS_OK;
}

static bool looks_like_header(const struct shape *shape)
{
    return shape->words && shape->figures == shape->years && !(shape->figures & 1);
}

/* A spreadsheet pads its title to the table's width. A header may lack only its first name, as an index's
 * does. */
static bool fills_the_width(const struct shape *shape, size_t width)
{
    return shape->width == width && (2 * shape->filled > width || (width == 2 && shape->starts_empty));
}

/* Whether the records above the one at `header` are titles, and not a header with its first rows. */
static bool stands_under_titles(const struct sample *sample, size_t header)
{
    const struct shape *shape = &sample->shapes[header];
    size_t below = sample->count - header - 1, agreeing = 0;
    uint64_t figures_below = 0;
    bool are_plain_titles = true;

    for (size_t i = 0; i < header; i++)
        are_plain_titles &= sample->shapes[i].filled <= 1 || sample->shapes[i].is_comment;
    for (size_t i = header + 1; i < sample->count; i++) {
        if (sample->shapes[i].width == sample->width) {
            figures_below |= sample->shapes[i].figures;
            agreeing++;
        }
    }
    if (!looks_like_header(shape) || 2 * agreeing < below)
        return false;
    if ((shape->words & figures_below) || (shape->follows_blank && sample->shapes[0].width != sample->width))
        return true;
    /* One column of "Smith, John" looks the same as a title above two padded ones. */
    return are_plain_titles && !(shape->is_padded && sample->width == 2 && sample->delimiter == ',') &&
           (below || header == 1);
}

static size_t find_header(const struct sample *sample)
{
    size_t header = 0;

    while (header < sample->count && !fills_the_width(&sample->shapes[header], sample->width))
        header++;
    return header && header < sample->count && stands_under_titles(sample, header) ? header : 0;
}

static uint64_t find_second_header(const struct sample *sample, const struct shape *header)
{
    const struct shape *first = header + 1, *end = sample->shapes + sample->count;
    uint64_t words = 0, figures = 0;

    for (const struct shape *later = first + 1; later < end; later++) {
        words |= later->words;
        figures |= later->figures;
    }
    return figures && !first->figures && (first->words & figures & ~words) ? first->line : 0;
}

/* Excel reads a first line "sep=;" as the delimiter. */
static ss_status read_first_line(struct search *search, char *delimiter)
{
    struct lines lines;
    struct text line = { 0 };

    if (!open_lines_at(&lines, search->file, search->encoding, search->first_line, search->error) &&
        lines_next(&lines, &line)) {
        line = without_ending(line);
        if (memchr(line.bytes, '\0', line.size) || take_prefix(&line, "\xff\xfe") ||
            take_prefix(&line, "\xfe\xff"))
            lines_fail(&lines, lines.number, "this is not %s text; if it is UTF-16, add --encoding UTF-16",
                       search->encoding ? search->encoding : "UTF-8");
        if (take_prefix(&line, "sep=") && line.size == 1 && line.bytes[0] != '"') {
            *delimiter = (char)(*delimiter ? *delimiter : line.bytes[0]);
            search->first_line++;
        }
    }
    lines_close(&lines);
    return lines.status;
}

static ss_status search_layout(struct search *search, const struct tabular_options *options,
                               char usual_delimiter, struct layout *layout)
{
    const struct sample *sample = &search->best;
    char given = options->delimiter;

    if (read_first_line(search, &given))
        return search->error->status;

    char delimiter = (char)(given ? given : usual_delimiter);
    if (!given && choose_delimiter(search, &delimiter))
        return search->error->status;
    take_sample(search, (struct dialect){ delimiter, false }, &search->next);
    take_sample(search, (struct dialect){ delimiter, true }, &search->best);
    for (size_t i = 0; i < MIN(sample->count, search->next.count); i++)
        search->best.shapes[i].is_padded = search->next.shapes[i].is_padded;

    *layout = (struct layout){ .dialect = { delimiter }, .first_line = search->first_line };
    if (!sample->count)
        return SS_OK;

    const struct shape *header =
        &sample->shapes[options->has_skip || options->has_no_header ? 0 : find_header(sample)];
    layout->dialect.delimiter =
        (char)(header->width == 1 && !given && sample->votes * 2 < sample->count ? usual_delimiter
                                                                                 : delimiter);
    layout->dialect.is_padded = header->is_padded;
    layout->first_line = header->line;
    layout->header_looks_like_data = !options->has_no_header && header->figures != header->years;
    layout->second_header_line = find_second_header(sample, header);
    if (header != sample->shapes) {
        layout->title_line = sample->shapes[0].line;
        layout->title = sample->shapes[0].start;
    }
    return SS_OK;
}

ss_status find_layout(const struct input_file *file, const struct tabular_options *options,
                      char usual_delimiter, struct layout *layout, struct ss_error *error)
{
    struct search *search = calloc(1, sizeof *search);

    if (!search)
        return ss_fail(error, SS_NOMEM, "out of memory");
    search->file = file;
    search->encoding = options->encoding;
    search->first_line = options->skip + 1;
    search->error = error;

    ss_status status = search_layout(search, options, usual_delimiter, layout);
    free(search);
    return status;
}
