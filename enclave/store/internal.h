/* internal.h (trusted): what the store's own files share. */
#pragma once

#include "platform/host_files.h"
#include "store/kept.h"
#include "store/slot_io.h"
#include "store/space.h"
#include "store/store.h"

#define NO_READ_LOCK UINT64_MAX

enum {
    NO_FILE = -1,
    LOG_LABEL_BYTES = sizeof LOG_MAGIC + DATABASE_ID_BYTES,
    RECORD_BYTES = PAGE_BYTES - LOG_LABEL_BYTES - sizeof(struct stamp),
    RECORD_PAGES_MAX = 110,
    RECORD_ENTRY_BYTES = sizeof(uint64_t) + sizeof(struct stamp),
    /* For entries and patches. */
    RECORD_ROOM = RECORD_BYTES - DIGEST_BYTES - 2 * sizeof(uint64_t) - 1 - 2 * sizeof(uint32_t),
    /* Every reader of the log holds its pages in memory, however small the patches were. */
    PATCHED_PAGES_MAX = 16384,
    SHOWN_PATH_MAX = 256
};

struct keys {
    uint8_t key[KEY_BYTES];
    struct sealer pages, log, header;
};

struct log_position {
    uint64_t offset;
    uint64_t patched_pages;    /* before it; a page counts again in each commit */
    struct anchor_value value; /* what the anchor would hold if the log ended here */
};

/* The first block of a log record. Its pages follow it. */
struct record {
    uint8_t previous[DIGEST_BYTES];
    uint64_t anchored; /* the anchor's commit number when this was written */
    bool ends_commit;
    uint64_t size; /* the database's, after the commit */
    uint32_t page_count;
    struct {
        uint64_t index;
        struct stamp stamp;
    } pages[RECORD_PAGES_MAX];
    uint32_t patch_bytes;
    uint8_t patches[RECORD_ROOM];
};

struct annex {
    uint8_t *bytes; /* NULL while it is not known */
    size_t size;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by what guards them */
struct store {
    char *path;
    char shown_path[SHOWN_PATH_MAX]; /* quoted for a shell, where that is needed */
    char arguments[SHOWN_PATH_MAX +
                   sizeof " --key-file FILE"]; /* for a command that opens it in the same way */
    struct medium file;
    int64_t log;
    bool writable, log_writable;
    uint8_t id[DATABASE_ID_BYTES];
    const struct anchor *anchor; /* NULL for a backup, and for a database that is yet to be adopted */
    struct keeper *keeper;       /* if the header names one */
    bool is_backup, awaits_adoption;

    struct secret secret;
    bool or_key_file, or_keeper;
    uint8_t key_name[KEY_NAME_BYTES];
    struct keys keys[2];
    bool keys_changed; /* since the live checkpoint; the next two are set only then */
    struct header unchanged_header;
    struct annex next_annex;
    struct annex annex;
    bool lost_annex;

    bool loaded; /* the caller's map is the state at `end` */
    struct header header;
    uint8_t header_block[HEADER_BYTES];
    struct log_position end;
    _Atomic uint64_t end_commit; /* for store_facts */
    struct event alarm;          /* not yet logged */

    uint64_t read_lock; /* the checkpoint that the host was last told of */
    bool is_ticked;
    unsigned recent_reads; /* since the last tick */

    bool write_locked, has_written, closing, held;
    bool publishing; /* a checkpoint is moving the anchor */
    bool has_turn;   /* the host has given the lock, but the map may not be current yet */
    struct space space;
    bool knows_free_slots;
    bool loose, reuses_slots;

    uint8_t log_label[LOG_LABEL_BYTES]; /* an adoption leaves the old id here */
    bool appending, log_lost;
    _Atomic bool log_name_is_taken;
    struct log_position appended; /* within the commit that is being logged */
    struct record record;

    struct lock pending_lock;
    struct anchor_value pending; /* the last commit logged */
    _Atomic uint64_t pending_commit;
    _Atomic bool log_is_new;

    struct lock settling;
    struct anchor_value anchored;
    struct anchor_value unanswered; /* a move that the keeper may or may not have made */
    _Atomic uint64_t anchored_commit;
    _Atomic bool dead; /* set after `cause_of_death` */
    struct ss_error cause_of_death;

