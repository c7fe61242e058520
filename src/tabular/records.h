/* records.h (untrusted): cuts lines into the records of RFC 4180, without copying them. A quote inside a bare
 * cell is text; any other stray quote is a fault, since reading past it could join two rows unnoticed. */
#pragma once

#include "load/lines.h"
#include "tabular/cell.h"

struct dialect {
    char delimiter;
    bool is_padded;     /* spaces around a bare cell are layout */
    bool has_no_quotes; /* a quote is text wherever it stands */
};

/* A cell's place in its record, which moves when it takes in another line. */
struct cell_span {
    size_t start, size;
    bool is_quoted, has_quotes;
};

struct records {
    struct lines *lines;
    struct record *record;
    struct dialect dialect;
    bool has_bare_cell;      /* the record has */
    size_t padded_cells;     /* of the record, that have space after their delimiter */
    uint64_t spanning_count; /* of the records so far, that have several lines */
    uint64_t bytes_given_back;
    uint64_t line;
    struct writer joined;    /* the lines of a record that has several */
    struct writer unescaped; /* the cells that hold quotes */
    struct writer unread;    /* lines that a faulty record had taken */
    size_t unread_start;
    struct cell_span spans[COLUMNS_MAX];
};

void records_open(struct records *records, struct lines *lines, struct dialect dialect,
                  struct record *record);
/* Blank records too. False at the end, and once the lines have failed. */
bool records_next(struct records *records);
void records_close(struct records *records);

/* Nothing but delimiters and space. */
bool is_blank_record(const struct record *record, char delimiter);
