/* lines.h (untrusted): a file's text as lines of UTF-8, without a byte-order mark. A line ends with LF, CRLF
 * or CR, or with the file. Like a cursor, the reader remembers its first failure and yields nothing after it.
 */
#pragma once

#include <iconv.h>

#include "common/cursor.h"
#include "load/input_file.h"
#include "text/display.h"

enum {
    RECORD_BYTES_MAX = 256 << 20 /* of a line, and of whatever is made of several */
};
#define RECORD_LIMIT "256 MiB"

struct lines {
    uint64_t number; /* of the last line, from 1 */
    ss_status status;
    struct ss_error *error;
    struct input_stream stream;
    const char *encoding;
    iconv_t converter;
    struct writer encoded; /* the start of a character that the last read cut */
    struct writer text;
    size_t start, next_lf, next_cr; /* in `text`; either of the last two is its size if there is none */
    bool at_end;
    bool is_undecodable; /* what follows `text` is not in the encoding */
};

/* `encoding` is iconv's name for it, or NULL for UTF-8. Close it whatever the result. */
ss_status lines_open(struct lines *lines, const struct input_file *file, const char *encoding,
                     struct ss_error *error);
/* The line has its ending, and is valid until the next call. False at the end, and after a failure.
 * Without an encoding the bytes are the file's: check them with is_utf8. */
bool lines_next(struct lines *lines, struct text *line);
/* Fails the reader with "FILE, line N: " and the cause. */
ss_status lines_fail(struct lines *lines, uint64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void lines_close(struct lines *lines);

struct text without_ending(struct text line);
bool is_utf8(struct text text);
#define NOT_UTF8                                                                                             \
    "the text is not UTF-8; name its encoding, as in --encoding windows-1252 or --encoding UTF-16"
