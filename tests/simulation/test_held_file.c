/* A file as a server has it: held, and read by views that see only what is anchored. */
#include "simulation/refusal.h"

static struct vme_file *file(void)
{
    host.process = &world.first.process;
    return world.first.database.file;
}

static void start_held(uint64_t seed)
{
    world_start(seed);
    TAKE(commit_a_little, hold_file);
}

static const struct state *begin_anchored(struct vme_view *view)
{
    const struct state *state = NULL;

    *view = (struct vme_view){ .file = file(), .anchored_only = true };
    assert_ok(vme_begin_read(view));
    assert_ok(history_identify(view, &state));
    assert_ok(state_compare(state, view));
    assert_true(vme_snapshot_commit(view) <= vme_anchored_commit(file()));
    return state;
}

static void require_anchored(const struct state *expected)
{
    struct vme_view view;

    assert_ptr_equal(begin_anchored(&view), expected);
    vme_end_read(&view);
}

static unsigned count_calls(void)
{
    unsigned count = 0;

    for (enum host_call call = 0; call < CALL_KINDS; call++)
        count += host.calls[call];
    return count;
}

TEST(other_processes_read_verify_and_back_up_but_do_not_write)
{
    start_held(1);
    TAKE(commit_a_little, vacuum, commit_a_little, switch_user, read_all, verify, back_up);
    world.expects_busy = true;
    assert_int_equal(commit_a_little(&world.second), SS_BUSY);
    assert_int_equal(vme_hold(world.second.database.file, &world.second.error), SS_BUSY);
    assert_contains(world.second.error.message, "database is locked");
    vme_end_read(&world.second.view);
    TAKE(switch_user, close_file, switch_user, commit_a_little);
    require_all_is_well();
}

TEST(a_read_that_the_warm_store_answers_does_not_call_the_host)
{
    start_held(1);
    assert_ok(vme_set_mode(world.first.database.vme, vme_default_mode, &world.first.error));
    TAKE(commit_a_little);
    for (unsigned i = 0; i < 3; i++)
        require_anchored(world.first.seen);
    vme_tick(world.first.database.vme);

    unsigned calls = count_calls();
    require_anchored(world.first.seen);
    assert_ok(vme_settle(file(), &world.first.error));
    assert_int_equal(count_calls(), calls);
}

TEST(an_anchored_view_sees_a_commit_once_it_is_settled_and_cannot_write_before)
{
    struct vme_view view;

    start_held(1);

    const struct state *before = world.first.seen;
    uint64_t anchored = vme_anchored_commit(file());
    TAKE(defer, commit_a_little, grow, shrink);
    assert_ptr_equal(begin_anchored(&view), before);
    assert_int_equal(vme_snapshot_commit(&view), anchored);
    assert_int_equal(vme_begin_write(&view), SS_BUSY);
    assert_ok(user_begin_read(&world.first));
    assert_int_equal(vme_snapshot_commit(&world.first.view), anchored + 3);

    TAKE(stop_deferring);
    assert_int_equal(vme_anchored_commit(file()), anchored + 3);
    require_anchored(world.first.seen);
    assert_ok(state_compare(before, &view));
    vme_end_read(&view);
    begin_anchored(&view);
    assert_ok(vme_begin_write(&view));
    vme_end_read(&view);
    require_all_is_well();
}

/* As when the owner has just gone back to synchronous=FULL. The older snapshot must not be handed out again.
 */
static void see_a_commit_that_was_told(bool commits_nothing_next)
{
    struct vme_view older, view = { .anchored_only = true };

    start_held(1);

    const struct state *before = begin_anchored(&older), *seen = NULL;
    TAKE(commit_a_little, defer);
    world.first.view.defers = true;
    TAKE(grow, commit_a_little);

    const struct state *told = world.first.seen;
    world.first.view.defers = false;
    if (commits_nothing_next) {
        assert_ok(user_begin_write(&world.first));
        assert_ok(vme_commit(&world.first.view));
        vme_end_read(&world.first.view);
    }
    TAKE(shrink);
    view.file = file();
    assert_ok(vme_begin_read(&view));
    assert_ok(history_identify(&view, &seen));
    assert_ptr_equal(seen, told);
    assert_ok(state_compare(told, &view));
    assert_ok(state_compare(before, &older));
    vme_end_read(&view);
    vme_end_read(&older);
    TAKE(stop_deferring);
    require_anchored(world.first.seen);
    require_all_is_well();
}

TEST(an_anchored_view_sees_a_commit_that_was_told_ahead_of_the_anchor)
{
    see_a_commit_that_was_told(false);
}

TEST(an_empty_commit_does_not_hide_one_that_was_told)
{
    see_a_commit_that_was_told(true);
}

static void *(*during_a_sync)(void *unused);

/* Another thread does that, and the sync ends when it has. */
static void interrupt_syncs(enum host_call call, int64_t *result, uint8_t *bytes)
{
    pthread_t thread;

    (void)result, (void)bytes;
    if (call != CALL_SYNC)
        return;
    assert_int_equal(pthread_create(&thread, NULL, during_a_sync, NULL), 0);
    pthread_join(thread, NULL);
}

static void *commit_twice(void *unused)
{
    host.answers = NULL;
    TAKE(commit_a_little, grow);
    return unused;
}

