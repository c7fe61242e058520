/* Crashes workloads, and makes the host fail under them, at every turn. script.h says what must hold then. */
#include "simulation/script.h"

static const struct script *script;

/* Each harm has a seed of its own, and with it another mode. */
static void harm_in_every_way(uint64_t seed)
{
    const struct sweep plan = { .run = run_script, .workload = script };

    for (enum harm harm = 0; harm < HARMS; harm++)
        sweep(&plan, harm, seed + harm);
}

#define SCRIPT(name, ...)                                                                                    \
    TEST(name)                                                                                               \
    {                                                                                                        \
        script = &(const struct script){ __VA_ARGS__ };                                                      \
        for_each_seed(1, harm_in_every_way);                                                                 \
    }

static ss_status leave_a_header_unanchored(struct user *user)
{
    (void)user;
    kill_during(vacuum, CALL_MOVE_ANCHOR);
    return SS_OK;
}

SCRIPT(small_commits, .steps = { commit_a_little, roll_back_a_little, commit_a_little, close_file })
SCRIPT(shrinking_and_growing, { commit_a_little, grow, close_file }, .steps = { shrink, grow, vacuum })
SCRIPT(a_commit_of_several_records, { commit_a_little }, .steps = { commit_several_records, close_file })
SCRIPT(blocks_of_patches_on_the_file, { commit_blocks_of_patches, close_file },
       .steps = { commit_blocks_of_patches, switch_user, commit_a_little, switch_user, read_all })
SCRIPT(patches_on_the_log, { commit_blocks_of_patches },
       .steps = { commit_a_little, shrink_and_grow, shrink_and_grow })
SCRIPT(leaving_format_2, { commit_blocks_of_patches, pose_as_format_2, commit_a_little },
       .steps = { commit_a_little, close_file, commit_a_little })
SCRIPT(a_commit_larger_than_the_log, { commit_a_little, defer, commit_a_little },
       .steps = { commit_past_the_log, shrink })
SCRIPT(a_rollback_larger_than_the_log, { commit_a_little, hold_snapshot },
       .steps = { roll_back_past_the_log, commit_a_little })
SCRIPT(reaching_the_logs_bound, { defer, fill_the_log }, .steps = { commit_a_little, commit_a_little })
SCRIPT(deferred_commits, { defer },
       .steps = { commit_a_little, commit_a_little, stop_deferring, defer, commit_a_little, switch_user,
                  commit_a_little })
SCRIPT(changes_of_keys, { commit_a_little }, .steps = { add_guest, encrypt_file, remove_guest })
SCRIPT(a_reader_in_another_process, { grow, close_file, commit_a_little, hold_snapshot, switch_user },
       .steps = { vacuum, rotate, switch_user, commit_a_little })
SCRIPT(a_reader_in_the_same_process, { grow, close_file, commit_a_little, hold_snapshot },
       .steps = { vacuum, commit_a_little, release_snapshot, close_file })
SCRIPT(changes_of_the_annex, { commit_a_little, hold_snapshot },
       .steps = { change_annex, change_annex, vacuum })
SCRIPT(keeping_the_annex, { commit_a_little, change_annex, close_file }, .steps = { rotate, back_up, adopt })
SCRIPT(a_held_file, { commit_a_little, hold_file, defer },
       .steps = { commit_a_little, commit_a_little, change_annex, commit_a_little, vacuum })
SCRIPT(adoption, { commit_a_little, defer, commit_a_little }, .steps = { adopt, commit_a_little, adopt })
SCRIPT(an_adoption_after_a_crash, { commit_a_little, leave_a_header_unanchored }, .steps = { adopt })
SCRIPT(backup_and_restore, { grow, close_file, commit_a_little }, .steps = { back_up, restore })

static step *random_step(uint64_t *seed)
{
    static step *const steps[] = { commit_a_little, commit_a_little,
                                   commit_a_little, roll_back_a_little,
                                   shrink,          grow,
                                   vacuum,          read_all,
                                   defer,           stop_deferring,
                                   add_guest,       remove_guest,
                                   rotate,          encrypt_file,
                                   close_file,      be_killed,
                                   adopt,           back_up,
                                   restore,         hold_snapshot,
                                   hold_snapshot,   release_snapshot,
                                   switch_user,     switch_user,
                                   switch_user,     change_annex,
                                   shrink_and_grow, commit_blocks_of_patches };

    return random_below(seed, 64) ? steps[random_below(seed, COUNT_OF(steps))] : commit_several_records;
}

static void harm_a_random_script(uint64_t seed)
{
    const size_t steps_in_danger = 4;
    struct script random = { 0 };
    uint64_t choices = seed;

    for (size_t i = 0; i < SCRIPT_STEPS_MAX; i++)
        random.before[i] = random_step(&choices);
    for (size_t i = 0; i < steps_in_danger; i++)
        random.steps[i] = random_step(&choices);
    random.steps[steps_in_danger] = commit_a_little;
    sweep(&(struct sweep){ .run = run_script, .workload = &random }, (enum harm)(seed % HARMS), seed);
}

TEST(random_scripts)
{
    for_each_seed(HARMS, harm_a_random_script);
}

static void crash_twice(uint64_t seed)
{
    static const struct script checkpoint = { { commit_a_little }, .steps = { close_file } };

    sweep(&(struct sweep){ .run = run_script, .workload = &checkpoint, .every_second_point = true },
          seed % 2 ? POWER_CUT : KILL, seed);
}

TEST(every_crash_of_recovery_after_every_crash_of_a_checkpoint)
{
    for_each_seed(1, crash_twice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(small_commits),
        SIMULATED(shrinking_and_growing),
        SIMULATED(a_commit_of_several_records),
        SIMULATED(blocks_of_patches_on_the_file),
        SIMULATED(patches_on_the_log),
        SIMULATED(leaving_format_2),
        SIMULATED(a_commit_larger_than_the_log),
        SIMULATED(a_rollback_larger_than_the_log),
        SIMULATED(reaching_the_logs_bound),
        SIMULATED(deferred_commits),
        SIMULATED(changes_of_keys),
        SIMULATED(a_reader_in_another_process),
        SIMULATED(a_reader_in_the_same_process),
        SIMULATED(changes_of_the_annex),
        SIMULATED(keeping_the_annex),
        SIMULATED(a_held_file),
        SIMULATED(adoption),
        SIMULATED(an_adoption_after_a_crash),
        SIMULATED(backup_and_restore),
        SIMULATED(random_scripts),
        SIMULATED(every_crash_of_recovery_after_every_crash_of_a_checkpoint),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
