/* byte_order_mark.h (untrusted): what some editors put at the start of a text in UTF-8. */
#pragma once

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* How many of the text's first bytes are one: 3 or 0. */
static inline size_t byte_order_mark_size(const void *text, size_t size)
{
    return size >= strlen(BYTE_ORDER_MARK) && memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0
               ? strlen(BYTE_ORDER_MARK)
               : 0;
}
