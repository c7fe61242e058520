/* stack.h (trusted): how far down its stack this thread's SQL may go. runtime.c sets it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

extern _Thread_local uintptr_t stack_floor;
extern _Thread_local bool stack_exhausted;

static inline bool stack_is_low(void)
{
    return __builtin_expect((uintptr_t)__builtin_frame_address(0) < stack_floor, false);
}
