/* json.h (untrusted): reads JSON objects, one a line or in an array, as records with a key for each cell. The
 * host's SQLite parses them into JSONB, which keeps every number as it was written. */
#pragma once

#include <sqlite3.h>

#include "load/lines.h"
#include "tabular/cell.h"

struct json {
    struct lines *lines;
    struct record *record;
    struct text keys[COLUMNS_MAX];
    sqlite3 *db;
    sqlite3_stmt *parse, *decode;
    enum {
        JSON_UNSEEN,
        JSON_LINES,
        JSON_FLOWING, /* an object may span lines, or share one */
    } style;
    bool in_array;
    struct text rest; /* of the current line, in the flowing style */
    struct writer object, texts;
};

/* A failure is the lines'. Close it whatever the result. */
void json_open(struct json *json, struct lines *lines, struct record *record);
bool json_next(struct json *json);
void json_close(struct json *json);
