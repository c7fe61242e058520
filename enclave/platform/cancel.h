/* cancel.h (trusted): what long work polls, to learn that it should stop. */
#pragma once

#include <stdbool.h>

struct cancel {
    bool (*is_requested)(struct cancel *cancel);
};

/* NULL never is. */
static inline bool is_cancelled(struct cancel *cancel)
{
    return cancel && cancel->is_requested(cancel);
}
