#include "tabular/sample.h"

#include <string.h>
#include <sys/param.h>

#include "tabular/number.h"
#include "tabular/survey.h"

enum {
    SAMPLE_BYTES = 4 << 20,
    MASK_BITS = 64,
    TITLES_MAX = 40,
    PADDED_TITLES_MAX = 8,
    FIRST_YEAR = 1900, /* a year may name a column */
    LAST_YEAR = 2100
};

static void add_cell(struct shape *shape, struct text text, uint64_t bit)
{
    struct value number = { 0 };
    struct date date;
    bool is_figure = read_formatted_number(text, '.', &number) || read_formatted_number(text, ',', &number) ||
                     read_date(text, DAY_FIRST, &date) || read_date(text, MONTH_FIRST, &date);

    if (!shape->filled++)
        shape->start = excerpt_of(text);
    shape->used |= bit;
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
                           .ends_empty = raw.bytes[raw.size - 1] == delimiter,
                           .start = excerpt_of(raw) };

    for (size_t i = 0; i < MIN(record->count, COLUMNS_MAX); i++) {
        if (trimmed(record->cells[i].text).size)
            add_cell(&shape, trimmed(record->cells[i].text), i < MASK_BITS ? (uint64_t)1 << i : 0);
    }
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
            sample->dissent = sample->count - i - votes;
            sample->first_vote = sample->shapes[i].line;
        }
    }
}

void take_sample(struct sample *sample, struct lines *lines, struct dialect dialect, struct records *records,
                 struct record *record)
{
    bool follows_blank = false;

    *sample = (struct sample){ .delimiter = dialect.delimiter };
    records_open(records, lines, dialect, record);
    for (size_t bytes = 0;
         sample->count < SAMPLE_ROWS && (bytes < SAMPLE_BYTES || !sample->count) && records_next(records);
         bytes += record->raw.size) {
        struct shape shape = { 0 };

        if (!is_blank_record(record, dialect.delimiter))
            shape = shape_of(record, dialect.delimiter);
        shape.follows_blank = follows_blank;
        shape.is_padded =
            records->padded_cells && records->padded_cells + 1 + shape.ends_empty >= shape.width;
        if (!(follows_blank = !shape.line))
            sample->shapes[sample->count++] = shape;
    }
    records_close(records);
    count_votes(sample);
}

/* What the rows of the commonest width have in common, from one of them on. */
struct body {
    size_t rows, agreeing;
    uint64_t used, figures, years; /* the columns in which most rows, or most values, are so */
};

static struct body body_from(const struct sample *sample, size_t first)
{
    struct body body = { .rows = sample->count - MIN(first, sample->count) };

    for (uint64_t bit = 1; bit; bit <<= 1) {
        size_t used = 0, words = 0, figures = 0, years = 0;

        body.agreeing = 0;
        for (const struct shape *shape = sample->shapes + first; shape < sample->shapes + sample->count;
             shape++) {
            if (shape->width != sample->width)
                continue;
            body.agreeing++;
            used += !!(shape->used & bit);
            words += !!(shape->words & bit);
            figures += !!(shape->figures & bit);
            years += !!(shape->years & bit);
        }
        body.used |= 2 * used > body.agreeing ? bit : 0;
        body.figures |= figures > words ? bit : 0;
        body.years |= 2 * years > figures ? bit : 0;
    }
    return body;
}

/* An index's column may lack its name. */
static bool stands_over_figures(const struct shape *shape, const struct body *body)
{
    uint64_t names = shape->words | (shape->years & ~body->years), unnamed = body->figures & ~names;

    return (body->figures & names) && shape->figures == shape->years &&
           unnamed == (unnamed & 1 & ~shape->used);
}

bool rows_end_with_delimiter(const struct sample *sample, size_t header)
{
    bool do_all = header + 1 < sample->count && sample->shapes[header].width > 1;

    for (size_t i = header + 1; i < sample->count; i++)
        do_all &= sample->shapes[i].width == sample->shapes[header].width + 1 && sample->shapes[i].ends_empty;
    return do_all;
}

/* A spreadsheet pads its title to the table's width, but leaves most of the columns that are in use without a
 * name. */
static bool could_be_title(const struct sample *sample, size_t index)
{
    const struct shape *shape = &sample->shapes[index];

    if (shape->width != sample->width)
        return !rows_end_with_delimiter(sample, index);

    struct body body = body_from(sample, index + 1);
    return 2 * shape->filled <= (size_t)__builtin_popcountll(body.used) &&
           !(shape->used == 2 && sample->width == 2);
}

