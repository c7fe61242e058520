/* format.h (untrusted): tells what kind of file one is, by its first bytes and then by its name. */
#pragma once

#include "load/input_file.h"

enum format {
    FORMAT_UNKNOWN,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSON,
    FORMAT_SQL,
    FORMAT_SQLITE,
};

/* For a file's extension, or the value of --format. */
enum format format_named(const char *name);
/* Keeps a `*format` that is known, but refuses an empty file and one of a kind that nothing here reads. */
ss_status find_format(const struct input_file *file, const char *encoding, enum format *format,
                      struct ss_error *error);
/* The file's name without its folder and extensions, for free(). NULL for lack of memory. */
char *table_name_of(const struct input_file *file);
/* Whether the file starts with UTF-8's byte-order mark, and `encoding`, which may be NULL, is another. */
bool belies_encoding(const struct input_file *file, const char *encoding);
