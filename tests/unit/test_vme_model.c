/* Holds a VME file against plain byte arrays, one for each view, under random operations. The arrays stand
 * for stretches of the file that lie far apart, so that the map grows several levels. SEED=N replays one run.
 */
#include <stdio.h>
#include <stdlib.h>

#include "support/fake_host.h"
#include "support/testing.h"
#include "vme/file.h"

enum {
    VIEWS = 4,
    PINS = 40,
    STRETCHES = 3,
    STRETCH_BYTES = 220 * VME_PAGE_SIZE,
    SPAN_MAX = 24 * VME_PAGE_SIZE,
    STEPS = 2500
};

static const uint64_t stretch_starts[STRETCHES] = { 0, 10300 * (uint64_t)VME_PAGE_SIZE,
                                                    20700 * (uint64_t)VME_PAGE_SIZE };

struct model {
    uint8_t bytes[STRETCHES][STRETCH_BYTES];
    uint64_t size;
    unsigned commit;
};

struct user {
    struct vme_view view;
    struct model model;
    const uint8_t *pins[PINS];
    const uint8_t *pinned_models[PINS];
    size_t pin_count;
};

static struct world {
    uint64_t seed;
    bool host_refuses; /* so any call may fail with SS_HOST */
    unsigned refusals;
    struct vme *vme;
    struct model committed;
    struct user users[VIEWS];
} world;

static uint64_t below(uint64_t bound)
{
    return random_below(&world.seed, bound);
}

static bool succeeded(ss_status status)
{
    if (status == SS_HOST && world.host_refuses)
        world.refusals++;
    else
        assert_ok(status);
    return status == SS_OK;
}

static void unpin_all(struct user *user)
{
    for (; user->pin_count; user->pin_count--) {
        assert_memory_equal(user->pins[user->pin_count - 1], user->pinned_models[user->pin_count - 1],
                            VME_PAGE_SIZE);
        vme_unpin(&user->view, user->pins[user->pin_count - 1]);
    }
}

static void restart(struct user *user)
{
    unpin_all(user);
    vme_end_read(&user->view);
    vme_begin_read(&user->view);
    user->model = world.committed;
}

struct span {
    uint64_t offset;
    uint8_t *model;
    size_t size;
};

static struct span random_span(struct user *user)
{
    size_t unit = below(2) ? VME_PAGE_SIZE : 1, stretch = below(4) ? below(STRETCHES) : 0;
    size_t size = (1 + below(SPAN_MAX / unit)) * unit, within = below((STRETCH_BYTES - size) / unit) * unit;

    return (struct span){ stretch_starts[stretch] + within, user->model.bytes[stretch] + within, size };
}

static void read_some(struct user *user)
{
    static uint8_t got[SPAN_MAX];
    struct span span = random_span(user);

    assert_int_equal(vme_size(&user->view), user->model.size);
    if (succeeded(vme_read(&user->view, span.offset, got, span.size)))
        assert_int_equal(memcmp(got, span.model, span.size), 0);
}

static void pin_some(struct user *user)
{
    for (uint64_t count = below(PINS); count && user->pin_count < PINS; count--) {
        struct span span = random_span(user);
        const uint8_t *page = NULL;

        if (succeeded(vme_pin(&user->view, span.offset / VME_PAGE_SIZE, &page)) && page) {
            user->pins[user->pin_count] = page;
            user->pinned_models[user->pin_count++] = span.model - span.offset % VME_PAGE_SIZE;
        }
    }
}

/* A writer's own changes may show through its pins or not, so it gives them up first. */
static bool begin_change(struct user *user)
{
    bool blocked = user->model.commit != world.committed.commit;

    unpin_all(user);
    if (user->view.writing)
        return true;
    for (size_t i = 0; i < VIEWS; i++)
        blocked |= world.users[i].view.writing;
    if (blocked)
        assert_int_equal(vme_begin_write(&user->view), SS_BUSY);
    return !blocked && succeeded(vme_begin_write(&user->view));
}

static void end_change(struct user *user, ss_status status)
{
    if (!succeeded(status)) {
        if (world.committed.size)
            assert_int_equal(vme_commit(&user->view), status);
        restart(user);
    }
}

static void write_some(struct user *user)
{
    struct span span = random_span(user);

    if (!begin_change(user))
        return;
    for (size_t i = 0; i < span.size; i += 61)
        span.model[i] = (uint8_t)below(256);
    if (span.offset + span.size > user->model.size)
        user->model.size = span.offset + span.size;
    end_change(user, vme_write(&user->view, span.offset, span.model, span.size));
}

