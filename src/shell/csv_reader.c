/* csv_reader.c (untrusted): each read_ function consumes a field and returns what ended it: a separator or
 * EOF. */
#include "shell/csv_reader.h"

#include "console/interrupt.h"
#include "host/byte_order_mark.h"
#include "shell/state.h"

static int next_byte(struct csv_reader *reader)
{
    int byte = getc_unlocked(reader->source.file);

    reader->lines_ended += byte == (unsigned char)reader->row_separator;
    return byte;
}

static void keep(struct csv_reader *reader, int byte)
{
    struct writer *field = &reader->fields.bytes;

    if (field->size < field->capacity) /* spares a call for nearly every byte of the file */
        field->bytes[field->size++] = (uint8_t)byte;
    else
        write_u8(field, (uint8_t)byte);
}

static bool ends_row(const struct csv_reader *reader, int byte)
{
    return byte == (unsigned char)reader->row_separator;
}

static bool ends_field(const struct csv_reader *reader, int byte)
{
    return byte == EOF || byte == (unsigned char)reader->column_separator || ends_row(reader, byte);
}

static int read_bare(struct csv_reader *reader, int byte)
{
    while (!ends_field(reader, byte) && !reader->fields.bytes.failed) {
        int following = next_byte(reader);

        if (byte != '\r' || reader->verbatim || !ends_row(reader, following))
            keep(reader, byte);
        byte = following;
    }
    return byte;
}

/* `*byte` follows a quote. True if that quote closed the field; else `*byte` is the next to look at. */
static bool closes_field(struct csv_reader *reader, int *byte)
{
    if (*byte == '"') {
        keep(reader, '"');
        *byte = next_byte(reader);
        return false;
    }
    if (ends_field(reader, *byte))
        return true;
    if (*byte != '\r') {
        report("%s:%zu: unescaped \" character", reader->source.name, reader->lines_ended + 1);
        keep(reader, '"');
        return false;
    }
    *byte = next_byte(reader);
    if (ends_row(reader, *byte))
        return true;
    write_bytes(&reader->fields.bytes, "\"\r", 2);
    return false;
}

static int read_quoted(struct csv_reader *reader)
{
    size_t first_line = reader->lines_ended + 1;
    int byte = next_byte(reader);

    while (byte != EOF && !reader->fields.bytes.failed) {
        bool quote = byte == '"';

        if (!quote)
            keep(reader, byte);
        byte = next_byte(reader);
        if (quote && closes_field(reader, &byte))
            return byte;
    }
    if (feof(reader->source.file))
        report("%s:%zu: unterminated \"-quoted field", reader->source.name, first_line);
    return EOF;
}

/* Returns the first byte after a byte order mark. The start of something else stays in the field. */
static int skip_byte_order_mark(struct csv_reader *reader)
{
    static const uint8_t mark[sizeof BYTE_ORDER_MARK - 1] = BYTE_ORDER_MARK;
    int byte = next_byte(reader);
    size_t matched = 0;

    for (; matched < sizeof mark && byte == mark[matched]; matched++)
        byte = next_byte(reader);
    if (matched < sizeof mark)
        write_bytes(&reader->fields.bytes, mark, matched);
    return byte;
}

static bool is_broken(const struct csv_reader *reader)
{
    return text_list_failed(&reader->fields) || ferror_unlocked(reader->source.file) || interrupt_pending();
}

bool csv_read_record(struct csv_reader *reader)
{
    if (is_broken(reader))
        return false;
    text_list_clear(&reader->fields);
    reader->line = reader->lines_ended + 1;

    int byte = reader->started || reader->verbatim ? next_byte(reader) : skip_byte_order_mark(reader);
    bool begun = reader->fields.bytes.size > 0;

    reader->started = true;
    if (byte == EOF && !begun)
        return false;
    for (;; byte = next_byte(reader), begun = false) {
        reader->cut_short = byte == EOF && !begun;
        byte = byte == '"' && !begun && !reader->verbatim ? read_quoted(reader) : read_bare(reader, byte);
        text_list_finish_entry(&reader->fields);
        if (byte != (unsigned char)reader->column_separator || is_broken(reader))
            return !is_broken(reader);
    }
}

ss_status csv_check_end(const struct csv_reader *reader)
{
    return text_list_failed(&reader->fields) ? report_no_memory() : source_check_end(&reader->source);
}

void csv_close(struct csv_reader *reader)
{
    source_close(&reader->source);
    text_list_free(&reader->fields);
}
