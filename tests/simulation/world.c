#include "simulation/world.h"

#include <malloc.h>

#include "simulation/nonces.h"
#include "sqlshield_u.h"
#include "support/testing.h"

struct world world;
const struct secret owner_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, "the owner's" };
const struct secret guest_key = { SLOT_RECOVERY, SECRET_KEY_BYTES, "a guest's" };

uint64_t world_below(uint64_t bound)
{
    return random_below(&world.seed, bound);
}

static void kill_all(void)
{
    user_kill(&world.first);
    user_kill(&world.second);
    user_kill(&world.tool);
}

/* Thousands of short runs would spend most of their time on getting memory from the kernel again. */
int world_set_up(void **state)
{
    (void)state;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, (int)GIB);
    return (int)ecall_start(64 * MIB, 0);
}

int world_tear_down(void **state)
{
    (void)state;
    kill_all();
    disk_reset();
    nonces_forget();
    return 0;
}

void world_start(uint64_t seed)
{
    kill_all();
    host_reset(seed);
    history_reset();
    world =
        (struct world){ .seed = seed, .actor = &world.first, .is_encrypted = seed % 3 ? IS_TRUE : IS_FALSE };
    disk_create(DATABASE);
    assert_ok(user_open_as(&world.tool, DATABASE, PURPOSE_CREATE, &owner_key));
    assert_ok(user_close(&world.tool));
    disk_sync_folder();
}

void world_lose_power(void)
{
    kill_all();
    host_lose_power();
}

void world_require_calm(void)
{
    if (host.event_count)
        fail_msg("a false alarm of kind %d", (int)host.last_event.kind);
    if (host.misuse)
        fail_msg("%s", host.misuse);
    assert_int_equal(nonce_count().repeated, 0);
}

/* A mode that encrypts would convert a file that is not encrypted, so in doubt the file chooses. */
ss_status user_open_as(struct user *user, const char *path, enum purpose purpose, const struct secret *secret)
{
    uint64_t kind = world_below(3);
    struct database_settings settings = { .warm_size = WARM_SIZE_MIN };

    if (purpose == PURPOSE_CREATE || (purpose == PURPOSE_WRITE && world.is_encrypted != IN_DOUBT))
        settings.mode = vme_mode_with(kind > 0, kind > 1, world.is_encrypted == IS_TRUE);
    host.process = &user->process;
    *user = (struct user){ 0 };

    ss_status status = database_open(&user->database, path, purpose, secret, &settings, &user->error);
    user->view.file = user->snapshot.file = user->database.file;
    return status;
}

ss_status user_open(struct user *user)
{
    host.process = &user->process;
    return user->database.file ? SS_OK : user_open_as(user, DATABASE, PURPOSE_WRITE, &owner_key);
}

static ss_status close_database(struct user *user)
{
    bool log_remains = false;

    host.process = &user->process;
    if (user->database.file) {
        vme_end_read(&user->view);
        vme_end_read(&user->snapshot);
    }
    user->held = user->seen = NULL;
    user->must_reopen = false;
    return database_close(&user->database, &log_remains, &user->error);
}

ss_status user_close(struct user *user)
{
    const struct state *seen = user->seen;
    ss_status released = user_release_snapshot(user), status = close_database(user);

    if (!status)
        history_acknowledge(seen);
    return released ? released : status;
}

void user_kill(struct user *user)
{
    user->process.killed = true;
    close_database(user);
    user->process.killed = false;
}

static void require_fact(enum fact fact, bool found)
{
    assert_true(fact == IN_DOUBT || found == (fact == IS_TRUE));
}

static const struct header *header_of(const struct user *user)
{
    return store_facts(vme_store(user->database.file)).header;
}

static ss_status check_annex(struct user *user)
{
    uint64_t serial = 0;
    ss_status status = annex_identify(user->database.file, &serial, &user->error);

    if (!status)
        assert_in_range(serial, world.annex_acknowledged, world.annex_offered);
    return status;
}

ss_status user_begin_read(struct user *user)
{
    const struct state *state = NULL, *acknowledged = history_acknowledged();
    ss_status status = user_open(user);

    if (status)
        return status;
    vme_end_read(&user->view);
    if ((status = vme_begin_read(&user->view)) || (status = history_identify(&user->view, &state)))
        return vme_explain(user->database.vme, status, &user->error);
    state_require_after(state, acknowledged);
    state_require_after(state, user->seen ? user->seen : state);
    require_fact(world.is_encrypted, header_of(user)->flags & HEADER_ENCRYPTED);
    require_fact(world.has_guest, header_of(user)->key_slot_count > 1);
    user->seen = state;
    return check_annex(user);
}

/* A process keeps the write lock until it has settled, and while a snapshot of its own needs loose pages. And
 * the writer's own snapshot keeps it from seeing what the other has settled. */
static ss_status make_way_for(struct user *writer)
{
    struct user *other = other_than(writer);

    host.process = &other->process;
    if (other->database.file && !store_is_settled(vme_store(other->database.file)))
        return vme_settle(other->database.file, &other->error);
    assert_true(writer->held || other->held);
    return user_release_snapshot(writer->held ? writer : other);
}

/* An adoption can still take up a change of keys that was never anchored, until a writer has mended it. */
ss_status user_begin_write(struct user *user)
{
    ss_status status = SS_OK;

    while (!status && !(status = user_begin_read(user)) && (status = vme_begin_write(&user->view)) == SS_BUSY)
        status = world.expects_busy ? SS_BUSY : make_way_for(user);
    if (status)
        return status;
    world.is_encrypted = header_of(user)->flags & HEADER_ENCRYPTED ? IS_TRUE : IS_FALSE;
    world.has_guest = header_of(user)->key_slot_count > 1 ? IS_TRUE : IS_FALSE;
    return SS_OK;
}

ss_status user_publish(struct user *user, struct state *state)
{
    state->offered = true;

    ss_status status = vme_commit(&user->view);
    if (!status)
        user->seen = state;
    vme_end_read(&user->view);
    return status;
}

ss_status user_settle(struct user *user)
{
    host.process = &user->process;

    ss_status status = database_settle(&user->database, &user->error);
    if (!status && !user->database.defers)
        history_acknowledge(user->seen);
    return status;
}

ss_status user_release_snapshot(struct user *user)
{
    if (!user->held)
        return SS_OK;
    host.process = &user->process;

    ss_status status = state_compare(user->held, &user->snapshot);
    vme_end_read(&user->snapshot);
    user->held = NULL;
    return status;
}
