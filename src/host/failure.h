/* failure.h (untrusted): why this thread's last OCALL failed, for ocall_last_failure. */
#pragma once

#include "common/status.h"

struct ss_error *last_failure(void);
