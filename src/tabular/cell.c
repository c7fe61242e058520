#include "tabular/cell.h"

#include <string.h>
#include <strings.h>

bool same_text(struct text left, struct text right)
{
    return left.size == right.size && (!left.size || memcmp(left.bytes, right.bytes, left.size) == 0);
}

bool take_prefix(struct text *text, const char *prefix)
{
    size_t size = strlen(prefix);

    if (text->size < size || (size && strncasecmp(text->bytes, prefix, size) != 0))
        return false;
    *text = text_after(*text, size);
    return true;
}

bool is_word(struct text text, const char *word)
{
    return take_prefix(&text, word) && !text.size;
}

bool consists_of(struct text text, const char *bytes)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!text.bytes[i] || !strchr(bytes, text.bytes[i]))
            return false;
    }
    return true;
}

struct excerpt excerpt_of(struct text text)
{
    struct excerpt excerpt;
    size_t size = 0;

    while (size < text.size && size < EXCERPT_BYTES && !strchr("\r\n", text.bytes[size]))
        size++;
    while (size && size < text.size && is_continuation_byte(text.bytes[size]))
        size--;
    snprintf(excerpt.text, sizeof excerpt.text, "\"%.*s%s\"", (int)size, size ? text.bytes : "",
             size < text.size ? "..." : "");
    return excerpt;
}
