#include "store/patch.h"

#include "store/seal.h"

enum {
    WORD_BYTES = 8,
    SIZE_SHIFT = 16
};

static bool differs_at(const uint8_t *before, const uint8_t *after, size_t offset)
{
    uint64_t old_word = 0, new_word = 0;

    __builtin_memcpy(&old_word, before + offset, WORD_BYTES);
    __builtin_memcpy(&new_word, after + offset, WORD_BYTES);
    return old_word != new_word;
}

void write_patches(struct writer *writer, uint32_t index, const uint8_t *before, const uint8_t *after)
{
    for (size_t end = 0; end < PAGE_BYTES; end += WORD_BYTES) {
        size_t offset = end;

        if (!differs_at(before, after, offset))
            continue;
        while (end < PAGE_BYTES && differs_at(before, after, end))
            end += WORD_BYTES;
        write_u32(writer, index);
        write_u32(writer, (uint32_t)(offset | (end - offset) << SIZE_SHIFT));
        write_bytes(writer, after + offset, end - offset);
        if (writer->failed)
            return;
    }
}

bool read_patch(struct reader *reader, struct patch *patch)
{
    patch->index = read_u32(reader);

    uint32_t place = read_u32(reader);

    patch->offset = place & ((1 << SIZE_SHIFT) - 1);
    patch->size = place >> SIZE_SHIFT;
    patch->bytes = read_bytes(reader, patch->size);
    return !reader->failed && patch->offset + patch->size <= PAGE_BYTES;
}
