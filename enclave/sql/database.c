#include "sql/database.h"

#include <stdatomic.h>

#include <openssl/crypto.h>

#include "platform/epc.h"
#include "store/kept.h"

/* A file may be larger than the host's memory, and so may VACUUM's copy of it, or a sort. */
#define COLD_MEMORY_BESIDE_A_FILE (256 * MIB)

enum {
    KEY_CHANGE_TRIES = 100,
    MICROSECONDS_BETWEEN_TRIES = TURN_MICROSECONDS / KEY_CHANGE_TRIES
};

static struct lock files_lock = LOCK_INITIALIZER;
static struct database *first_with_a_file;

static ss_status create_vme(struct database *database, const struct vme_mode *mode, uint64_t warm_size,
                            struct ss_error *error)
{
    return vme_create(mode, warm_size ? warm_size : default_warm_size(enclave_facts(), epc_size()),
                      &database->vme, error);
}

ss_status database_create(struct database *database, const struct vme_mode *mode, uint64_t warm_size,
                          struct ss_error *error)
{
    *database = (struct database){ 0 };

    ss_status status = create_vme(database, mode ? mode : vme_default_mode, warm_size, error);
    if (!status && (status = vme_file_create(database->vme, "the database", &database->file))) {
        vme_explain(database->vme, status, error);
        database_destroy(database);
    }
    return status;
}

static bool is_encrypted(const struct store *store)
{
    return store_facts(store).header->flags & HEADER_ENCRYPTED;
}

/* Without SQL every page is read once, so a warm store would only take memory. */
static const struct vme_mode *default_mode(enum purpose purpose, const struct store *store)
{
    bool runs_sql = purpose == PURPOSE_WRITE || purpose == PURPOSE_READ || purpose == PURPOSE_SERVE;

    return vme_mode_with(runs_sql, runs_sql, is_encrypted(store));
}

static ss_status create_file(struct database *database, const char *path,
                             const struct database_settings *settings, struct store **store,
                             struct ss_error *error)
{
    bool encrypts = !settings->mode || settings->mode->encrypts;

    if (store_create(path, &database->secret, encrypts, store, error))
        return error->status;
    if (store_choose_anchor(*store, &settings->anchor, error) ||
        create_vme(database, default_mode(PURPOSE_CREATE, *store), 0, error) ||
        vme_fill_store(database->vme, *store, NULL, NULL, error)) {
        store_close(*store);
        return error->status;
    }
    return SS_OK;
}

static ss_status open_file(struct database *database, const char *path,
                           const struct database_settings *settings, struct store **store,
                           struct ss_error *error)
{
    struct store_access access = { database->purpose, &database->secret,
                                   .adopts_only_if_current = settings->anchor.only_if_current };

    if (store_open(path, &access, store, error))
        return error->status;
    if (create_vme(database, settings->mode ? settings->mode : default_mode(database->purpose, *store),
                   settings->warm_size, error)) {
        store_close(*store);
        return error->status;
    }
    vme_limit_cold_memory(database->vme, COLD_MEMORY_BESIDE_A_FILE);
    vme_watch_damage(database->vme, settings->watch);
    return SS_OK;
}

/* The mode is set once more, because until the file was read its flags were only the host's word. A key from
 * the keeper gives the host no say in it. */
static ss_status load(struct database *database, const char *path, const struct database_settings *settings,
                      struct ss_error *error)
{
    struct store *store = NULL;

    if ((database->purpose == PURPOSE_CREATE ? create_file : open_file)(database, path, settings, &store,
                                                                        error) ||
        vme_file_open(database->vme, store, &database->file, error))
        return error->status;

    bool was_released = store_facts(store).was_released;
    if (was_released)
        database->secret = (struct secret){ .kind = SLOT_KEEPER };
    return database_set_mode(
        database, settings->mode && !was_released ? settings->mode : default_mode(database->purpose, store),
        error);
}

static ss_status change_keys(struct database *database, const struct key_change *change,
                             struct ss_error *error)
{
    bool leaves_old_pages = false;
    ss_status status = vme_change_keys(database->file, change, &leaves_old_pages, error);

    database->leaves_old_pages = leaves_old_pages;
    return status;
}

ss_status database_change_keys(struct database *database, const struct key_change *change,
                               struct ss_error *error)
{
    ss_status status = change_keys(database, change, error);

    for (unsigned tries = 1; tries < KEY_CHANGE_TRIES && status == SS_BUSY; tries++) {
        vme_await_turn(database->file, MICROSECONDS_BETWEEN_TRIES);
        status = change_keys(database, change, error);
    }
    return status;
}

/* Whoever can open a copy must not be able to read the original, so the key is rotated. But neither damage
 * nor a full disk is to keep an owner from what is left, so without that it is tried once more, from the
 * start. */
static ss_status adopt(struct database *database, const char *path, const struct database_settings *settings,
                       struct ss_error *error)
{
    struct key_change change = { .adopts = true, .rotates = true, .anchor = settings->anchor };
    bool log_remains = false;

    if (!change_keys(database, &change, error))
        return SS_OK;
    /* Whoever knows the old key could move the new anchor. */
    if (change.anchor.kind == ANCHOR_AT_A_KEEPER || change.anchor.only_if_current)
        return error->status;
    /* After a failed sync or anchor move, another try would overwrite the only header that is anchored. */
    if (!store_is_settled(vme_store(database->file)))
        return error->status;
    vme_file_close(database->file, &log_remains, error);
    vme_destroy(database->vme);
    database->file = NULL;
    database->vme = NULL;
    database->shares_key = true;
    change.rotates = false;
    return load(database, path, settings, error) ? error->status : change_keys(database, &change, error);
}

