#include "tabular/records.h"

#include <string.h>

#define STRAY_QUOTE "a quoted cell is not closed where it ends; close it, and double each quote inside it"
#define UNCLOSED_QUOTE "a quote opens here and is never closed"

enum {
    OPTIONS = CSV_STRICT | CSV_EMPTY_IS_NULL,
    LEAST_GROWTH = 4096
};

static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

void records_open(struct records *csv, struct lines *lines, struct dialect dialect, struct record *record)
{
    *csv = (struct records){ .lines = lines, .record = record, .dialect = dialect, .line = lines->number };
    csv_init(&csv->parser, OPTIONS);
    csv_set_delim(&csv->parser, (unsigned char)dialect.delimiter);
    if (!dialect.is_padded)
        csv_set_space_func(&csv->parser, is_never_space);
}

static void keep_cell(struct record *record, enum cell_kind kind, struct text text)
{
    if (record->count < COLUMNS_MAX)
        record->cells[record->count] = (struct cell){ kind, text };
    record->count++;
}

static void on_cell(void *bytes, size_t size, void *context)
{
    struct records *csv = context;

    keep_cell(csv->record, bytes ? CELL_PLAIN : CELL_NULL, (struct text){ NULL, size });
    write_bytes(&csv->cells, bytes ? bytes : "", size);
}

/* The buffer has stopped moving. */
static void point_at_cells(struct records *csv)
{
    struct record *record = csv->record;

    for (size_t i = 0, at = 0; i < record->count && i < COLUMNS_MAX; at += record->cells[i++].text.size)
        record->cells[i].text.bytes = (const char *)csv->cells.bytes + at;
}

/* libcsv's strict mode stops at each byte that it doubts. Returns how many bytes to go on after, or 0. */
static size_t pass_doubtful_byte(struct records *csv, struct text rest)
{
    size_t spaces = 0;

    if (!csv->parser.quoted) {
        csv_set_opts(&csv->parser, OPTIONS & ~CSV_STRICT);
        size_t taken = csv_parse(&csv->parser, rest.bytes, 1, on_cell, NULL, csv);
        csv_set_opts(&csv->parser, OPTIONS);
        return taken;
    }
    rest = without_ending(rest);
    while (spaces < rest.size && rest.bytes[spaces] == ' ')
        spaces++;
    return spaces == rest.size || rest.bytes[spaces] == csv->dialect.delimiter ? spaces : 0;
}

static bool feed(struct records *csv, struct text text)
{
    /* libcsv grows a cell by a fixed step, which would take quadratic time on a large one. */
    csv_set_blk_size(&csv->parser, csv_get_buffer_size(&csv->parser) + LEAST_GROWTH);
    for (size_t passed = 0;; text = text_after(text, passed)) {
        text = text_after(text, csv_parse(&csv->parser, text.bytes, text.size, on_cell, NULL, csv));
        if (!text.size)
            return true;
        csv->cells.failed |= csv_error(&csv->parser) != CSV_EPARSE;
        if (csv->cells.failed || !(passed = pass_doubtful_byte(csv, text)))
            return false;
    }
}

static size_t first_line_size(struct text text)
{
    size_t size = 0;

    while (size < text.size && text.bytes[size] != '\n' && text.bytes[size] != '\r')
        size++;
    size += size < text.size && text.bytes[size] == '\r';
    return size + (size < text.size && text.bytes[size] == '\n');
}

static struct text contents_of(const struct writer *writer)
{
    return (struct text){ (const char *)writer->bytes, writer->size };
}

static bool next_line(struct records *csv, struct text *line)
{
    csv->line++;
    if (csv->unread_start == csv->unread.size)
        return lines_next(csv->lines, line);
    *line = text_after(contents_of(&csv->unread), csv->unread_start);
    line->size = first_line_size(*line);
    csv->unread_start += line->size;
    return true;
}

/* A quote that was never closed has taken good rows with it. Only its own line is at fault. */
static void give_back_later_lines(struct records *csv)
{
    struct record *record = csv->record;
    size_t first = first_line_size(record->raw);
    struct writer unread = { 0 };

    write_bytes(&unread, record->raw.bytes + first, record->raw.size - first);
    if (csv->unread.size)
        write_bytes(&unread, csv->unread.bytes + csv->unread_start, csv->unread.size - csv->unread_start);
    writer_free(&csv->unread);
    csv->unread = unread;
    csv->unread_start = 0;
    csv->line = record->line;
    record->raw.size = first;
}

static bool feed_line(struct records *csv, struct text line)
{
    return feed(csv, line) && (without_ending(line).size < line.size || feed(csv, text_of("\n")));
}

static const char *parse_later_lines(struct records *csv)
{
    struct record *record = csv->record;
    const char *fault = NULL;
    struct text line;

    writer_rewind(&csv->raw, 0);
    write_bytes(&csv->raw, record->raw.bytes, record->raw.size);
    while (!fault && csv->parser.quoted && !csv->raw.failed) {
        if (!next_line(csv, &line)) {
            fault = UNCLOSED_QUOTE;
        } else if (csv->raw.size + line.size > RECORD_BYTES_MAX) {
            lines_fail(csv->lines, record->line,
                       "the row is longer than the limit of " RECORD_LIMIT "; is a quote not closed?");
            return UNCLOSED_QUOTE;
        } else {
            write_bytes(&csv->raw, line.bytes, line.size);
            fault = feed_line(csv, line) ? NULL : STRAY_QUOTE;
        }
    }
    record->raw = contents_of(&csv->raw);
    if (fault && !csv->raw.failed)
        give_back_later_lines(csv);
    return fault;
}

bool records_next(struct records *csv)
{
    struct record *record = csv->record;

    if (csv->lines->status || !next_line(csv, &record->raw))
        return false;
    record->line = csv->line;
    record->count = 0;
    writer_rewind(&csv->cells, 0);
    record->fault = !feed_line(csv, record->raw) ? STRAY_QUOTE
                    : csv->parser.quoted         ? parse_later_lines(csv)
                                                 : NULL;
    if (record->fault) {
        csv_fini(&csv->parser, NULL, NULL, NULL);
        record->count = 0;
    }
    if (csv->cells.failed || csv->raw.failed || csv->unread.failed)
        lines_fail(csv->lines, record->line, "there is not enough memory for the row");
    if (csv->lines->status)
        return false;
    point_at_cells(csv);
    return true;
}

void records_close(struct records *csv)
{
    csv_free(&csv->parser);
    writer_free(&csv->cells);
    writer_free(&csv->raw);
    writer_free(&csv->unread);
}

bool is_blank_record(const struct record *record, char delimiter)
{
    return consists_of(record->raw, (const char[]){ ' ', '\t', '\r', '\n', delimiter, '\0' });
}

/* libcsv does not say which cells were quoted, but the record's size does. */
bool quotes_every_cell(const struct record *record)
{
    size_t size = 0;

    for (size_t i = 0; i < record->count && i < COLUMNS_MAX; i++) {
        struct text text = record->cells[i].text;

        size += text.size + strlen("\"\",");
        for (size_t at = 0; at < text.size; at++)
            size += text.bytes[at] == '"';
    }
    return without_ending(record->raw).size + 1 >= size;
}