    struct slot_io slots;
    _Alignas(8) uint8_t sealed[PAGE_BYTES];
};

static inline struct keys *keys_of(struct store *store, unsigned file_key)
{
    return &store->keys[file_key == 2];
}

static inline struct keys *other_keys(struct store *store, unsigned file_key)
{
    return &store->keys[file_key != 2];
}

static inline struct keys *live_keys(struct store *store)
{
    return keys_of(store, store->header.file_key);
}

static inline void set_end(struct store *store, struct log_position end)
{
    store->end = end;
    store->end_commit = end.value.commit;
}

/* failure.c. An alarm words a violation and keeps its event, which is logged only when it is raised: what a
 * reader sees while another process checkpoints may look like one. */
ss_status alarm_at(struct store *store, enum event_kind kind, uint64_t found, uint64_t expected,
                   const char *what, struct ss_error *error);
ss_status raise_alarm(struct store *store, ss_status status);
ss_status store_no_memory(struct ss_error *error);
ss_status store_was_moved(const struct store *store, struct ss_error *error);
ss_status check_alive(const struct store *store, struct ss_error *error);

/* settle.c. The caller holds `settling`. Any failure kills the store, unless it leaves a move `unanswered`.
 */
ss_status sync_or_die(struct store *store, struct medium file, enum file_call call, struct ss_error *error);
ss_status move_anchor(struct store *store, const struct anchor_value *next, struct ss_error *error);
ss_status die(struct store *store, struct ss_error *error);
/* These take the locks that they need. */
void note_pending(struct store *store, const struct anchor_value *value);
void note_anchored(struct store *store, const struct anchor_value *value);

/* kept.c */
/* Whether its anchor is at a keeper. */
bool is_kept(const struct store *store);
/* Takes the keeper and the anchor that the header names, for the store's id. */
ss_status meet_keeper(struct store *store, struct ss_error *error);
/* These two do nothing unless it is kept. */
ss_status derive_pass(struct store *store, const uint8_t *header_block, bool is_anchored,
                      struct ss_error *error);
ss_status raise_incarnation(struct store *store, struct ss_error *error);
/* For move_anchor. */
ss_status move_at_keeper(struct store *store, const struct anchor_value *next, struct ss_error *error);

/* open.c. Both places, zeroed past the file's end. */
struct header_pair {
    uint8_t blocks[2][HEADER_BYTES];
    struct header headers[2];
    enum header_state states[2];
    bool cut_short;
};

ss_status read_headers(const struct store *store, struct header_pair *pair, struct ss_error *error);
/* Of the whole ones, with this id if one is given; -1 if there is none. */
int newest_header(const struct header_pair *pair, const uint8_t *id);
bool is_too_new(const struct header_pair *pair);
ss_status refuse_later_format(const struct store *store, struct ss_error *error);

/* writer.c */
ss_status check_size(struct store *store, uint64_t slot_count, uint64_t *slots_present,
                     struct ss_error *error);
ss_status lock_to_write(const struct store *store, struct ss_error *error);
/* Under its old name there may be another database, with a log of its own; or nobody may find this one again.
 */
ss_status check_in_place(const struct store *store, struct ss_error *error);

/* keys.c */
ss_status unlock_header(struct store *store, const uint8_t *block, struct header *header,
                        struct ss_error *error);
ss_status choose_new_key(struct store *store, struct ss_error *error);
void keys_destroy(struct keys *keys);

/* refresh.c */
/* SS_VIOLATION, with its alarm, if the store is held and `anchor` is not where it left it. */
ss_status check_still_held(struct store *store, const struct anchor_value *anchor, struct ss_error *error);
ss_status is_current(struct store *store, bool *current, struct ss_error *error);

/* pages.c */
ss_status prepare_to_put(struct store *store, struct ss_error *error);
bool has_older_readers(const struct store *store);

/* annex.c */
size_t annex_page_count(size_t size);
void annex_clear(struct annex *annex);
void annex_move(struct annex *to, struct annex *from);
ss_status annex_copy(struct annex *annex, struct reader from, struct ss_error *error);
/* From the file, even if it is known; `space` learns of its slots. */
ss_status read_annex(struct store *store, struct ss_error *error);
ss_status edit_annex(struct store *store, struct annex_editor *editor, struct ss_error *error);
/* For a checkpoint that has been planned, before its free list. */
ss_status write_annex(struct store *store, struct header *header, struct ss_error *error);

/* free_list.c */
ss_status read_free_list(struct store *store, struct ss_error *error);
ss_status write_free_list(struct store *store, struct page_ref *first, struct ss_error *error);

/* log.c */
void close_log(struct store *store);
void label_log(struct store *store);
/* With the write lock: sets `log_name_is_taken`. */
ss_status look_at_log_name(struct store *store, struct ss_error *error);
void write_record(const struct record *record, struct writer *writer);
bool read_record(struct reader *reader, struct record *record);

/* replay.c */
ss_status replay_log(struct store *store, const struct anchor_value *target, const struct replay *replay,
                     struct ss_error *error);
/* Follows the records past the loaded state. `*last` is its last whole commit, and `*anchored` the highest
 * commit number that any of them saw in the anchor. */
ss_status survey_log(struct store *store, struct anchor_value *last, uint64_t *anchored,
                     struct ss_error *error);
