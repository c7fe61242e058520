/* number_text.h (untrusted): numbers as text, without the heap. */
#pragma once

#include <stdint.h>

#include "text/display.h"

struct number_text {
    char bytes[32];
};

/* Both are followed by a NUL, and spelled as CAST would. */
struct text integer_text(int64_t integer, struct number_text *scratch);
struct text real_text(double real, struct number_text *scratch);

struct hex_text {
    char text[2 * 32 + 1];
};

/* For ids and digests, of 32 bytes at most. */
struct hex_text hex_text(const uint8_t *bytes, size_t size);
