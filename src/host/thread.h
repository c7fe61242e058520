/* thread.h (untrusted): threads that may enter the enclave. */
#pragma once

#include <pthread.h>

#include "common/status.h"

/* It takes no signal from outside. The name, of at most 15 bytes, is what `top -H` shows. */
ss_status thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
                       struct ss_error *error);
