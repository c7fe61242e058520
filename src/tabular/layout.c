#include "tabular/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tabular/sample.h"

#define DELIMITERS ",\t;|"

struct search {
    const struct input_file *file;
    const struct tabular_options *options;
    char usual_delimiter;
    uint64_t first_line;
    struct records records;
    struct record record;
    struct sample best, next;
    struct ss_error *error;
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

/* Spaces are passed over here, so that they hide no quote. */
static void sample_with(struct search *search, char delimiter, struct sample *sample)
{
    struct dialect dialect = { .delimiter = delimiter,
                               .is_padded = true,
                               .has_no_quotes = search->options->has_no_quotes };
    struct lines lines;

    open_lines_at(&lines, search->file, search->options->encoding, search->first_line, search->error);
    take_sample(sample, &lines, dialect, &search->records, &search->record);
    lines_close(&lines);
}

/* Above 0 if `next` is the better: more rows agree with it, or as many and it reaches further up. But commas
 * are in titles and numbers by chance, and tabs never. */
static long compare(const struct search *search)
{
    const struct sample *best = &search->best, *next = &search->next;
    long lead = (long)(2 * next->votes - next->dissent) - (long)(2 * best->votes - best->dissent);

    if (!next->votes || !best->votes)
        return next->votes ? 1 : -1;
    if (best->delimiter == ',' && !next->dissent &&
        guess_header(next, search->usual_delimiter).is_over_figures)
        return 1;
    if (lead || next->first_vote != best->first_vote)
        return lead ? lead : (long)best->first_vote - (long)next->first_vote;
    return (next->delimiter == '\t') - (best->delimiter == '\t');
}

static ss_status choose_delimiter(struct search *search)
{
    char rival = 0;

    for (const char *candidate = DELIMITERS; *candidate; candidate++) {
        sample_with(search, *candidate, &search->next);

        long lead = compare(search);
        if (lead > 0)
            search->best = search->next;
        if (lead >= 0)
            rival = (char)(lead ? 0 : *candidate);
    }
    if (rival)
        return ss_fail(
            search->error, SS_INVALID, "%s: both %s and %s could separate its cells; choose with --delimiter",
            search->file->name, delimiter_name(search->best.delimiter).text, delimiter_name(rival).text);
    if (!search->best.votes)
        sample_with(search, search->usual_delimiter, &search->best);
    return SS_OK;
}

/* Excel reads a first line "sep=;" as the delimiter. */
static ss_status read_first_line(struct search *search, char *delimiter)
{
    const char *encoding = search->options->encoding;
    struct lines lines;
    struct text line = { 0 };

    if (!open_lines_at(&lines, search->file, encoding, search->first_line, search->error) &&
        lines_next(&lines, &line)) {
        line = without_ending(line);
        if (memchr(line.bytes, '\0', line.size) || take_prefix(&line, "\xff\xfe") ||
            take_prefix(&line, "\xfe\xff"))
            lines_fail(&lines, lines.number, "this is not %s text; if it is UTF-16, add --encoding UTF-16",
                       encoding ? encoding : "UTF-8");
        if (take_prefix(&line, "sep=") && line.size == 1 && line.bytes[0] != '"') {
            *delimiter = (char)(*delimiter ? *delimiter : line.bytes[0]);
            search->first_line++;
        }
    }
    lines_close(&lines);
    return lines.status;
}

static void describe_header(const struct sample *sample, size_t index, bool has_header, struct layout *layout)
{
    const struct shape *header = &sample->shapes[index];

    layout->dialect.is_padded = header->is_padded;
    layout->first_line = header->line;
    layout->title_count = index;
    layout->title = sample->shapes[0].start;
    layout->rows_end_with_delimiter = has_header && rows_end_with_delimiter(sample, index);
    layout->header_looks_like_data = has_header && header->figures != header->years;
    layout->second_header_line = find_second_header(sample, index);
}

static ss_status search_layout(struct search *search, struct layout *layout)
{
    const struct tabular_options *options = search->options;
    const struct sample *sample = &search->best;
    struct header_guess guess = { 0 };
    char given = options->delimiter;

    if (read_first_line(search, &given) || (!given && choose_delimiter(search)))
        return search->error->status;
    if (given)
        sample_with(search, given, &search->best);
    *layout = (struct layout){ .dialect = { .delimiter = sample->delimiter,
                                            .has_no_quotes = options->has_no_quotes },
                               .first_line = search->first_line };
    if (!sample->count)
        return SS_OK;
    if (!options->has_skip && !options->has_no_header)
        guess = guess_header(sample, search->usual_delimiter);
    if (guess.is_doubtful && !given)
        return ss_fail(search->error, SS_INVALID,
                       "%s, line %" PRIu64
                       ": %s could be a title, or the header of a single column whose values hold %s; "
                       "for a title add --skip %" PRIu64 ", and for one column --delimiter tab",
                       search->file->name, sample->shapes[0].line, sample->shapes[0].start.text,
                       delimiter_name(sample->delimiter).text, sample->shapes[guess.index].line - 1);
    if (!given && sample->shapes[guess.index].width == 1 &&
        (sample->dissent || 2 * sample->votes < sample->count))
        layout->dialect.delimiter = search->usual_delimiter;
    describe_header(sample, guess.index, !options->has_no_header, layout);
    if (!guess.is_over_figures && !options->has_skip && !options->has_no_header)
        layout->rival_header_line = find_rival_header(sample, guess.index);
    return SS_OK;
}

ss_status find_layout(const struct input_file *file, const struct tabular_options *options,
                      char usual_delimiter, struct layout *layout, struct ss_error *error)
{
    struct search *search = calloc(1, sizeof *search);

    if (!search)
        return ss_fail(error, SS_NOMEM, "out of memory");
    search->file = file;
    search->options = options;
    search->usual_delimiter = usual_delimiter;
    search->first_line = options->skip + 1;
    search->error = error;

    ss_status status = search_layout(search, layout);
    free(search);
    return status;
}
