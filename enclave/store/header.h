/* header.h (trusted): the block that describes a checkpoint, to and from its bytes (docs/format.md). A file
 * begins with two. The last bytes of one are the SHA-256 of the rest: that tells damage from a wrong key, and
 * is how the anchor names it. */
#pragma once

#include "common/host_calls.h"
#include "common/keeping.h"
#include "store/key_slot.h"
#include "store/page_ref.h"

enum {
    FORMAT_VERSION = 3, /* what a checkpoint writes, unless there is a keeper */
    VERSION_WITH_A_KEEPER = 4,
    LATEST_VERSION = 4,
    FIRST_VERSION_WITH_PATCHES = 3,
    ANNEX_BYTES_MAX = 256 * 1024,
    HEADER_STAMP_AT = 5120,
    HEADER_DIGEST_AT = HEADER_BYTES - DIGEST_BYTES,
};

enum header_flag {
    HEADER_ENCRYPTED = 1,
    HEADER_BACKUP = 2,
};

/* The database's pages. */
struct map_root {
    struct page_ref ref;
    unsigned height;
    uint64_t size;
};

struct header {
    /* In the clear. */
    uint32_t version; /* every checkpoint sets it anew */
    uint8_t id[DATABASE_ID_BYTES];
    uint64_t commit;
    uint32_t flags;
    uint8_t place;    /* where it was first written and synced; the other place gets a copy afterwards */
    uint8_t file_key; /* what its references call the key that the slots wrap: 1 and 2 take turns */
    struct keeping keeping;
    size_t key_slot_count;
    struct key_slot key_slots[KEY_SLOTS_MAX];
    /* Encrypted. */
    struct map_root map;
    struct page_ref free_list;
    uint64_t slot_count;
    uint32_t last_key_number;
    struct page_ref annex;
    uint32_t annex_size;
};

enum header_state {
    HEADER_FOREIGN, /* it does not even begin as one */
    HEADER_DAMAGED,
    HEADER_TOO_NEW,
    HEADER_WHOLE,
    HEADER_UNCHECKED, /* for want of memory, which is no sign of damage */
};

/* Reads the clear part, for which nothing vouches yet. */
enum header_state header_parse(const uint8_t block[HEADER_BYTES], struct header *header);
/* Authenticates all of a parsed header, and reads the rest. */
bool header_unseal(const uint8_t block[HEADER_BYTES], struct sealer *sealer, struct header *header);
bool header_has_room(const struct header *header);
bool header_seal(const struct header *header, struct sealer *sealer, uint8_t block[HEADER_BYTES]);