TEST(the_anchor_may_stop_between_two_commits)
{
    start_held(2);
    TAKE(defer, grow, commit_a_little);

    const struct state *synced = world.first.seen;
    during_a_sync = commit_twice;
    host.answers = interrupt_syncs;
    assert_ok(vme_settle(file(), &world.first.error));
    assert_ptr_not_equal(world.first.seen, synced);
    require_anchored(synced);
    require_all_is_well();
}

static const struct state *before_the_checkpoint;
static unsigned reads_during_syncs;

/* With the VME's lock held by the checkpoint, this would never return. */
static void *read_and_tick(void *unused)
{
    require_anchored(before_the_checkpoint);
    assert_ok(user_release_snapshot(&world.first));
    vme_tick(world.first.database.vme);
    reads_during_syncs++;
    return unused;
}

TEST(readers_do_not_wait_for_the_syncs_of_a_checkpoint)
{
    start_held(1);
    TAKE(vacuum, hold_snapshot, commit_several_records);
    before_the_checkpoint = world.first.seen;
    during_a_sync = read_and_tick;
    host.answers = interrupt_syncs;
    TAKE(commit_past_the_log);
    host.answers = NULL;
    assert_int_equal(reads_during_syncs, 2);
    require_anchored(world.first.seen);
    require_all_is_well();
}

TEST(versions_that_were_kept_for_the_anchor_go_with_the_map)
{
    start_held(1);
    TAKE(defer, commit_a_little, grow, roll_back_past_the_log, stop_deferring);
    require_anchored(world.first.seen);
    TAKE(defer, commit_a_little, grow, rotate);
    require_anchored(world.first.seen);
    require_all_is_well();
}

static void require_death(ss_status status)
{
    struct vme_view view = { .file = file(), .anchored_only = true };

    assert_non_null(vme_cause_of_death(file()));
    assert_int_equal(vme_cause_of_death(file())->status, status);
    assert_int_equal(vme_begin_read(&view), status);
    assert_int_equal(vme_settle(file(), &world.first.error), status);
}

static void let_a_copy_commit(void)
{
    keep_a_copy();
    assert_ok(user_open_as(&world.second, COPY, PURPOSE_WRITE, &owner_key));
    assert_ok(commit_a_little(&world.second));
}

TEST(a_tick_notices_that_a_copy_has_committed)
{
    start_held(1);
    TAKE(hold_snapshot);
    vme_tick(world.first.database.vme);
    assert_null(vme_cause_of_death(file()));
    let_a_copy_commit();
    for (unsigned ticks = 0; ticks < 2; ticks++)
        vme_tick(world.first.database.vme);
    require_event(EVENT_FORKED);
    require_death(SS_VIOLATION);
    assert_contains(world.first.error.message, "forked");
    assert_int_equal(user_release_snapshot(&world.first), SS_VIOLATION);
}

TEST(a_map_that_is_read_anew_does_not_follow_a_copy)
{
    struct state *undone = NULL;

    start_held(1);
    assert_ok(change_pages(&world.first, 1, 2500, &undone));
    vme_end_read(&world.first.view);
    let_a_copy_commit();
    put_the_copy_back();
    assert_int_equal(read_all(&world.first), SS_VIOLATION);
    require_event(EVENT_FORKED);
}

TEST(an_anchor_that_cannot_be_read_is_no_fork)
{
    start_held(1);
    fault_arm_at(CALL_READ_ANCHOR, ONE_FAILURE);
    vme_tick(world.first.database.vme);
    assert_true(fault_record.struck);
    fault_disarm();
    assert_null(vme_cause_of_death(file()));
    require_all_is_well();
}

TEST(a_failed_sync_reaches_new_readers_while_old_ones_remain)
{
    start_held(1);
    TAKE(hold_snapshot);
    fault_arm_at(CALL_SYNC, ONE_FAILURE);
    assert_int_equal(commit_a_little(&world.first), SS_HOST);
    fault_disarm();
    require_death(SS_HOST);
}

TEST(a_failure_keeps_its_words_when_another_view_fails_otherwise)
{
    struct vme_view other;

    start_held(1);
    begin_anchored(&other);
    assert_ok(user_begin_write(&world.first));
    assert_int_equal(vme_begin_write(&other), SS_BUSY);
    assert_int_equal(vme_truncate(&world.first.view, UINT64_MAX), SS_HOST);
    vme_explain(world.first.database.vme, SS_BUSY, &world.first.error);
    assert_string_equal(world.first.error.message, "database is locked");
    vme_end_read(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(other_processes_read_verify_and_back_up_but_do_not_write),
        SIMULATED(a_read_that_the_warm_store_answers_does_not_call_the_host),
        SIMULATED(an_anchored_view_sees_a_commit_once_it_is_settled_and_cannot_write_before),
        SIMULATED(an_anchored_view_sees_a_commit_that_was_told_ahead_of_the_anchor),
        SIMULATED(an_empty_commit_does_not_hide_one_that_was_told),
        SIMULATED(the_anchor_may_stop_between_two_commits),
        SIMULATED(readers_do_not_wait_for_the_syncs_of_a_checkpoint),
        SIMULATED(versions_that_were_kept_for_the_anchor_go_with_the_map),
        SIMULATED(a_tick_notices_that_a_copy_has_committed),
        SIMULATED(a_map_that_is_read_anew_does_not_follow_a_copy),
        SIMULATED(an_anchor_that_cannot_be_read_is_no_fork),
        SIMULATED(a_failed_sync_reaches_new_readers_while_old_ones_remain),
        SIMULATED(a_failure_keeps_its_words_when_another_view_fails_otherwise),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
