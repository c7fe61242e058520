/* frames_ahead.h (trusted): finds the CANCELs in a stream of frames, long before their turn comes. */
#pragma once

#include "common/wire.h"

/* All zeroes at the stream's start. */
struct frames_ahead {
    uint8_t header[WIRE_HEADER_SIZE];
    size_t header_size;
    size_t payload_left;
};

/* How many end within the stream's next bytes. */
size_t count_cancels(struct frames_ahead *frames, struct reader bytes);
