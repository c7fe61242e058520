/* Two honest processes. One runs between any two of the other's calls to the host, and neither is misled or
 * alarmed by what it finds half done. */
#include "simulation/script.h"

static struct meeting {
    step *before[SCRIPT_STEPS_MAX], *interrupted[SCRIPT_STEPS_MAX], *intruder[SCRIPT_STEPS_MAX];
    bool both_write; /* so either may be told SS_BUSY */
} meeting;

static unsigned calls_until_the_intrusion;
static ss_status intruder_status;

static ss_status take_as(struct user *user, step *const *steps)
{
    ss_status status = SS_OK;

    for (; *steps && !status; steps++) {
        host.process = &user->process;
        status = (*steps)(user);
        if (user->database.file)
            vme_end_read(&user->view);
        if (status == SS_BUSY && meeting.both_write)
            status = SS_OK;
    }
    return status;
}

static bool intrude(enum host_call call)
{
    struct process *interrupted = host.process;

    (void)call;
    if (--calls_until_the_intrusion)
        return false;
    host.fails = NULL;
    intruder_status = take_as(&world.second, meeting.intruder);
    host.process = interrupted;
    return false;
}

/* Returns whether there were that many calls. */
static bool meet_at(uint64_t seed, unsigned point)
{
    world_start(seed);
    take_steps(meeting.before);
    world.expects_busy = true;
    calls_until_the_intrusion = point;
    host.fails = intrude;

    ss_status status = take_as(&world.first, meeting.interrupted);
    bool met = !host.fails;
    host.fails = NULL;
    if (status || (met && intruder_status))
        fail_msg("at call %u: status %d \"%s%s\", and %d \"%s\"", point, status, world.first.error.message,
                 world.tool.error.message, intruder_status, world.second.error.message);
    require_all_is_well();
    return met;
}

static void meet_at_every_call(uint64_t seed)
{
    unsigned point = 1;

    while (meet_at(seed, point))
        point++;
    assert_true(point > 10);
}

#define MEETING(name, ...)                                                                                   \
    TEST(name)                                                                                               \
    {                                                                                                        \
        meeting = (struct meeting){ __VA_ARGS__ };                                                           \
        for_each_seed(1, meet_at_every_call);                                                                \
    }

MEETING(a_reader_meets_checkpoints_and_a_new_log, { grow, close_file, commit_a_little, be_killed },
        { read_all, read_all }, .intruder = { vacuum, rotate, commit_a_little, commit_a_little })
MEETING(a_reader_that_is_catching_up_meets_a_close, { read_all, switch_user, grow, grow },
        { read_all, read_all }, .intruder = { commit_a_little, close_file, commit_a_little })
MEETING(verify_and_backup_meet_a_writer, { grow, close_file, commit_a_little, be_killed },
        { verify, back_up }, .intruder = { commit_a_little, vacuum, vacuum, commit_a_little })
MEETING(a_snapshot_begins_while_the_file_is_rewritten, { grow, close_file, commit_a_little },
        { vacuum, commit_a_little, rotate, vacuum }, .intruder = { read_all, hold_snapshot })
MEETING(two_writers_lose_nothing_of_each_other, { grow, switch_user, commit_a_little },
        { commit_a_little, close_file, commit_a_little }, { commit_a_little, close_file }, .both_write = true)

TEST(reading_changes_nothing_even_after_a_crash)
{
    const struct state *found = NULL;

    world_start(1);
    TAKE(grow, close_file, commit_a_little);
    kill_during(vacuum, CALL_MOVE_ANCHOR);

    unsigned changes = host_count_changes();
    TAKE(read_all, verify, close_file);
    assert_ok(tool_read(DATABASE, &owner_key, &found));
    assert_int_equal(host_count_changes(), changes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(a_reader_meets_checkpoints_and_a_new_log),
        SIMULATED(a_reader_that_is_catching_up_meets_a_close),
        SIMULATED(verify_and_backup_meet_a_writer),
        SIMULATED(a_snapshot_begins_while_the_file_is_rewritten),
        SIMULATED(two_writers_lose_nothing_of_each_other),
        SIMULATED(reading_changes_nothing_even_after_a_crash),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
