#include "fuzz/support/forgery_uses.h"

#include "access/roster.h"
#include "sql/verify.h"

enum {
    /* A file that claims more may rightly take long, so it gets errors in place of a verdict. */
    SMALL_PAGES = 1024,
    CALLS_MAX = 20000
};

static const uint64_t used_pages[] = { 0, 1, 2, 101, 102, 150 };
static const struct secret spare_key = { SLOT_PASSPHRASE, 10, "spare word" };

static struct database database;
static struct vme_view view;
static struct ss_error error;
static bool is_large;

static bool has_gone_on_too_long(enum host_call call)
{
    require(is_large || host.calls[call] < CALLS_MAX);
    return host.calls[call] >= CALLS_MAX;
}

static ss_status open_to(enum purpose purpose, struct database_settings settings)
{
    ss_status status = machine_open(&database, purpose, settings);

    view = (struct vme_view){ .file = database.file };
    if (status || (status = vme_begin_read(&view)))
        return status;
    is_large = vme_size(&view) > SMALL_PAGES * PAGE_BYTES ||
               store_facts(vme_store(database.file)).header->slot_count > SMALL_PAGES;
    return SS_OK;
}

static ss_status finish(ss_status status)
{
    if (database.file)
        vme_end_read(&view);

    ss_status closing = database_close_telling(&database, &error);

    return status ? status : closing;
}

static ss_status mark(uint64_t page, uint8_t byte)
{
    return vme_write(&view, page * PAGE_BYTES + 1, &byte, 1);
}

static ss_status commit(void)
{
    ss_status status = vme_commit(&view);

    return status ? status : database_settle(&database, &error);
}

static ss_status mark_used_pages(size_t count, uint8_t byte)
{
    ss_status status = vme_begin_write(&view);

    for (size_t i = 0; i < count && !status; i++)
        status = mark(used_pages[i], byte);
    return status ? status : commit();
}

static ss_status add_users(struct roster *roster, const void *context, struct ss_error *failure)
{
    const struct credential key = { CREDENTIAL_KEY, machine_key.bytes, PUBLIC_KEY_BYTES },
                            password = { CREDENTIAL_PASSWORD, spare_key.bytes, spare_key.size };
    struct user ann, ben;

    (void)context;
    return user_create(&ann, "ann", ROLE_OWNER, key, failure) || roster_add(roster, &ann, failure) ||
                   user_create(&ben, "ben", ROLE_MEMBER, password, failure) ||
                   roster_add(roster, &ben, failure)
               ? failure->status
               : SS_OK;
}

void make_forgers_model(struct machine_state *state)
{
    machine_start();
    require(!open_to(PURPOSE_WRITE, (struct database_settings){ 0 }));
    require(!mark_used_pages(COUNT_OF(used_pages), 1) && !vme_begin_write(&view) &&
            !vme_truncate(&view, 160 * PAGE_BYTES) && !commit());
    vme_end_read(&view);
    require(!roster_change(&database, (struct key_change){ .add = &spare_key, .label = "spare" }, add_users,
                           NULL, &error));
    require(!vme_begin_read(&view) && !mark_used_pages(2, 2) && !finish(SS_OK));

    require(!open_to(PURPOSE_WRITE, (struct database_settings){ 0 }) && !mark_used_pages(4, 3));
    require(!vme_begin_write(&view) && !vme_truncate(&view, 210 * PAGE_BYTES) && !mark(205, 4) &&
            !mark(1, 4) && !commit());
    require(!vme_begin_write(&view) && !vme_truncate(&view, 207 * PAGE_BYTES) && !commit());
    machine_save(state);
    require(state->log.size && !finish(SS_OK));
}

static ss_status read_everything(void)
{
    uint8_t page[PAGE_BYTES];
    struct roster roster;
    ss_status status = roster_read(&database, &roster, &error);

    roster_wipe(&roster);
    for (uint64_t at = 0; at < smaller(vme_size(&view), 256 * PAGE_BYTES) && !status; at += PAGE_BYTES)
        status = vme_read(&view, at, page, sizeof page);
    return status ? status : vme_read(&view, vme_size(&view) - 1, page, 1);
}

static ss_status write_and_checkpoint(void)
{
    ss_status status = mark_used_pages(COUNT_OF(used_pages), 5);

    if (status || (status = finish(SS_OK)) ||
        (status = open_to(PURPOSE_READ, (struct database_settings){ 0 })))
        return status;
    return read_everything();
}

/* Each page that goes is kept for older snapshots, a hole too. */
static ss_status shrink(void)
{
    ss_status status = vme_begin_write(&view);

    if (status || is_large || (status = vme_truncate(&view, 2 * PAGE_BYTES)))
        return status;
    vme_shrink_at_commit(&view);
    return commit();
}

static ss_status rotate_key(void)
{
    vme_end_read(&view);
    return is_large ? SS_OK
                    : database_change_keys(&database, &(struct key_change){ .rotates = true }, &error);
}

static ss_status back_up(void)
{
    struct store *copy = NULL;

    disk_create("/copy");

    ss_status status = store_create_copy("/copy", vme_store(database.file), &copy, &error);

    if (!status && !is_large)
        status = vme_fill_store(database.vme, copy, &view, NULL, &error);
    store_close(copy);
    return status;
}

static ss_status verify(void)
{
    struct verification verification = { 0 };
    struct writer report = { 0 };
    const char *notice = NULL;
    ss_status status =
        open_to(PURPOSE_VERIFY, (struct database_settings){ .watch = verification_watch(&verification) });

    while (!status && !is_large &&
           (!verification.view.file || verification.checked < verification.page_count))
        status = verification_step(&verification, &database, &error);
    if (!status && !is_large)
        status = verification_report(&verification, NULL, NULL, &report, &notice, &error);
    writer_free(&report);
    if (database.file)
        vme_end_read(&view);
    verification_end(&verification);
    return status;
}

/* It copies every page, so the size is looked at first. */
static ss_status adopt(void)
{
    bool is_small = !open_to(PURPOSE_READ, (struct database_settings){ 0 }) && !is_large;

    finish(SS_OK);
    is_large = !is_small;
    view = (struct vme_view){ 0 };
    return machine_open(&database, PURPOSE_ADOPT, (struct database_settings){ 0 });
}

ss_status use_forgery(unsigned use)
{
    static const struct {
        ss_status (*work)(void);
        enum purpose purpose; /* 0 if the work opens it */
        bool has_no_warm_store;
    } uses[FORGERY_USES] = {
        { read_everything, PURPOSE_READ, false },
        { write_and_checkpoint, PURPOSE_WRITE, false },
        { write_and_checkpoint, PURPOSE_WRITE, true },
        { shrink, PURPOSE_WRITE, false },
        { rotate_key, PURPOSE_WRITE, false },
        { back_up, PURPOSE_BACK_UP, false },
        { verify, 0, false },
        { adopt, 0, false },
    };
    struct database_settings settings = { .mode = uses[use].has_no_warm_store
                                                      ? vme_mode_with(false, false, true)
                                                      : NULL };

    is_large = false;
    host.fails = has_gone_on_too_long;

    ss_status status = uses[use].purpose ? open_to(uses[use].purpose, settings) : SS_OK;

    status = status ? status : uses[use].work();
    view.file = database.file;
    return finish(status);
}
