#include "platform/host_files.h"

#include "platform/ocall.h"
#include "platform/untrusted.h"

static int64_t within(int64_t untrusted_result, size_t size)
{
    return untrusted_result > (int64_t)size ? HOST_FAILED : untrusted_result;
}

int64_t host_file_open(const char *path, bool to_write)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_file_open(path, to_write, &result));
    return result;
}

int64_t host_file_read(int64_t file, uint64_t offset, uint8_t *bytes, size_t size)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_file_read(file, offset, bytes, size, &result));
    count_bytes(size, 0);
    return within(result, size);
}

int64_t host_file_write(int64_t file, uint64_t offset, const uint8_t *bytes, size_t size)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_file_write(file, offset, bytes, size, &result));
    count_bytes(0, size);
    return result;
}

int64_t host_file_call(int64_t file, enum file_call call, uint64_t argument)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_file_call(file, call, argument, &result));
    return result;
}

int64_t host_anchor_read(const uint8_t id[DATABASE_ID_BYTES], enum anchor_reading how,
                         uint8_t value[ANCHOR_BYTES])
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_anchor_read(id, how, value, &result));
    return result;
}

int64_t host_anchor_move(const uint8_t id[DATABASE_ID_BYTES], const uint8_t expected[ANCHOR_BYTES],
                         const uint8_t next[ANCHOR_BYTES])
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_anchor_move(id, expected, next, &result));
    return result;
}

int64_t host_key_file(const uint8_t name[KEY_NAME_BYTES], uint8_t key[SECRET_KEY_BYTES])
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_key_file(name, key, &result));
    return result;
}

void host_event(const char *path, const uint8_t id[DATABASE_ID_BYTES], const struct event *event)
{
    const uint64_t numbers[] = { event->first_page, event->last_page, event->commit_found,
                                 event->commit_expected };

    OCALL(ocall_event(path, id, event->kind, numbers));
}

int64_t host_event_rows(const char *path, uint64_t first, uint8_t *rows, size_t capacity)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_event_rows(path, first, rows, capacity, &result));
    return within(result, capacity);
}

ss_status host_status(int64_t result, struct ss_error *error)
{
    if (result >= 0)
        return SS_OK;

    char untrusted_text[SS_MESSAGE_MAX * 3 / 4] = "";
    OCALL(ocall_last_failure(untrusted_text, sizeof untrusted_text));
    untrusted_text[sizeof untrusted_text - 1] = '\0';
    return ss_fail(error, SS_HOST, "%s",
                   *untrusted_text ? untrusted_text : "the host failed, and gave no reason");
}
