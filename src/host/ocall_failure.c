/* ocall_failure.c (untrusted): the OCALL that explains the others' failures. */
#include <stdio.h>

#include "host/failure.h"
#include "sqlshield_u.h"

void ocall_last_failure(char *text, size_t capacity)
{
    snprintf(text, capacity, "%s", last_failure()->message);
}
