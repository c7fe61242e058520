/* ocall_events.c (untrusted): the OCALLs for the violation log. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "common/wire.h"
#include "host/event_values.h"
#include "host/failure.h"
#include "sqlshield_u.h"

/* The enclave has its own error to report, so this one goes to the operator directly, once. */
void ocall_event(const char *path, const uint8_t *id, uint32_t kind, const uint64_t *numbers)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const struct event event = { (enum event_kind)kind, numbers[0], numbers[1], numbers[2], numbers[3] };
    struct ss_error error;

    if (event_log_add(path, id, &event, &error) != SS_OK && !atomic_flag_test_and_set(&warned))
        fprintf(stderr, "sqlshield: the violation log was not updated: %s\n", error.message);
}

static void write_row(struct writer *rows, const struct event_entry *entry)
{
    char time[EVENT_TIME_TEXT_MAX];
    struct value values[EVENT_COLUMN_COUNT];

    event_values(entry, time, values);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        write_value(rows, &values[i]);
}

static int64_t copy_rows(const struct event_list *list, uint64_t first, uint8_t *rows, size_t capacity)
{
    struct writer writer = { 0 };
    size_t size = 0;

    for (uint64_t i = first; i < list->count; i++) {
        write_row(&writer, &list->entries[i]);
        if (writer.failed || writer.size > capacity)
            break;
        size = writer.size;
    }
    if (size)
        memcpy(rows, writer.bytes, size);
    writer_free(&writer);
    if (size || first >= list->count)
        return (int64_t)size;
    ss_fail(last_failure(), SS_NOMEM, "there is no room for an entry of the violation log");
    return HOST_FAILED;
}

/* A database in memory has no path, and no entries. */
void ocall_event_rows(const char *path, uint64_t first, uint8_t *rows, size_t capacity, int64_t *result)
{
    struct event_list list = { 0 };

    if (*path && event_log_read(path, INT64_MIN, &list, last_failure()) != SS_OK)
        *result = HOST_FAILED;
    else
        *result = copy_rows(&list, first, rows, capacity);
    event_list_free(&list);
}
