/* open.c (trusted): a store's life, and telling what a file is. */
#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "common/heap.h"
#include "store/internal.h"

/* A path too long to show ends in "...", inside its quotes. */
static void show_path(const char *path, char shown[SHOWN_PATH_MAX])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_/.,+-@%";
    const size_t reserve = sizeof "'\\''...'";
    struct writer writer = writer_into(shown, SHOWN_PATH_MAX);
    size_t quotes = path[strspn(path, plain)] != '\0';

    write_bytes(&writer, "'", quotes);
    for (; *path && writer.size < SHOWN_PATH_MAX - reserve; path++)
        write_bytes(&writer, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    write_bytes(&writer, "...", *path ? 3 : 0);
    write_bytes(&writer, "'", quotes);
}

static void show_arguments(struct store *store)
{
    static const char *const flags[] = { [SLOT_NONE] = "",
                                         [SLOT_KEY_FILE] = " --key-file FILE",
                                         [SLOT_PASSPHRASE] = " --passphrase",
                                         [SLOT_RECOVERY] = " --recovery-key",
                                         [SLOT_SEALED] = "",
                                         [SLOT_KEEPER] = "" };
    bool is_cut = strlen(store->shown_path) >= SHOWN_PATH_MAX - sizeof "'\\''...'";

    snprintf(store->arguments, sizeof store->arguments, "%s%s", is_cut ? "DATABASE" : store->shown_path,
             flags[store->secret.kind]);
}

/* With an `inner` file, `path` is only for messages. */
static ss_status open_file(const char *path, struct inner_file *inner, bool to_write, struct store **opened,
                           struct ss_error *error)
{
    struct store *store = *opened = heap_zeroed(sizeof *store);

    if (!store) {
        store_no_memory(error);
        return SS_NOMEM;
    }
    store->file = (struct medium){ NO_FILE, inner };
    store->log = NO_FILE;
    store->read_lock = NO_READ_LOCK;
    lock_init(&store->pending_lock, false);
    lock_init(&store->settling, false);
    if (!(store->path = heap_zeroed(strlen(path) + 1)))
        return store_no_memory(error);
    memcpy(store->path, path, strlen(path));
    show_path(path, store->shown_path);
    show_arguments(store);
    if (!inner && host_status(store->file.handle = host_file_open(path, to_write), error))
        return error->status;
    store->slots.file = store->file;
    store->writable = to_write && medium_call(store->file, FILE_IS_WRITABLE, 0) > 0;
    return SS_OK;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    close_log(store);
    if (store->file.handle >= 0)
        medium_call(store->file, FILE_CLOSE, 0);
    keeper_destroy(store->keeper);
    keys_destroy(&store->keys[0]);
    keys_destroy(&store->keys[1]);
    space_clear(&store->space);
    annex_clear(&store->annex);
    annex_clear(&store->next_annex);
    heap_free(store->path);
    OPENSSL_cleanse(store, sizeof *store);
    heap_free(store);
}

static ss_status keep_if_opened(ss_status status, struct store **store)
{
    if (status) {
        store_close(*store);
        *store = NULL;
    }
    return status;
}

ss_status read_headers(const struct store *store, struct header_pair *pair, struct ss_error *error)
{
    int64_t size = medium_read(store->file, 0, pair->blocks[0], sizeof pair->blocks);

    if (size < 0)
        return host_status(size, error);
    memset((uint8_t *)pair->blocks + size, 0, sizeof pair->blocks - (size_t)size);
    pair->cut_short = (size_t)size < sizeof pair->blocks;
    for (int place = 0; place < 2; place++) {
        pair->states[place] = header_parse(pair->blocks[place], &pair->headers[place]);
        if (pair->states[place] == HEADER_UNCHECKED)
            return store_no_memory(error);
    }
    return SS_OK;
}

int newest_header(const struct header_pair *pair, const uint8_t *id)
{
    int newest = -1;

    for (int place = 0; place < 2; place++)
        if (pair->states[place] == HEADER_WHOLE &&
            (!id || memcmp(pair->headers[place].id, id, DATABASE_ID_BYTES) == 0) &&
            (newest < 0 || pair->headers[place].commit > pair->headers[newest].commit))
            newest = place;
    return newest;
}

