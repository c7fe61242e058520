/* records.h (untrusted): cuts lines into records with libcsv. A quote inside a bare cell is text; any other
 * stray quote is a fault, since reading past it could join two rows unnoticed. */
#pragma once

#include <csv.h>

#include "import/lines.h"
#include "tabular/cell.h"

struct dialect {
    char delimiter;
    bool is_padded; /* spaces around a bare cell are layout */
};

struct records {
    struct lines *lines;
    struct record *record;
    struct dialect dialect;
    struct csv_parser parser;
    uint64_t line;
    struct writer cells, raw;
    struct writer unread; /* lines that a faulty record had taken */
    size_t unread_start;
};

void records_open(struct records *csv, struct lines *lines, struct dialect dialect, struct record *record);
/* Blank records too. False at the end, and once the lines have failed. */
bool records_next(struct records *csv);
void records_close(struct records *csv);

/* Nothing but delimiters and space. */
bool is_blank_record(const struct record *record, char delimiter);
bool quotes_every_cell(const struct record *record);
