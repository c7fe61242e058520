#include "bench/output/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool ran_out;

static struct record *add(struct record *parent, const char *key, enum record_kind kind, const char *text,
                          double number)
{
    size_t size = text ? strlen(text) + 1 : 1;
    struct record *record = parent ? calloc(1, sizeof *record + size) : NULL;

    if (!record) {
        ran_out = true;
        return NULL;
    }
    *record = (struct record){ .kind = kind, .key = key, .text = (char *)(record + 1), .number = number };
    memcpy(record->text, text ? text : "", size);
    *(parent->last ? &parent->last->next : &parent->first) = record;
    return parent->last = record;
}

void record_text(struct record *object, const char *key, const char *text)
{
    add(object, key, text ? RECORD_TEXT : RECORD_NULL, text, 0);
}

void record_number(struct record *object, const char *key, double number, int decimals)
{
    char text[64];

    snprintf(text, sizeof text, "%.*f", decimals, number);
    if (isfinite(number))
        add(object, key, RECORD_LITERAL, text, number);
    else
        record_text(object, key, NULL);
}

void record_count(struct record *object, const char *key, uint64_t count)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, count);
    add(object, key, RECORD_LITERAL, text, (double)count);
}

void record_truth(struct record *object, const char *key, bool truth, bool is_known)
{
    if (is_known)
        add(object, key, RECORD_LITERAL, truth ? "true" : "false", truth);
    else
        record_text(object, key, NULL);
}

struct record *record_object(struct record *object, const char *key)
{
    return add(object, key, RECORD_OBJECT, NULL, 0);
}

struct record *record_list(struct record *object, const char *key)
{
    struct record *list = (struct record *)record_find(object, key);

    return list ? list : add(object, key, RECORD_LIST, NULL, 0);
}

struct record *record_append(struct record *object, const char *key)
{
    return record_object(record_list(object, key), NULL);
}

const struct record *record_find(const struct record *object, const char *key)
{
    const struct record *field = object ? object->first : NULL;

    while (field && strcmp(field->key, key) != 0)
        field = field->next;
    return field;
}

bool records_are_incomplete(void)
{
    return ran_out;
}

void record_clear(struct record *record)
{
    for (struct record *child = record->first, *next = NULL; child; child = next) {
        next = child->next;
        record_clear(child);
        free(child);
    }
    record->first = record->last = NULL;
}
