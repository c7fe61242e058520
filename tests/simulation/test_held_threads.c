/* A held file under a server's threads: writers, readers, a backup, changes of the annex, and one that
 * settles and ticks. Every commit writes the count of commits to each of a few pages. */
#include <sched.h>

#include "simulation/script.h"
#include "sql/backup.h"

enum {
    PAGES = 24,
    COMMITS_EACH = 60,
    COMMITS_A_CHECKPOINT = 7,
    WRITERS = 2
};

struct worker {
    bool (*turn)(void);
    pthread_t thread;
    unsigned turns; /* 0: for as long as any other has some left */
    bool failed;
};

static _Atomic unsigned unfinished;
static struct backup *last_backup;
static uint64_t annexes;

static struct vme_file *file(void)
{
    return world.first.database.file;
}

static bool read_count(const struct vme_view *view, uint64_t *count)
{
    for (uint64_t page = 0, found = 0; page < PAGES; page++, *count = found)
        if (vme_read(view, page * PAGE_BYTES, &found, sizeof found) || (page && found != *count))
            return false;
    return true;
}

static bool write_count(struct vme_view *view, uint64_t count)
{
    for (uint64_t page = 0; page < PAGES; page++)
        if (vme_write(view, page * PAGE_BYTES, &count, sizeof count))
            return false;
    if (count % COMMITS_A_CHECKPOINT == 0)
        vme_shrink_at_commit(view);
    return !vme_commit(view);
}

static bool commit_one(void)
{
    struct vme_view view = { .file = file() };
    ss_status status = SS_BUSY;
    uint64_t count = 0;

    while (status == SS_BUSY) {
        vme_end_read(&view);
        sched_yield();
        if (!(status = vme_begin_read(&view)))
            status = vme_begin_write(&view);
    }

    uint64_t before = vme_snapshot_commit(&view);
    bool done = !status && read_count(&view, &count) && write_count(&view, count + 1) &&
                vme_snapshot_commit(&view) > before;
    vme_end_read(&view);
    return done;
}

static bool read_anchored(void)
{
    static _Thread_local uint64_t last_count;
    struct vme_view view = { .file = file(), .anchored_only = true };
    uint64_t count = 0;
    bool done = !vme_begin_read(&view) && vme_snapshot_commit(&view) <= vme_anchored_commit(file()) &&
                read_count(&view, &count) && count >= last_count && store_facts(vme_store(file())).writable;

    vme_end_read(&view);
    last_count = count;
    return done;
}

static bool settle_and_tick(void)
{
    struct ss_error error;

    vme_tick(world.first.database.vme);
    return !vme_settle(file(), &error) && !vme_cause_of_death(file());
}

static bool replace_annex(void)
{
    struct annex_draft draft = annex_draft(++annexes, PAGE_BYTES);
    struct key_change change = { .annex = &draft.editor };
    struct ss_error error;
    bool leaves_old_pages = false;
    ss_status status = SS_OK;

    while ((status = vme_change_keys(file(), &change, &leaves_old_pages, &error)) == SS_BUSY)
        sched_yield();
    return !status;
}

static bool make_backup(void)
{
    struct header header;
    struct ss_error error;

    backup_destroy(last_backup);
    return !backup_create(&world.first.database, NULL, &last_backup, &header, &error) &&
           header.commit <= vme_anchored_commit(file());
}

static void *work(void *argument)
{
    struct worker *worker = argument;

    for (unsigned turn = 0; !worker->failed && (worker->turns ? turn < worker->turns : unfinished); turn++) {
        worker->failed = !worker->turn();
        sched_yield();
    }
    unfinished -= worker->turns != 0;
    return NULL;
}

static uint64_t count_in(const char *path, enum purpose purpose)
{
    uint64_t count = 0;

    assert_ok(tool_verify(path));
    assert_ok(user_open_as(&world.tool, path, purpose, &owner_key));
    assert_ok(vme_begin_read(&world.tool.view));
    assert_true(read_count(&world.tool.view, &count));
    assert_ok(user_close(&world.tool));
    return count;
}

static void serve(uint64_t seed)
{
    struct worker workers[] = {
        { .turn = commit_one, .turns = COMMITS_EACH },
        { .turn = commit_one, .turns = COMMITS_EACH },
        { .turn = replace_annex, .turns = 10 },
        { .turn = make_backup, .turns = 10 },
        { .turn = read_anchored },
        { .turn = read_anchored },
        { .turn = settle_and_tick },
    };

    world_start(seed);
    TAKE(hold_file);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        unfinished += workers[i].turns != 0;
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        pthread_join(workers[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        assert_false(workers[i].failed);
    assert_true(settle_and_tick());
    assert_ok(tool_save_backup(last_backup, BACKUP));
    backup_destroy(last_backup);
    last_backup = NULL;
    assert_in_range(count_in(BACKUP, PURPOSE_RESTORE), 0, WRITERS * COMMITS_EACH);
    world_lose_power();
    assert_int_equal(count_in(DATABASE, PURPOSE_READ), WRITERS * COMMITS_EACH);
    world_require_calm();
}

TEST(every_read_is_of_one_anchored_commit_and_none_is_lost)
{
    for_each_seed(3, serve);
}

int main(void)
{
    const struct CMUnitTest tests[] = { SIMULATED(every_read_is_of_one_anchored_commit_and_none_is_lost) };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
