/* record.h (untrusted): what a benchmark found, as a tree of named values. Keys are literals, and texts are
 * copied. After a failed allocation additions do nothing, and records_are_incomplete says so. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum record_kind {
    RECORD_NULL,
    RECORD_TEXT,
    RECORD_LITERAL, /* a number or a truth, spelled as in JSON */
    RECORD_OBJECT,
    RECORD_LIST
};

struct record {
    enum record_kind kind;
    const char *key; /* NULL in a list */
    char *text;
    double number;
    struct record *first, *last, *next;
};

/* NULL for a text, and a number that is not finite, are kept as null. */
void record_text(struct record *object, const char *key, const char *text);
void record_number(struct record *object, const char *key, double number, int decimals);
void record_count(struct record *object, const char *key, uint64_t count);
void record_truth(struct record *object, const char *key, bool truth, bool is_known);
struct record *record_object(struct record *object, const char *key);
/* The object's list of that name, which is made if need be. */
struct record *record_list(struct record *object, const char *key);
/* A new object at the end of that list. */
struct record *record_append(struct record *object, const char *key);

const struct record *record_find(const struct record *object, const char *key);
bool records_are_incomplete(void);
/* Frees all that it holds. */
void record_clear(struct record *record);
