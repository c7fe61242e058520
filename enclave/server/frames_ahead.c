#include "server/frames_ahead.h"

size_t count_cancels(struct frames_ahead *frames, struct reader bytes)
{
    size_t count = 0;

    while (bytes.left > frames->payload_left) {
        read_bytes(&bytes, frames->payload_left);
        frames->payload_left = 0;
        frames->header[frames->header_size++] = read_u8(&bytes);
        if (frames->header_size < WIRE_HEADER_SIZE)
            continue;

        struct reader header = reader_of(frames->header, WIRE_HEADER_SIZE);
        frames->header_size = 0;
        frames->payload_left = read_u32(&header);
        count += !frames->payload_left && read_u8(&header) == FRAME_CANCEL;
    }
    frames->payload_left -= bytes.left;
    return count;
}
