#include "host/event_values.h"

#include <string.h>

static struct value number_or_null(uint64_t number)
{
    return (struct value){ .type = number ? VALUE_INTEGER : VALUE_NULL, .integer = (int64_t)number };
}

static struct value text_or_null(const char *text)
{
    return (struct value){ .type = *text ? VALUE_TEXT : VALUE_NULL, .bytes = text, .size = strlen(text) };
}

void event_values(const struct event_entry *entry, char time[EVENT_TIME_TEXT_MAX],
                  struct value values[EVENT_COLUMN_COUNT])
{
    event_time_text(entry->time, time);

    const struct value row[EVENT_COLUMN_COUNT] = {
        number_or_null(entry->number),
        text_or_null(time),
        text_or_null(entry->database),
        text_or_null(event_kind_name(entry->event.kind)),
        number_or_null(entry->event.first_page),
        number_or_null(entry->event.last_page),
        number_or_null(entry->event.commit_found),
        number_or_null(entry->event.commit_expected),
        number_or_null(entry->count),
    };
    memcpy(values, row, sizeof row);
}