ss_status database_open(struct database *database, const char *path, enum purpose purpose,
                        const struct secret *secret, const struct database_settings *settings,
                        struct ss_error *error)
{
    if (is_unattended(secret->kind) && !may_be_unattended(purpose))
        return ss_fail(error, SS_REFUSED,
                       "a sealed slot serves only to start a server, verify and back up: this takes an "
                       "owner's key file, "
                       "passphrase or recovery key");
    *database = (struct database){ .purpose = purpose, .secret = *secret };
    if (load(database, path, settings, error) ||
        (purpose == PURPOSE_ADOPT && adopt(database, path, settings, error))) {
        database_destroy(database);
        return error->status;
    }
    lock_acquire(&files_lock);
    database->next = first_with_a_file;
    first_with_a_file = database;
    lock_release(&files_lock);
    return SS_OK;
}

static void delist(const struct database *database)
{
    lock_acquire(&files_lock);
    for (struct database **link = &first_with_a_file; *link; link = &(*link)->next)
        if (*link == database) {
            *link = database->next;
            break;
        }
    lock_release(&files_lock);
}

ss_status database_close(struct database *database, bool *log_remains, struct ss_error *error)
{
    ss_status status = SS_OK;

    *log_remains = false;
    delist(database);
    if (database->file && vme_store(database->file))
        status = vme_file_close(database->file, log_remains, error);
    else if (database->file)
        vme_file_destroy(database->file);
    vme_destroy(database->vme);
    kv_destroy(database->kv);
    OPENSSL_cleanse(&database->secret, sizeof database->secret);
    *database = (struct database){ 0 };
    return status;
}

ss_status database_close_telling(struct database *database, struct ss_error *outcome)
{
    const struct store *store = database->file ? vme_store(database->file) : NULL;
    struct ss_error error;
    bool log_remains = false;

    ss_fail(outcome, SS_OK, "%s", "");
    if (store && store_facts(store).log_name_is_taken)
        ss_fail(outcome, SS_OK,
                "Note: %.700s-log is not this database's log. It was left alone, which makes commits "
                "slower: move it away",
                store_facts(store).path);
    if (database_close(database, &log_remains, &error))
        *outcome = error;
    else if (log_remains)
        ss_fail(outcome, SS_OK,
                "every commit is safe, but the latest are in the -log file beside the database: keep the two "
                "together. They could not be merged: %.700s",
                error.message);
    return outcome->status;
}

void database_destroy(struct database *database)
{
    struct ss_error unreported;
    bool log_remains = false;

    database_close(database, &log_remains, &unreported);
}

ss_status database_settle(struct database *database, struct ss_error *error)
{
    return !database->file || database->defers ? SS_OK : vme_settle(database->file, error);
}

void database_settle_all(void)
{
    struct ss_error kept_by_the_store;

    lock_acquire(&files_lock);
    for (struct database *database = first_with_a_file; database; database = database->next) {
        if (database->defers)
            vme_settle(database->file, &kept_by_the_store);
        vme_tick(database->vme);
    }
    lock_release(&files_lock);
}

/* Other threads may be changing a held file's header. If it cannot be read, neither can it be encrypted. */
static bool stays_encrypted(struct vme_file *file)
{
    struct header header;
    struct ss_error unreported;
    uint64_t commit = 0;

    if (!store_is_held(vme_store(file)))
        return is_encrypted(vme_store(file));

    bool encrypted = !vme_read_header(file, &header, &commit, &unreported) && header.flags & HEADER_ENCRYPTED;
    OPENSSL_cleanse(&header, sizeof header);
    return encrypted;
}

ss_status database_set_mode(struct database *database, const struct vme_mode *mode, struct ss_error *error)
{
    const struct store *store = vme_store(database->file);
    struct vme_mode before = vme_stats(database->vme).mode;
    struct ss_error unreported;
    ss_status status = vme_set_mode(database->vme, mode, error);

    if (status || !store || !mode->encrypts || stays_encrypted(database->file))
        return status;
    status = change_keys(database, &(struct key_change){ .rotates = true, .encrypts = true }, error);
    if (status) /* the mode must not claim what the file does not have */
        vme_set_mode(database->vme, &before, &unreported);
    return status;
}

ss_status database_attach(struct database *database, const char *path, struct vme_file **file,
                          struct ss_error *error)
{
    struct store_access access = { PURPOSE_READ, &database->secret, .or_key_file = true };
    struct store *store = NULL;

    return store_open(path, &access, &store, error) ? error->status
                                                    : vme_file_open(database->vme, store, file, error);
}

void database_log(const struct database *database, enum event_kind kind)
{
    store_log_event(vme_store(database->file), &(struct event){ .kind = kind });
}

const char *database_take_notice(struct database *database)
{
    bool leaves_old_pages = atomic_exchange(&database->leaves_old_pages, false);

    if (database->purpose == PURPOSE_ADOPT && store_facts(vme_store(database->file)).lost_annex)
        return database->shares_key
                   ? "the file is damaged: its users and its server key are lost, and it keeps the data key "
                     "that its other copies have. Run `sqlshield verify`, `sqlshield key rotate` and "
                     "`sqlshield user add`"
                   : "the pages that held its users and its server key were damaged, so it has none now: add "
                     "the users again with `sqlshield user add`";
    if (database->shares_key)
        return "the file is damaged or the disk is full, so it keeps the data key that its other copies "
               "have. "
               "Run `sqlshield verify`, and `sqlshield key rotate` before anyone else gets a key to it";
    return leaves_old_pages
               ? "the file's free space still holds pages as they were before, since another process "
                 "was reading them or the disk failed: run `sqlshield key rotate` again later"
               : NULL;
}
