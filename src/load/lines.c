#include "load/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "host/byte_order_mark.h"

enum {
    READ_BYTES = 128 * 1024
};

ss_status lines_fail(struct lines *lines, uint64_t line, const char *format, ...)
{
    char cause[SS_MESSAGE_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return lines->status = ss_fail(lines->error, SS_INVALID, "%s, line %" PRIu64 ": %s",
                                   lines->stream.file->name, line, cause);
}

static char *reserve(struct lines *lines, struct writer *buffer)
{
    char *room = (char *)writer_reserve(buffer, READ_BYTES);

    if (!room)
        lines->status = ss_fail(lines->error, SS_NOMEM, "out of memory");
    return room;
}

static void read_more(struct lines *lines, struct writer *buffer)
{
    char *room = reserve(lines, buffer);
    ssize_t size = room ? input_stream_read(&lines->stream, room, READ_BYTES, lines->error) : -1;

    if (size < 0)
        lines->status = lines->error->status;
    else
        buffer->size += (size_t)size;
    lines->at_end = size < READ_BYTES;
}

static void convert(struct lines *lines)
{
    char *from = (char *)lines->encoded.bytes, *to = NULL;
    size_t left = lines->encoded.size;
    int cause = E2BIG;

    while (cause == E2BIG && (to = reserve(lines, &lines->text))) {
        size_t room = READ_BYTES;

        /* Some converters hold a letter back in case an accent follows, until they are flushed. */
        bool done = iconv(lines->converter, &from, &left, &to, &room) != (size_t)-1 &&
                    (!lines->at_end || iconv(lines->converter, NULL, NULL, &to, &room) != (size_t)-1);
        cause = done ? 0 : errno;
        lines->text.size += READ_BYTES - room;
    }
    lines->is_undecodable = cause == EILSEQ || (cause == EINVAL && lines->at_end);
    writer_consume(&lines->encoded, lines->encoded.size - left);
}

static size_t find(const struct lines *lines, char byte, size_t from)
{
    const uint8_t *found =
        from < lines->text.size ? memchr(lines->text.bytes + from, byte, lines->text.size - from) : NULL;

    return found ? (size_t)(found - lines->text.bytes) : lines->text.size;
}

static void refill(struct lines *lines)
{
    if (lines->start)
        writer_consume(&lines->text, lines->start);
    read_more(lines, lines->encoding ? &lines->encoded : &lines->text);
    if (lines->encoding && !lines->status)
        convert(lines);
    lines->next_lf = find(lines, '\n', lines->next_lf - lines->start);
    lines->next_cr = find(lines, '\r', lines->next_cr - lines->start);
    lines->start = 0;
}

static ss_status refuse_encoding(const char *encoding, struct ss_error *error)
{
    if (errno == EINVAL)
        return ss_fail(error, SS_INVALID, "there is no encoding %s; `iconv --list` names them", encoding);
    return ss_fail(error, SS_HOST, "cannot convert from %s: %s", encoding, strerror(errno));
}

ss_status lines_open(struct lines *lines, const struct input_file *file, const char *encoding,
                     struct ss_error *error)
{
    *lines = (struct lines){ .error = error, .stream = { .file = file } };
    if (encoding && (intptr_t)(lines->converter = iconv_open("UTF-8", encoding)) == -1)
        return lines->status = refuse_encoding(encoding, error);
    lines->encoding = encoding;
    refill(lines);
    lines->start = byte_order_mark_size(lines->text.bytes, lines->text.size);
    return lines->status;
}

/* Where the next line ends, or 0 if more text is needed to tell. */
static size_t end_of_line(const struct lines *lines)
{
    size_t size = lines->text.size, lf = lines->next_lf, cr = lines->next_cr;

    if (lf < size && lf <= cr + 1)
        return lf + 1;
    if (cr + 1 < size || (cr < size && lines->is_undecodable))
        return cr + 1;
    return lines->at_end && !lines->is_undecodable ? size : 0;
}

bool lines_next(struct lines *lines, struct text *line)
{
    size_t end = 0;

    while (!lines->status && !(end = end_of_line(lines)) &&
           lines->text.size - lines->start <= RECORD_BYTES_MAX) {
        if (lines->is_undecodable)
            lines_fail(lines, lines->number + 1, "the text is not %s; give its true encoding to --encoding",
                       lines->encoding);
        else if (lines->at_end)
            return false;
        else
            refill(lines);
    }
    if (!lines->status && (!end || end - lines->start > RECORD_BYTES_MAX))
        lines_fail(lines, lines->number + 1, "the line is longer than the limit of " RECORD_LIMIT);
    if (lines->status || end == lines->start)
        return false;

    *line = (struct text){ (const char *)lines->text.bytes + lines->start, end - lines->start };
    lines->start = end;
    lines->number++;
    if (lines->next_lf < end)
        lines->next_lf = find(lines, '\n', end);
    if (lines->next_cr < end)
        lines->next_cr = find(lines, '\r', end);
    return true;
}

void lines_close(struct lines *lines)
{
    if (lines->encoding)
        iconv_close(lines->converter);
    input_stream_close(&lines->stream);
    writer_free(&lines->encoded);
    writer_free(&lines->text);
    lines->encoding = NULL;
}

struct text without_ending(struct text line)
{
    line.size -= line.size && line.bytes[line.size - 1] == '\n';
    line.size -= line.size && line.bytes[line.size - 1] == '\r';
    return line;
}

bool is_utf8(struct text text)
{
    const uint64_t high_bits = 0x8080808080808080;
    wchar_t character = 0;

    for (size_t at = 0, size = 0; at < text.size; at += size) {
        uint64_t word = high_bits << CHAR_BIT; /* near the end, a byte at a time */

        if (text.size - at >= sizeof word)
            memcpy(&word, text.bytes + at, sizeof word);
        if (!(word & high_bits))
            size = sizeof word;
        else if ((unsigned char)text.bytes[at] < 0x80)
            size = (size_t)__builtin_ctzll(word & high_bits) / CHAR_BIT;
        else if (!(size = decode_character(text_after(text, at), &character)))
            return false;
    }
    return true;
}
