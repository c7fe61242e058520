/* text_list.c (untrusted): the texts lie end to end, and `ends` has the offset that follows each. */
#include "text/text_list.h"

void text_list_finish_entry(struct text_list *list)
{
    write_u8(&list->bytes, '\0');
    write_bytes(&list->ends, &list->bytes.size, sizeof list->bytes.size);
    list->count++;
}

void text_list_add(struct text_list *list, struct text text)
{
    write_bytes(&list->bytes, text.bytes, text.size);
    text_list_finish_entry(list);
}

struct text text_list_at(const struct text_list *list, size_t index)
{
    const size_t *ends = (const size_t *)list->ends.bytes;
    size_t start = index ? ends[index - 1] : 0;

    return (struct text){ (const char *)list->bytes.bytes + start, ends[index] - start - 1 };
}

bool text_list_failed(const struct text_list *list)
{
    return list->bytes.failed || list->ends.failed;
}

void text_list_clear(struct text_list *list)
{
    writer_rewind(&list->bytes, 0);
    writer_rewind(&list->ends, 0);
    list->count = 0;
}

void text_list_free(struct text_list *list)
{
    writer_free(&list->bytes);
    writer_free(&list->ends);
    list->count = 0;
}
