/* text_list.h (untrusted): a growing list of texts in one buffer. All zeroes is an empty one. Like a writer
 * it remembers that it ran out of memory: check text_list_failed before reading it. */
#pragma once

#include "common/cursor.h"
#include "text/display.h"

struct text_list {
    struct writer bytes; /* the texts, each followed by a NUL; write here to build the next one */
    struct writer ends;
    size_t count;
};

/* Makes an entry of what was written to `bytes` since the last one. */
void text_list_finish_entry(struct text_list *list);
void text_list_add(struct text_list *list, struct text text);
/* Valid until the list grows. */
struct text text_list_at(const struct text_list *list, size_t index);
bool text_list_failed(const struct text_list *list);
/* Keeps the memory. */
void text_list_clear(struct text_list *list);
void text_list_free(struct text_list *list);
