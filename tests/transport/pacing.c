/* The hub's policy, on a clock that the test moves. */
#include "hub/pace.h"
#include "transport/rig.h"

struct scene {
    struct pace pace;
    struct survey survey;
};

static struct plan after(struct scene *scene, uint64_t time)
{
    scene->survey.now += time;

    struct plan plan = pace_plan(&scene->pace, &scene->survey);

    scene->survey.inside += plan.sends_worker;
    return plan;
}

static bool has_queue;

static bool threads_queue(void)
{
    return has_queue;
}

/* One link is ready, and no worker is inside. */
static struct scene scene_on(unsigned cores)
{
    struct scene scene = { { .cores = cores, .workers = 4, .may_spin = true, .threads_queue = threads_queue },
                           { .links = 2 } };

    has_queue = false;

    assert_int_equal(after(&scene, SECOND).posture, POSTURE_SLEEPING);
    scene.survey.ready = 1;
    return scene;
}

static void a_worker_spins_only_on_a_spare_core(void **state)
{
    struct scene one = scene_on(1), two = scene_on(2);
    struct plan alone = after(&one, 1), spare = after(&two, 1);

    (void)state;
    assert_true(alone.sends_worker && alone.idle_spins == 0 && alone.rest > 0);
    assert_true(spare.sends_worker && spare.idle_spins > 0 && spare.rest == 0);
}

static void the_spin_grows_under_steady_load_and_shrinks_without(void **state)
{
    struct scene scene = scene_on(2);
    uint32_t first = after(&scene, 1).idle_spins, last = 0;

    (void)state;
    for (int i = 0; i < 20; i++) {
        scene.survey.inside = 0;
        last = after(&scene, i < 10 ? 300 * MICROSECOND : SECOND).idle_spins;
        assert_true(i >= 10 || last > first);
    }
    assert_int_equal(last, first);
}

static void a_long_request_brings_a_second_worker_and_short_naps(void **state)
{
    struct scene scene = scene_on(2);

    (void)state;
    after(&scene, 1);
    scene.survey.pickups = scene.survey.attended = 1;
    assert_false(after(&scene, 10 * MICROSECOND).sends_worker);
    assert_true(after(&scene, 2 * MILLISECOND).sends_worker);
    scene.survey = (struct survey){ .now = scene.survey.now, .pickups = 2, .attended = 1, .inside = 1 };
    assert_in_range(after(&scene, SECOND).rest, 1, 10 * MILLISECOND);
    scene.survey.ready = 1;
    assert_true(after(&scene, 1).sends_worker);
}

static unsigned workers_under_backlog(unsigned cores, uint64_t pickups_a_millisecond)
{
    struct scene scene = scene_on(cores);

    for (int i = 0; i < 100; i++) {
        scene.survey.pickups += pickups_a_millisecond;
        after(&scene, MILLISECOND);
    }
    return scene.survey.inside;
}

static void a_backlog_earns_the_spare_cores(void **state)
{
    (void)state;
    assert_int_equal(workers_under_backlog(1, 2), 1);
    assert_int_equal(workers_under_backlog(2, 200), 1);
    assert_int_equal(workers_under_backlog(2, 2), 2);
    assert_int_equal(workers_under_backlog(4, 200), 3);
    assert_int_equal(workers_under_backlog(64, 200), 4);
}

static bool polls_after_long_yields(uint64_t pickups_each)
{
    struct scene scene = scene_on(2);

    scene.survey.moved = true;
    scene.survey.yielded = 3 * MILLISECOND;
    for (int i = 0; i < 50; i++) {
        scene.survey.pickups += pickups_each;
        after(&scene, scene.survey.yielded);
    }
    return after(&scene, 1).rest == 0;
}

static void the_pump_gives_way_to_strangers_but_not_to_its_clients(void **state)
{
    (void)state;
    assert_false(polls_after_long_yields(1));
    assert_true(polls_after_long_yields(200));
}

static bool spins_beside(bool queue, uint64_t pickups_a_millisecond)
{
    struct scene scene = scene_on(2);

    has_queue = queue;
    for (int i = 0; i < 100; i++) {
        scene.survey.pickups += pickups_a_millisecond;
        after(&scene, MILLISECOND);
    }
    scene.survey.inside = 0;
    return after(&scene, 1).idle_spins > 0;
}

static void a_slow_load_earns_no_spin_while_threads_queue(void **state)
{
    (void)state;
    assert_false(spins_beside(true, 1));
    assert_true(spins_beside(false, 1));
    assert_true(spins_beside(true, 100));
}

static bool shares_cores_after(struct scene *scene, bool queue, uint64_t bytes_each)
{
    has_queue = queue;
    for (int i = 0; i < 50; i++) {
        scene->survey.pickups += 50;
        scene->survey.hauled_nearby += 50 * bytes_each;
        after(scene, MILLISECOND);
    }
    return after(scene, 1).shares_cores;
}

static void an_idle_worker_yields_only_while_large_payloads_keep_clients_queueing(void **state)
{
    struct scene scene = scene_on(2);

    (void)state;
    assert_false(shares_cores_after(&scene, true, 256));
    assert_false(shares_cores_after(&scene, false, 16384));
    assert_true(shares_cores_after(&scene, true, 16384));
    assert_false(shares_cores_after(&scene, true, 0));
}

int run_pace_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_spins_only_on_a_spare_core),
        cmocka_unit_test(the_spin_grows_under_steady_load_and_shrinks_without),
        cmocka_unit_test(a_long_request_brings_a_second_worker_and_short_naps),
        cmocka_unit_test(a_backlog_earns_the_spare_cores),
        cmocka_unit_test(a_slow_load_earns_no_spin_while_threads_queue),
        cmocka_unit_test(an_idle_worker_yields_only_while_large_payloads_keep_clients_queueing),
        cmocka_unit_test(the_pump_gives_way_to_strangers_but_not_to_its_clients),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
