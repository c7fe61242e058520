/* csv_reader.h (untrusted): reads CSV for .import, as leniently as sqlite3 does. A stray or unclosed quote is
 * kept as data, with a warning. */
#pragma once

#include "shell/source.h"
#include "text/text_list.h"

struct csv_reader {
    struct source source;
    char column_separator;
    char row_separator;
    bool verbatim; /* only the separators mean anything */
    size_t lines_ended;
    bool started;

    /* The last record. */
    struct text_list fields;
    size_t line;
    bool cut_short; /* the file ended right after a column separator: the last field, "", was never there */
};

/* False at the end of the file, on Ctrl-C and on failure; csv_check_end tells which. */
bool csv_read_record(struct csv_reader *reader);
ss_status csv_check_end(const struct csv_reader *reader);
void csv_close(struct csv_reader *reader);
