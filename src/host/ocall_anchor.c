/* ocall_anchor.c (untrusted): the OCALLs for the file anchor. */
#include "host/anchor_file.h"
#include "host/failure.h"
#include "sqlshield_u.h"

void ocall_anchor_read(const uint8_t *id, uint32_t how, uint8_t *value, int64_t *result)
{
    *result = anchor_file_answer(id, how, value, last_failure());
}

void ocall_anchor_move(const uint8_t *id, const uint8_t *expected, const uint8_t *next, int64_t *result)
{
    *result = anchor_file_move(id, expected, next, last_failure());
}
