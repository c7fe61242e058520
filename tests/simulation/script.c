#include "simulation/script.h"

#include "platform/heap.h"

/* A process catches up with the others only when none of its own views is reading. */
static ss_status prepare(struct user *user)
{
    if (user->must_reopen)
        return user_close(user) == SS_VIOLATION ? SS_VIOLATION : SS_OK;
    return user->is_behind ? user_release_snapshot(user) : SS_OK;
}

static ss_status take_step(step *take)
{
    struct user *user = world.actor;

    if (take == switch_user)
        return take(user);

    ss_status status = prepare(user);
    world.first.is_behind = user != &world.first;
    world.second.is_behind = user != &world.second;
    host.process = &user->process;
    if (!status)
        status = take(user);
    host.process = &user->process;
    if (user->database.file)
        vme_end_read(&user->view);
    return status;
}

static void require_success(ss_status status)
{
    struct user *user = world.actor;

    if (status)
        fail_msg("status %d: \"%s\"; the last tool: \"%s\"", (int)status, user->error.message,
                 world.tool.error.message);
}

void take_steps(step *const *steps)
{
    while (*steps)
        require_success(take_step(*steps++));
}

static void bury_the_dead(enum harm harm)
{
    if (harm == POWER_CUT)
        world_lose_power();
    if (world.first.process.killed)
        user_kill(&world.first);
    if (world.second.process.killed)
        user_kill(&world.second);
}

/* One that must reopen keeps its snapshot until its next step, as an idle session would. */
static void see_who_lives_on(struct user *user, enum host_call victim)
{
    const unsigned fatal_calls = 1U << CALL_WRITE_HEADER | 1U << CALL_SYNC | 1U << CALL_SYNC_FOLDER |
                                 1U << CALL_MOVE_ANCHOR | 1U << CALL_SYNC_ANCHOR | 1U << CALL_ANSWER_ANCHOR;

    host.process = &user->process;
    if (!user->database.file || !vme_settle(user->database.file, &user->error))
        return;
    assert_int_equal(user->error.status, SS_HOST);
    assert_true(fatal_calls & 1U << victim);
    user->must_reopen = true;
}

/* Returns whether the fault struck. */
static bool take_steps_in_danger(step *const *steps, struct fault fault)
{
    ss_status status = SS_OK;

    fault_arm(fault);
    while (*steps && (status = take_step(*steps++), !fault_record.struck))
        require_success(status);

    bool struck = fault_record.struck;
    fault_disarm();
    if (struck && is_crash(fault.harm)) {
        bury_the_dead(fault.harm);
    } else if (struck) {
        require_success(status == SS_HOST ? SS_OK : status);
        see_who_lives_on(&world.first, fault_record.victim);
        see_who_lives_on(&world.second, fault_record.victim);
        take_steps(steps);
    }
    return struck;
}

void kill_during(step *take, enum host_call call)
{
    assert_true(take_steps_in_danger((step *const[]){ take, NULL }, (struct fault){ KILL, 1, 1U << call }));
}

/* The file may keep a few free slots, a page that lists them, and room for a second annex. */
static void require_no_leaked_slots(void)
{
    const struct header *header = store_facts(vme_store(world.actor->database.file)).header;
    uint64_t count = world.actor->seen->page_count, live = count;

    for (unsigned level = 0; level < header->map.height; level++)
        live += count = (count + FANOUT - 1) / FANOUT;
    live += 2 * (uint64_t)((header->annex_size + ANNEX_BYTES_A_PAGE - 1) / ANNEX_BYTES_A_PAGE);
    assert_in_range((disk_find(DATABASE)->cached.size - 2 * HEADER_BYTES) / PAGE_BYTES, 1,
                    live + live / 64 + 3);
}

static void require_copies_whole(void)
{
    const struct state *found = NULL;

    if (world.backed_up)
        require_success(tool_verify(BACKUP));
    if (world.restored) {
        require_success(tool_read(RESTORED, &owner_key, &found));
        assert_ptr_equal(found, world.restored);
    }
}

/* A power cut can garble a log's label, or bring back one from before an adoption. That is another's file. */
static void require_no_log_of_its_own(void)
{
    const struct file *log = disk_find(LOG);
    const size_t label_size = sizeof LOG_MAGIC + DATABASE_ID_BYTES;
    uint8_t own[sizeof LOG_MAGIC + DATABASE_ID_BYTES] = LOG_MAGIC, zeroes[sizeof own] = { 0 };

    if (!log)
        return;
    memcpy(own + sizeof LOG_MAGIC, disk_find(DATABASE)->cached.bytes + HEADER_ID_AT, DATABASE_ID_BYTES);
    assert_true(log->cached.size >= label_size);
    assert_memory_not_equal(log->cached.bytes, own, label_size);
    assert_memory_not_equal(log->cached.bytes, zeroes, label_size);
}

void require_all_is_well(void)
{
    TAKE(release_snapshot, switch_user, release_snapshot);
    world_lose_power();
    TAKE(read_all, shrink, vacuum);
    require_no_leaked_slots();
    TAKE(close_file, verify);
    require_no_log_of_its_own();
    require_copies_whole();
    world_require_calm();
    for (size_t i = 0; i < HANDLES_MAX; i++)
        assert_null(host.handles[i].file);
}

/* Sometimes a reader comes first, and the power goes before a writer has mended anything. */
static bool recover(const struct trial *trial)
{
    static step *const first_write[] = { read_all, commit_a_little, close_file, NULL };

    if (!trial->fault.point)
        return false;
    if (random_below(&host.seed, 2)) {
        TAKE(read_all);
        if (random_below(&host.seed, 2))
            world_lose_power();
    }
    return take_steps_in_danger(first_write, trial->second);
}

bool run_script(const void *workload, const struct trial *trial)
{
    const struct script *script = workload;

    world_start(trial->seed);
    trial_begin(trial);

    uint64_t heap_bytes = heap_usage().bytes;
    take_steps(script->before);
    take_steps_in_danger(script->steps, trial->fault);
    take_steps(script->then);

    bool second_struck = recover(trial);
    require_all_is_well();
    assert_int_equal(heap_usage().bytes, heap_bytes);
    return second_struck;
}
