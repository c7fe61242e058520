#include "fuzz/support/forgery.h"

#include "fuzz/support/forgery_uses.h"
#include "store/internal.h"

enum {
    REACH_BYTES = 24, /* how far from a byte that is not zero a place can be */
    PLACES_MAX = 1 << 16,
    ID_AT = 20,
    /* In the first byte, above the use. */
    KEEPS_SPARE_HEADER = 0x20,
    KEEPS_ANCHOR = 0x40,
    DROPS_LOG = 0x80
};

enum edit {
    EDIT_SET,
    EDIT_ADD,
    EDIT_COPY, /* a reference's worth, from another place */
    EDIT_CUT,
};

static struct machine_state genuine, forged;
static struct image *edited;
static size_t places[PLACES_MAX], place_count;

/* Keys and ids are random, and may hold zeroes, but never REACH_BYTES of them in a row. */
static void find_places(const struct image *image, size_t from, size_t to)
{
    for (size_t at = from, last_used = from; at < to; at++) {
        if (at % PAGE_BYTES == 0 || image->bytes[at] || (at + 8 < to && image->bytes[at + 8]))
            last_used = at;
        if (at < (last_used / REACH_BYTES + 2) * REACH_BYTES)
            places[place_count++] = at;
    }
}

void forgery_prepare(enum forged_part part)
{
    make_forgers_model(&genuine);
    edited = part == FORGED_LOG ? &forged.log : &forged.database;
    if (part == FORGED_HEADER)
        find_places(&genuine.database, 0, HEADER_DIGEST_AT - REACH_BYTES * 2);
    else if (part == FORGED_LOG)
        find_places(&genuine.log, 0, genuine.log.size);
    else
        find_places(&genuine.database, 2 * HEADER_BYTES, genuine.database.size);
    for (unsigned use = 0; use < FORGERY_USES; use++) {
        machine_restore(&genuine);
        require(use_forgery(use) == SS_OK);
    }
}

static size_t read_place(struct reader *input)
{
    size_t low = read_u8(input);

    return smaller(places[(low | (size_t)read_u8(input) << 8) % place_count], edited->size);
}

static void edit(struct reader *input)
{
    size_t at = read_place(input), from = 0;
    uint8_t kind = read_u8(input);
    size_t size = smaller(1 + (kind >> 2 & 7), edited->size - at);

    switch ((enum edit)(kind & 3)) {
    case EDIT_SET:
        read_into(input, edited->bytes + at, size);
        break;
    case EDIT_ADD:
        if (size)
            edited->bytes[at] += (uint8_t)((kind >> 2) - 32);
        break;
    case EDIT_COPY:
        from = read_place(input);
        memmove(edited->bytes + at, edited->bytes + from,
                smaller(sizeof(struct page_ref), edited->size - (at > from ? at : from)));
        break;
    case EDIT_CUT:
        if (kind == UINT8_MAX && (edited == &forged.log || at >= 2 * HEADER_BYTES))
            edited->size = at;
    }
}

/* Chains the log to `value`, which it moves to the last commit. */
static void chain_log(struct anchor_value *value)
{
    struct anchor_value at = *value;
    static struct record record;

    for (size_t offset = 0; offset + PAGE_BYTES <= forged.log.size;) {
        uint8_t *block = forged.log.bytes + offset, *fields = block + PAGE_BYTES - RECORD_BYTES;
        struct reader reader = reader_of(fields, RECORD_BYTES);

        memcpy(fields, at.head, DIGEST_BYTES);
        read_record(&reader, &record);
        require(digest_of(block, PAGE_BYTES, at.head));
        at.commit += record.ends_commit;
        if (record.ends_commit)
            *value = at;
        offset += (1 + (size_t)record.page_count) * PAGE_BYTES;
    }
}

static void cover_tracks(uint8_t choices)
{
    uint8_t *header = forged.database.bytes;
    struct reader fields = reader_of(header + ID_AT, DATABASE_ID_BYTES + sizeof(uint64_t));
    struct fake_anchor anchor;
    struct anchor_value value;

    require(digest_of(header, HEADER_DIGEST_AT, header + HEADER_DIGEST_AT));
    if (!(choices & KEEPS_SPARE_HEADER))
        memcpy(header + HEADER_BYTES, header, HEADER_BYTES);
    read_into(&fields, anchor.id, DATABASE_ID_BYTES);
    value.commit = read_u64(&fields);
    memcpy(value.head, header + HEADER_DIGEST_AT, DIGEST_BYTES);
    memcpy(value.header, value.head, DIGEST_BYTES);
    chain_log(&value);
    memcpy(anchor.cached, &value, ANCHOR_BYTES);
    memcpy(anchor.durable, &value, ANCHOR_BYTES);
    forged.anchor = choices & KEEPS_ANCHOR ? genuine.anchor : anchor;
}

void forgery_try(struct reader input)
{
    uint8_t choices = read_u8(&input);

    forged.database.size = forged.log.size = 0;
    image_write(&forged.database, 0, genuine.database.bytes, genuine.database.size);
    image_write(&forged.log, 0, genuine.log.bytes, choices & DROPS_LOG ? 0 : genuine.log.size);
    while (input.left && !input.failed)
        edit(&input);
    cover_tracks(choices);
    machine_restore(&forged);
    use_forgery(choices % KEEPS_SPARE_HEADER % FORGERY_USES);
    machine_require_tidy();
}