static ss_status not_a_database(const struct store *store, const char *what, const char *command,
                                struct ss_error *error)
{
    ss_fail(error, SS_INVALID, "%s is %s%s%s", store->shown_path, what, command,
            *command ? store->shown_path : "");
    error->sqlite_code = CODE_NOT_A_DATABASE;
    return SS_INVALID;
}

bool is_too_new(const struct header_pair *pair)
{
    return pair->states[0] == HEADER_TOO_NEW || pair->states[1] == HEADER_TOO_NEW;
}

ss_status refuse_later_format(const struct store *store, struct ss_error *error)
{
    return not_a_database(store, "in the format of a later sqlshield: open it with that version", "", error);
}

static ss_status explain_no_header(struct store *store, const struct header_pair *pair,
                                   struct ss_error *error)
{
    if (memcmp(pair->blocks[0], "SQLite format 3", sizeof "SQLite format 3") == 0)
        return not_a_database(store, "a plain SQLite file, and was left as it is. ",
                              "Copy it into a protected database with: sqlshield import NEW.db ", error);
    if (is_too_new(pair))
        return refuse_later_format(store, error);
    if (pair->states[0] == HEADER_FOREIGN && pair->states[1] == HEADER_FOREIGN)
        return not_a_database(store, "not a sqlshield database", "", error);
    memcpy(store->id, pair->blocks[pair->states[0] == HEADER_FOREIGN] + HEADER_ID_AT, DATABASE_ID_BYTES);
    return raise_alarm(store, alarm_at(store, pair->cut_short ? EVENT_TRUNCATED : EVENT_MODIFIED, 0, 0,
                                       "both of its headers are damaged. Put a backup in its place with "
                                       "`sqlshield restore`",
                                       error));
}

static ss_status go_by(struct store *store, const struct header *header, struct ss_error *error)
{
    store->header = *header;
    memcpy(store->id, header->id, DATABASE_ID_BYTES);
    label_log(store);
    return meet_keeper(store, error);
}

/* An adoption that was cut short leaves a header with a new id that no anchor knows; it never happened. */
static ss_status prefer_anchored(struct store *store, const struct header_pair *pair, int newest,
                                 struct ss_error *error)
{
    struct anchor_value value = { 0 };
    struct ss_error later;

    if (go_by(store, &pair->headers[newest], error))
        return error->status;
    if (store->is_backup || pair->states[!newest] != HEADER_WHOLE ||
        memcmp(pair->headers[0].id, pair->headers[1].id, DATABASE_ID_BYTES) == 0 ||
        store->anchor->read(store->anchor, store->id, ANCHOR_AS_IT_IS, &value, &later) || value.commit)
        return SS_OK;
    return go_by(store, &pair->headers[!newest], error);
}

static ss_status identify(struct store *store, const struct store_access *access, struct ss_error *error)
{
    enum purpose purpose = access->purpose;
    struct header_pair pair;

    if (read_headers(store, &pair, error))
        return error->status;

    int place = newest_header(&pair, NULL);
    if (place < 0)
        return explain_no_header(store, &pair, error);
    store->is_backup = pair.headers[place].flags & HEADER_BACKUP;
    if (store->is_backup && purpose != PURPOSE_VERIFY && purpose != PURPOSE_RESTORE)
        return not_a_database(store, "a backup: make a database of it with `sqlshield restore`", "", error);
    if (!store->is_backup && purpose == PURPOSE_RESTORE)
        return ss_fail(error, SS_INVALID,
                       "%s is a database, not a backup: to go on from an old copy, use `sqlshield adopt`",
                       store->shown_path);
    if (prefer_anchored(store, &pair, place, error))
        return error->status;
    store->awaits_adoption = purpose == PURPOSE_ADOPT;
    if (store->is_backup || (store->awaits_adoption && !access->adopts_only_if_current))
        store->anchor = NULL;
    return SS_OK;
}

ss_status store_open(const char *path, const struct store_access *access, struct store **store,
                     struct ss_error *error)
{
    bool to_write = access->purpose == PURPOSE_WRITE || access->purpose == PURPOSE_ADOPT ||
                    access->purpose == PURPOSE_SERVE || access->purpose == PURPOSE_MANAGE;
    ss_status status = open_file(path, NULL, to_write, store, error);

