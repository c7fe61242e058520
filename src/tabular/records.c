#include "tabular/records.h"

#include <string.h>
#include <sys/param.h>

#define STRAY_QUOTE                                                                                          \
    "a quoted cell is not closed where it ends; close it, and double each quote inside it (or see "          \
    "--no-quotes)"
#define UNCLOSED_QUOTE "a quote opens here and is never closed (see --no-quotes)"

enum { /* bound the time that rereading can take */
    REREADINGS_MAX = 8,
    REREAD_ALLOWANCE = 2 << 20
};

void records_open(struct records *records, struct lines *lines, struct dialect dialect, struct record *record)
{
    *records =
        (struct records){ .lines = lines, .record = record, .dialect = dialect, .line = lines->number };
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

static bool next_line(struct records *records, struct text *line)
{
    records->line++;
    if (records->unread_start == records->unread.size)
        return lines_next(records->lines, line);
    *line = text_after(contents_of(&records->unread), records->unread_start);
    line->size = first_line_size(*line);
    records->unread_start += line->size;
    return true;
}

static bool join_next_line(struct records *records)
{
    struct record *record = records->record;
    struct text line;

    if (!records->joined.size)
        write_bytes(&records->joined, record->raw.bytes, record->raw.size);

    bool has_line = next_line(records, &line);
    if (has_line && records->joined.size + line.size > RECORD_BYTES_MAX)
        lines_fail(records->lines, record->line,
                   "the row is longer than the limit of " RECORD_LIMIT "; perhaps a quote is not closed");
    else if (has_line)
        write_bytes(&records->joined, line.bytes, line.size);
    record->raw = contents_of(&records->joined);
    return has_line && !records->lines->status && !records->joined.failed;
}

/* A quote that was never closed has taken good rows with it. Only its own line is at fault. */
static void give_back_later_lines(struct records *records)
{
    struct record *record = records->record;
    size_t first = first_line_size(record->raw);
    struct writer unread = { 0 };

    write_bytes(&unread, record->raw.bytes + first, record->raw.size - first);
    if (records->unread.size)
        write_bytes(&unread, records->unread.bytes + records->unread_start,
                    records->unread.size - records->unread_start);
    writer_free(&records->unread);
    records->unread = unread;
    records->unread_start = 0;
    records->line = record->line;
    record->raw.size = first;
    if ((records->bytes_given_back += unread.size) / REREADINGS_MAX >
        records->lines->stream.offset + REREAD_ALLOWANCE)
        lines_fail(records->lines, record->line,
                   "so many quotes are not closed that rows cannot be told apart; see --no-quotes");
}

static size_t find_byte(struct text text, size_t from, char byte)
{
    const char *found = memchr(text.bytes + from, byte, text.size - from);

    return found ? (size_t)(found - text.bytes) : text.size;
}

static size_t skip_spaces(struct text text, size_t at, char delimiter)
{
    while (at < text.size && (text.bytes[at] == ' ' || text.bytes[at] == '\t') && text.bytes[at] != delimiter)
        at++;
    return at;
}

/* The span starts just inside the opening quote. False if there is no closing one. */
static bool find_closing_quote(struct records *records, struct cell_span *span)
{
    const struct text *raw = &records->record->raw;

    for (size_t at = span->start;;) {
        if ((at = find_byte(*raw, at, '"')) == raw->size) {
            if (!join_next_line(records))
                return false;
        } else if (at + 1 < raw->size && raw->bytes[at + 1] == '"') {
            span->has_quotes = true;
            at += 2;
        } else {
            span->size = at - span->start;
            return true;
        }
    }
}

/* Returns the fault, if there is one. */
static const char *find_spans(struct records *records)
{
    struct record *record = records->record;
    struct dialect dialect = records->dialect;
    struct text text = without_ending(record->raw);
    struct cell_span past_limit;

    for (size_t at = 0; at <= text.size; at++) {
        struct cell_span *span = record->count < COLUMNS_MAX ? &records->spans[record->count] : &past_limit;

        record->count++;
        if (dialect.is_padded) {
            records->padded_cells += at && skip_spaces(text, at, dialect.delimiter) > at;
            at = skip_spaces(text, at, dialect.delimiter);
        }
        if (at == text.size || text.bytes[at] != '"' || dialect.has_no_quotes) {
            size_t end = find_byte(text, at, dialect.delimiter);

            *span = (struct cell_span){ .start = at, .size = end - at };
            records->has_bare_cell = true;
            at = end;
            continue;
        }
        *span = (struct cell_span){ .start = at + 1, .is_quoted = true };
        if (!find_closing_quote(records, span))
            return UNCLOSED_QUOTE;
        text = without_ending(record->raw);
        at = skip_spaces(text, span->start + span->size + 1, dialect.delimiter);
        if (at < text.size && text.bytes[at] != dialect.delimiter)
            return STRAY_QUOTE;
    }
    return NULL;
}

/* The room for the whole record is taken at once, so that earlier cells stay where they are. */
static struct text unescape(struct records *records, struct text text)
{
    struct writer *unescaped = &records->unescaped;
    const char *start = (const char *)writer_reserve(unescaped, records->record->raw.size - unescaped->size);
    size_t size_before = unescaped->size;

    for (size_t at = 0, end = 0; at < text.size; at = end + 1) {
        end = MIN(find_byte(text, at, '"') + 1, text.size);
        write_bytes(unescaped, text.bytes + at, end - at);
    }
    return (struct text){ start, unescaped->size - size_before };
}

static void make_cells(struct records *records)
{
    struct record *record = records->record;

    for (size_t i = 0; i < record->count && i < COLUMNS_MAX; i++) {
        const struct cell_span *span = &records->spans[i];
        struct text text = { record->raw.bytes + span->start, span->size };

        if (span->has_quotes)
            text = unescape(records, text);
        else if (records->dialect.is_padded && !span->is_quoted)
            text = trimmed(text);
        record->cells[i] = (struct cell){ text.size || span->is_quoted ? CELL_PLAIN : CELL_NULL, text };
    }
}

bool records_next(struct records *records)
{
    struct record *record = records->record;

    if (records->lines->status || !next_line(records, &record->raw))
        return false;
    record->line = records->line;
    record->count = records->padded_cells = records->joined.size = records->unescaped.size = 0;
    records->has_bare_cell = false;
    if ((record->fault = find_spans(records)))
        record->count = 0;
    if (record->fault && records->joined.size && !records->lines->status)
        give_back_later_lines(records);
    records->spanning_count += !record->fault && records->joined.size;
    make_cells(records);
    if (records->joined.failed || records->unescaped.failed || records->unread.failed)
        lines_fail(records->lines, record->line, "there is not enough memory for the row");
    return !records->lines->status;
}

void records_close(struct records *records)
{
    writer_free(&records->joined);
    writer_free(&records->unescaped);
    writer_free(&records->unread);
}

bool is_blank_record(const struct record *record, char delimiter)
{
    const char blanks[] = { ' ', '\t', '\r', '\n', delimiter, '\0' };

    return (record->raw.bytes[0] <= ' ' || record->raw.bytes[0] == delimiter) &&
           consists_of(record->raw, blanks);
}
