/* Threads of one process that commit at once share syncs, and none returns before its commit is anchored. */
#include <semaphore.h>

#include "simulation/script.h"

enum {
    THREADS = 6,
    COMMITS_EACH = 40
};

struct committer {
    pthread_t thread;
    unsigned commits;
    ss_status status;
    bool returned_early;
};

static struct committer committers[THREADS];
static pthread_mutex_t write_turn = PTHREAD_MUTEX_INITIALIZER;
static sem_t committed, sync_is_held, sync_may_end;
static _Atomic bool holds_a_sync;
static unsigned syncs_before;

static uint64_t durably_anchored_commit(void)
{
    pthread_mutex_lock(&host_lock);
    struct reader reader = reader_of(host.anchors[0].durable, ANCHOR_BYTES);
    uint64_t commit = read_u64(&reader);
    pthread_mutex_unlock(&host_lock);
    return commit;
}

/* Every commit adds one to a counter. */
static ss_status count_one(uint64_t *commit)
{
    struct vme_view view = { .file = world.first.database.file };
    uint64_t counter = 0;
    ss_status status = SS_OK;

    pthread_mutex_lock(&write_turn);
    if (!(status = vme_begin_read(&view)) && !(status = vme_begin_write(&view)) &&
        !(status = vme_read(&view, 0, &counter, sizeof counter)) &&
        !(status = vme_write(&view, 0, &(uint64_t){ counter + 1 }, sizeof counter)))
        status = vme_commit(&view);
    *commit = store_facts(vme_store(view.file)).commit;
    vme_end_read(&view);
    pthread_mutex_unlock(&write_turn);
    return status;
}

static void *commit_and_settle(void *argument)
{
    struct committer *committer = argument;
    struct ss_error error;

    for (uint64_t commit = 0; committer->commits && !committer->status; committer->commits--) {
        committer->status = count_one(&commit);
        sem_post(&committed);
        if (!committer->status && !(committer->status = database_settle(&world.first.database, &error)))
            committer->returned_early |= durably_anchored_commit() < commit;
    }
    return NULL;
}

static void launch(struct committer *committer, unsigned commits)
{
    *committer = (struct committer){ .commits = commits };
    assert_int_equal(pthread_create(&committer->thread, NULL, commit_and_settle, committer), 0);
}

static void start(void)
{
    world_start(1);
    assert_ok(user_open(&world.first));
    sem_init(&committed, 0, 0);
    sem_init(&sync_is_held, 0, 0);
    sem_init(&sync_may_end, 0, 0);
    syncs_before = host.calls[CALL_SYNC];
}

static void join_all(ss_status of_all_but_the_first)
{
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(committers[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(committers[i].status, i ? of_all_but_the_first : SS_OK);
        assert_false(committers[i].returned_early);
    }
}

static void require_count_after_a_power_cut(uint64_t expected)
{
    uint64_t counter = 0;

    fault_disarm();
    world_lose_power();
    assert_ok(user_open(&world.first));
    assert_ok(vme_begin_read(&world.first.view));
    assert_ok(vme_read(&world.first.view, 0, &counter, sizeof counter));
    assert_int_equal(counter, expected);
    world_require_calm();
}

/* The sync has taken effect by now, so it covers nothing that is written while it is held. */
static void hold_one_sync(enum host_call call, int64_t *result, uint8_t *bytes)
{
    (void)result, (void)bytes;
    if (call != CALL_SYNC || !holds_a_sync)
        return;
    holds_a_sync = false;
    sem_post(&sync_is_held);
    sem_wait(&sync_may_end);
}

static void commit_during_the_first_sync(void)
{
    start();
    holds_a_sync = true;
    host.answers = hold_one_sync;
    launch(&committers[0], 1);
    sem_wait(&sync_is_held);
    for (size_t i = 1; i < THREADS; i++)
        launch(&committers[i], 1);
    for (size_t i = 0; i < THREADS; i++)
        sem_wait(&committed);
}

TEST(commits_that_arrive_during_a_sync_share_the_next)
{
    commit_during_the_first_sync();

    unsigned moves_before = host.calls[CALL_MOVE_ANCHOR];
    sem_post(&sync_may_end);
    join_all(SS_OK);
    assert_int_equal(host.calls[CALL_SYNC] - syncs_before, 2);
    assert_int_equal(host.calls[CALL_MOVE_ANCHOR] - moves_before, 2);
    require_count_after_a_power_cut(THREADS);
}

static bool fails_to_sync(enum host_call call)
{
    return call == CALL_SYNC;
}

TEST(and_all_fail_with_it_since_the_first_did_not_cover_them)
{
    commit_during_the_first_sync();
    host.fails = fails_to_sync;
    sem_post(&sync_may_end);
    join_all(SS_HOST);
    assert_int_equal(host.calls[CALL_SYNC] - syncs_before, 2);
    require_count_after_a_power_cut(1);
}

TEST(no_settle_returns_before_its_commit_is_anchored)
{
    start();
    for (size_t i = 0; i < THREADS; i++)
        launch(&committers[i], COMMITS_EACH);
    join_all(SS_OK);
    require_count_after_a_power_cut(THREADS * COMMITS_EACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(commits_that_arrive_during_a_sync_share_the_next),
        SIMULATED(and_all_fail_with_it_since_the_first_did_not_cover_them),
        SIMULATED(no_settle_returns_before_its_commit_is_anchored),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