    if (!status) {
        (*store)->secret = *access->secret;
        (*store)->or_key_file = access->or_key_file;
        (*store)->or_keeper = may_be_unattended(access->purpose) &&
                              (access->secret->kind == SLOT_NONE || access->secret->kind == SLOT_KEEPER);
        show_arguments(*store);
        status = identify(*store, access, error);
    }
    /* No anchor would show a commit that came between reading the log and taking the lock. */
    if (!status && access->purpose == PURPOSE_ADOPT && (*store)->writable) {
        medium_call((*store)->file, FILE_AWAIT_WRITE, TURN_MICROSECONDS);
        status = lock_to_write(*store, error);
    }
    return keep_if_opened(status, store);
}

/* Nobody else knows of the file, so it counts as locked, loaded and all loose. */
static ss_status start_afresh(struct store *store, uint32_t flags, struct ss_error *error)
{
    int64_t size = medium_call(store->file, FILE_SIZE, 0);

    if (size < 0)
        return host_status(size, error);
    if (!store->writable || size)
        return ss_fail(error, SS_INVALID, "%s is not an empty file that can be written", store->shown_path);
    store->is_backup = flags & HEADER_BACKUP;
    store->anchor = store->is_backup || *store->header.keeping.name ? NULL : &file_anchor;
    store->header.flags = flags;
    store->loaded = store->write_locked = store->loose = true;
    store->knows_free_slots = store->reuses_slots = true;
    if (!random_bytes(store->id, DATABASE_ID_BYTES))
        return store_no_memory(error);
    label_log(store);
    return choose_new_key(store, error);
}

ss_status store_create(const char *path, const struct secret *secret, bool encrypts, struct store **store,
                       struct ss_error *error)
{
    ss_status status = open_file(path, NULL, true, store, error);

    if (!status && !(status = start_afresh(*store, encrypts ? HEADER_ENCRYPTED : 0, error)))
        status = store_change_keys(*store, &(struct key_change){ .add = secret, .label = "" }, error);
    return keep_if_opened(status, store);
}

static ss_status start_as_copy(struct store *store, struct store *source, struct ss_error *error)
{
    struct header *header = &store->header;
    struct reader annex;

    memcpy(header->key_slots, source->header.key_slots, sizeof header->key_slots);
    header->key_slot_count = source->header.key_slot_count;
    header->keeping = source->header.keeping;
    header->last_key_number = source->header.last_key_number;
    store->end.value.commit = source->end.value.commit - 1; /* so the copy gets the source's number */
    if (store_annex(source, &annex, error) || annex_copy(&store->annex, annex, error) ||
        start_afresh(store, HEADER_ENCRYPTED | (source->is_backup ? 0 : HEADER_BACKUP), error))
        return error->status;
    if (store->is_backup)
        memcpy(store->id, source->id, DATABASE_ID_BYTES);
    return SS_OK;
}

ss_status store_create_copy(const char *path, struct store *source, struct store **store,
                            struct ss_error *error)
{
    ss_status status = open_file(path, NULL, true, store, error);

    return keep_if_opened(status ? status : start_as_copy(*store, source, error), store);
}

ss_status store_create_backup(struct inner_file *file, struct store *source, struct store **store,
                              struct ss_error *error)
{
    *store = NULL;
    if (source->is_backup)
        return ss_fail(error, SS_INVALID, "%s is a backup already", source->shown_path);

    ss_status status = open_file("backup", file, true, store, error);
    return keep_if_opened(status ? status : start_as_copy(*store, source, error), store);
}

struct store_facts store_facts(const struct store *store)
{
    return (struct store_facts){ .path = store->path,
                                 .id = store->id,
                                 .header = &store->header,
                                 .commit = store->end_commit,
                                 .writable = store->writable,
                                 .log_name_is_taken = store->log_name_is_taken,
                                 .lost_annex = store->lost_annex,
                                 .was_released = store->secret.kind == SLOT_KEEPER,
                                 .key_name = store->key_name };
}