/* Without figures to go by, a title must stand apart, or be a lone cell above a header of words: the first
 * cell, unless the header is all that follows. */
static bool is_under_plain_titles(const struct sample *sample, size_t index, const struct body *body)
{
    const struct shape *shape = &sample->shapes[index];
    bool are_lone = true, are_narrow = true;

    for (const struct shape *title = sample->shapes; title < shape; title++) {
        are_lone &= title->is_comment || title->used <= 1 || (title->filled == 1 && !body->rows);
        are_narrow &= title->width != sample->width;
    }
    if (!shape->words || shape->figures != shape->years || (shape->figures & 1) ||
        (body->figures & ~shape->figures))
        return false;
    if (shape->follows_blank)
        return are_lone || are_narrow;
    return are_lone && (are_narrow || sample->width > 2) && (body->rows || index == 1);
}

/* One column of "Smith, John" or of "Drama|Comedy" has the shape of a title above two. */
static bool could_be_one_column(const struct sample *sample, size_t index, char usual_delimiter)
{
    const struct shape *first = sample->shapes, *shape = first + index;
    bool is_usual = sample->delimiter == usual_delimiter || sample->delimiter == '\t';

    return first->width == 1 && !first->is_comment && !shape->follows_blank &&
           (shape->is_padded || (!is_usual && !strchr(first->start.text, ' ')));
}

/* Under a title may come details, such as "Exported:,2024-03-25,", that fill too much of a narrow table to
 * pass for titles. A blank row and a fuller header over figures show where they end. 0 if nothing does. */
static size_t find_header_under_details(const struct sample *sample)
{
    size_t fullest = 0;

    for (size_t i = 1; i < MIN(sample->count, PADDED_TITLES_MAX + 1); i++) {
        const struct shape *shape = &sample->shapes[i];
        struct body body = body_from(sample, i + 1);

        fullest = MAX(fullest, shape[-1].filled);
        if (shape->follows_blank && shape->width == sample->width && shape->filled > fullest &&
            stands_over_figures(shape, &body))
            return i;
    }
    return 0;
}

struct header_guess guess_header(const struct sample *sample, char usual_delimiter)
{
    size_t index = 0, comments = 0;

    while (comments + 1 < sample->count && sample->shapes[comments].is_comment)
        comments++;
    if (comments) {
        struct body body = body_from(sample, comments + 1);

        index = stands_over_figures(&sample->shapes[comments], &body) ? comments : 0;
    }
    while (index < sample->count && index < comments + TITLES_MAX && could_be_title(sample, index))
        index++;
    if (index == sample->count || could_be_title(sample, index) ||
        (index > comments + PADDED_TITLES_MAX && sample->shapes[0].width == sample->width))
        return (struct header_guess){ 0 };

    struct body body = body_from(sample, index + 1);
    if (2 * body.agreeing < body.rows)
        return (struct header_guess){ 0 };
    if (stands_over_figures(&sample->shapes[index], &body))
        return (struct header_guess){ index, .is_over_figures = true };
    if (index && is_under_plain_titles(sample, index, &body))
        return (struct header_guess){ index,
                                      .is_doubtful = could_be_one_column(sample, index, usual_delimiter) };
    index = index ? find_header_under_details(sample) : 0;
    return (struct header_guess){ index, .is_over_figures = index > 0 };
}

uint64_t find_rival_header(const struct sample *sample, size_t header)
{
    uint64_t line = 0, unnamed = body_from(sample, header + 1).used & ~sample->shapes[header].used;

    if (sample->shapes[header].width != sample->width || !(header ? unnamed : could_be_title(sample, 0)))
        return 0;
    for (size_t i = header + 1; i < MIN(sample->count, header + PADDED_TITLES_MAX); i++) {
        const struct shape *shape = &sample->shapes[i];
        struct body body = body_from(sample, i + 1);

        if (!shape->words || shape->figures != shape->years || (body.used & ~shape->used))
            continue;
        if (shape->follows_blank || stands_over_figures(shape, &body))
            return shape->line;
        line = line ? line : shape->line;
    }
    return line;
}

uint64_t find_second_header(const struct sample *sample, size_t header)
{
    uint64_t line = 0;

    for (size_t i = header + 1; i < MIN(sample->count, header + PADDED_TITLES_MAX); i++) {
        const struct shape *shape = &sample->shapes[i];
        struct body body = body_from(sample, i + 1);

        if (shape->figures != shape->years)
            break;
        if (stands_over_figures(shape, &body) || (i == header + 1 && (shape->words & body.figures)))
            line = shape->line;
    }
    return line;
}
