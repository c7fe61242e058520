/* no_keeper.c: the keeper's OCALLs, for the programs that link no network. No keeper can be reached. */
#include "common/host_calls.h"
#include "sqlshield_u.h"

void ocall_keeper_connect(const uint8_t *fingerprint, int64_t *result)
{
    (void)fingerprint;
    *result = HOST_FAILED;
}

void ocall_keeper_exchange(int64_t connection, const uint8_t *to_send, size_t size, uint8_t *received,
                           size_t capacity, int64_t *result)
{
    (void)connection, (void)to_send, (void)size, (void)received, (void)capacity;
    *result = HOST_FAILED;
}

void ocall_keeper_close(int64_t connection)
{
    (void)connection;
}

void ocall_quote_target(uint8_t *target_info, int64_t *result)
{
    (void)target_info;
    *result = HOST_MISSING;
}

void ocall_keeper_evidence(const uint8_t *binding, const uint8_t *report, uint8_t *evidence, size_t capacity,
                           int64_t *result)
{
    (void)binding, (void)report, (void)evidence, (void)capacity;
    *result = HOST_FAILED;
}

void ocall_event_head(uint8_t *head)
{
    (void)head;
}