static void truncate_some(struct user *user)
{
    uint64_t size = below(8) ? random_span(user).offset : 0;

    if (below(3) || !begin_change(user))
        return;
    user->model.size = size;
    for (size_t i = 0; i < STRETCHES; i++) {
        uint64_t kept = size > stretch_starts[i] ? size - stretch_starts[i] : 0;

        if (kept < STRETCH_BYTES)
            memset(user->model.bytes[i] + kept, 0, STRETCH_BYTES - kept);
    }
    end_change(user, vme_truncate(&user->view, size));
}

static void commit(struct user *user)
{
    if (!user->view.writing)
        return;
    assert_ok(vme_commit(&user->view));
    user->model.commit++;
    world.committed = user->model;
}

static void configure(struct user *user)
{
    struct ss_error error;
    uint64_t choice = below(3);
    bool pinned = false;

    (void)user;
    for (size_t i = 0; i < VIEWS; i++) {
        if (below(4))
            unpin_all(&world.users[i]);
        pinned |= world.users[i].pin_count > 0;
    }

    ss_status status = choice == 0   ? vme_set_mode(world.vme, &vme_modes[below(VME_MODE_COUNT)], &error)
                       : choice == 1 ? vme_set_warm_size(world.vme, WARM_SIZE_MIN << below(6), &error)
                                     : vme_purge(world.vme, &error);
    if (pinned)
        assert_int_equal(status, SS_BUSY);
    else
        succeeded(status);
}

static void take_a_step(void)
{
    static const struct {
        void (*act)(struct user *user);
        unsigned weight;
    } actions[] = { { read_some, 25 }, { write_some, 45 }, { truncate_some, 2 }, { pin_some, 8 },
                    { unpin_all, 3 },  { commit, 9 },      { restart, 6 },       { configure, 2 } };
    uint64_t choice = below(100);
    size_t action = 0;

    while (choice >= actions[action].weight)
        choice -= actions[action++].weight;
    actions[action].act(&world.users[below(2) ? 0 : below(VIEWS)]);
}

static void run_seed(uint64_t seed, bool host_refuses)
{
    struct vme_file *file = NULL;
    struct ss_error error;

    printf("seed %llu\n", (unsigned long long)seed);
    memset(&world, 0, sizeof world);
    world.seed = seed;
    world.host_refuses = host_refuses;
    fake_host.mappings_allowed = host_refuses;
    assert_ok(vme_create(&vme_modes[seed % VME_MODE_COUNT], WARM_SIZE_MIN, &world.vme, &error));
    if (!host_refuses && seed % 3 == 2)
        vme_limit_cold_memory(world.vme, MIB);
    assert_ok(vme_file_create(world.vme, "the file", &file));
    for (size_t i = 0; i < VIEWS; i++) {
        world.users[i].view.file = file;
        restart(&world.users[i]);
    }
    for (unsigned step = 0; step < STEPS; step++)
        take_a_step();

    fake_host.mappings_allowed = 0;
    world.host_refuses = false;
    for (size_t i = 0; i < VIEWS; i++) {
        restart(&world.users[i]);
        for (unsigned reads = 0; reads < 50; reads++)
            read_some(&world.users[i]);
    }
    vme_file_destroy(file);
    assert_int_equal(vme_stats(world.vme).warm_bytes, 0);
    assert_int_equal(vme_stats(world.vme).cold_bytes, 0);
    vme_destroy(world.vme);
}

/* Returns how often the host's refusal was met. */
static unsigned run_seeds(bool host_refuses)
{
    const char *chosen = getenv("SEED");
    uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 0;
    unsigned refusals = 0;

    for (uint64_t seed = first; seed < first + (chosen ? 1 : VME_MODE_COUNT); seed++) {
        run_seed(seed, host_refuses);
        refusals += world.refusals;
    }
    return refusals;
}

TEST(the_vme_acts_as_byte_arrays)
{
    assert_int_equal(run_seeds(false), 0);
}

TEST(and_loses_nothing_committed_when_the_cold_store_cannot_grow)
{
    assert_true(run_seeds(true) > 0 || getenv("SEED"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vme_acts_as_byte_arrays),
        cmocka_unit_test(and_loses_nothing_committed_when_the_cold_store_cannot_grow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
