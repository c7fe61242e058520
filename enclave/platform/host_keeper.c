#include "platform/host_keeper.h"

#include <string.h>

#include "platform/backend.h"
#include "platform/ocall.h"

_Static_assert((int)KEEPER_BINDING_BYTES == (int)REPORT_DATA_BYTES, "a report carries the binding");

int64_t host_keeper_connect(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES])
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_keeper_connect(fingerprint, &result));
    return result;
}

int64_t host_keeper_exchange(int64_t connection, const uint8_t *to_send, size_t size, uint8_t *received,
                             size_t capacity)
{
    int64_t result = HOST_FAILED;

    OCALL(ocall_keeper_exchange(connection, to_send, size, received, capacity, &result));
    return result > (int64_t)capacity ? HOST_FAILED : result;
}

void host_keeper_close(int64_t connection)
{
    OCALL(ocall_keeper_close(connection));
}

int64_t host_keeper_evidence(const uint8_t binding[KEEPER_BINDING_BYTES], uint8_t *evidence, size_t capacity)
{
    uint8_t target[TARGET_INFO_BYTES] = { 0 }, report[REPORT_BYTES] = { 0 };
    int64_t can_quote = HOST_FAILED, result = HOST_FAILED;

    OCALL(ocall_quote_target(target, &can_quote));

    bool has_report = can_quote >= 0 && report_create(target, binding, report);
    OCALL(ocall_keeper_evidence(binding, has_report ? report : NULL, evidence, capacity, &result));
    return result > (int64_t)capacity ? HOST_FAILED : result;
}

void host_log_head(uint8_t head[LOG_HEAD_BYTES])
{
    memset(head, 0, LOG_HEAD_BYTES);
    OCALL(ocall_event_head(head));
}
