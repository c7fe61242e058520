/* The order of writes (docs/format.md), rule by rule. Each test fails if its rule is taken out of the store.
 * What concerns replies to a client, in rules 1 and 7, is in test_replies.c.
 *
 * 1. Sync the log and its folder, move the anchor, and only then answer. Never rewrite what is anchored.
 * 2. A checkpoint folds only anchored commits: pages, sync, header, sync; only then is space used again.
 * 3. A failed sync is never retried. Opening syncs what it finds, and takes the header that the anchor names.
 * 4. An anchor move with no answer may have happened: keep its record, and send it again unchanged.
 * 5. Concerns an anchor on another machine, which there is not.
 * 6. A change of keys is a commit that leaves no old header, and removing a slot rotates the key.
 * 7. synchronous=NORMAL is the owner's choice, and never covers keys.
 * 8. An anchor only moves forward. Going back takes an owner's secret, and gives a new id. */
#include "simulation/refusal.h"

static const struct script *script;
static enum harm harm;

static void sweep_with_every_loss(uint64_t seed)
{
    sweep(&(struct sweep){ run_script, script, .every_loss = true }, harm, seed);
}

#define RULE(name, its_harm, ...)                                                                            \
    TEST(name)                                                                                               \
    {                                                                                                        \
        script = &(const struct script){ __VA_ARGS__ };                                                      \
        harm = its_harm;                                                                                     \
        for_each_seed(1, sweep_with_every_loss);                                                             \
    }

static ss_status commit_one_page(struct user *user)
{
    struct state *state = NULL;
    ss_status status = change_pages(user, 0, 0, &state);

    return status || (status = user_publish(user, state)) ? status : user_settle(user);
}

RULE(rule_1_no_anchored_record_or_live_header_is_rewritten, POWER_CUT,
     { commit_one_page, close_file, commit_one_page }, .steps = { commit_one_page, close_file })

RULE(rule_2_a_checkpoint_folds_only_anchored_commits, POWER_CUT, { defer, commit_one_page, commit_one_page },
     .steps = { vacuum })

static ss_status adopt_without_an_anchor(struct user *user)
{
    memset(host.anchors, 0, sizeof host.anchors);
    return adopt(user);
}

/* The anchor would hide a header whose pages are missing, but without one an adoption goes by the newest. */
RULE(rule_2_pages_are_durable_before_their_header_and_it_before_the_anchor, POWER_CUT, { commit_one_page },
     { close_file }, .then = { verify, adopt_without_an_anchor })

RULE(rule_2_the_last_checkpoint_and_its_log_outlive_the_writing_of_the_next, POWER_CUT,
     { grow, close_file, commit_one_page }, .steps = { vacuum })

TEST(rule_2_no_slot_is_reused_that_a_snapshot_holds)
{
    for (unsigned is_elsewhere = 0; is_elsewhere < 2; is_elsewhere++) {
        world_start(is_elsewhere);
        TAKE(commit_several_records, close_file, hold_snapshot);
        if (is_elsewhere)
            TAKE(switch_user);
        TAKE(vacuum, vacuum, vacuum);
        require_all_is_well();
    }
}

static ss_status commit_and_checkpoint(struct user *user)
{
    ss_status status = commit_one_page(user);

    return status ? status : vacuum(user);
}

TEST(rule_3_a_failed_sync_is_never_retried)
{
    const unsigned syncs = 1U << CALL_SYNC | 1U << CALL_SYNC_FOLDER, log_folder_pages_and_header = 4;

    for (unsigned point = 1; point <= log_folder_pages_and_header; point++) {
        world_start(point);
        fault_arm((struct fault){ ONE_FAILURE, point, syncs });
        assert_int_equal(commit_and_checkpoint(&world.first), SS_HOST);

        unsigned changes = host_count_changes();
        assert_int_equal(vme_settle(world.first.database.file, &world.first.error), SS_HOST);
        assert_int_equal(commit_one_page(&world.first), SS_HOST);
        assert_int_equal(user_close(&world.first), SS_HOST);
        assert_int_equal(host_count_changes(), changes);
        require_all_is_well();
    }
}

TEST(rule_3_opening_makes_the_anchor_that_it_finds_durable)
{
    world_start(0);
    TAKE(commit_one_page);
    kill_during(commit_one_page, CALL_SYNC_ANCHOR);
    TAKE(read_all);
    assert_int_equal(history_acknowledged()->serial, 2);
    require_all_is_well();
}

TEST(rule_3_opening_takes_the_header_that_the_anchor_names)
{
    world_start(0);
    TAKE(commit_one_page);
    kill_during(vacuum, CALL_MOVE_ANCHOR);
    TAKE(read_all);
    assert_int_equal(history_acknowledged()->serial, 1);
    require_all_is_well();
}

/* Or else that header would lead an adoption to pages that have been overwritten since. */
TEST(rule_3_a_writer_first_wipes_out_a_header_that_was_never_anchored)
{
    world_start(0);
    TAKE(commit_one_page);
    kill_during(vacuum, CALL_MOVE_ANCHOR);
    TAKE(commit_one_page, lose_power, adopt_without_an_anchor);
    require_all_is_well();
}

TEST(rule_4_an_unanswered_move_is_sent_again_unchanged)
{
    for (enum host_call call = CALL_MOVE_ANCHOR; call <= CALL_ANSWER_ANCHOR; call++) {
        world_start(call);
        fault_arm_at(call, ONE_FAILURE);
        TAKE(commit_one_page);
        assert_true(fault_record.struck);
        fault_arm_at(call, ONE_FAILURE);
        TAKE(vacuum);
        assert_true(fault_record.struck);
        require_all_is_well();
    }
}

static void leave_a_move_unanswered(step *take, enum host_call call)
{
    world_start(call);
    TAKE(commit_one_page);
    fault_arm_at(call, LASTING_FAILURE);
    assert_int_equal(take(&world.first), SS_HOST);
    fault_disarm();
    assert_int_equal(commit_one_page(&world.first), SS_HOST);
    assert_int_equal(user_close(&world.first), SS_HOST);
    TAKE(read_all);
    assert_int_equal(history_acknowledged()->serial, call == CALL_MOVE_ANCHOR ? 1 : 2);
    require_all_is_well();
}

TEST(rule_4_the_record_of_a_move_that_is_never_answered_is_kept)
{
    for (enum host_call call = CALL_MOVE_ANCHOR; call <= CALL_ANSWER_ANCHOR; call++) {
        leave_a_move_unanswered(commit_one_page, call);
        leave_a_move_unanswered(vacuum, call);
    }
}

/* As someone would who reads the disk and has no use for the anchor. */
static bool unwrap_from_the_disk(const struct secret *secret, uint8_t key[KEY_BYTES])
{
    struct header header;
    struct ss_error error;

    for (size_t place = 0; place < 2; place++) {
        if (header_parse(disk_find(DATABASE)->durable.bytes + place * HEADER_BYTES, &header) != HEADER_WHOLE)
            continue;
        for (size_t slot = 0; slot < header.key_slot_count; slot++)
            if (!key_slot_unwrap(&header.key_slots[slot], secret, key, &error))
                return true;
    }
    return false;
}

RULE(rule_6_a_change_of_keys_is_one_commit, POWER_CUT, { commit_one_page, add_guest },
     .steps = { remove_guest })

/* The reader keeps the writer from compacting and wiping, which would sync the file in any case. */
TEST(rule_6_removing_a_slot_rotates_the_key_and_leaves_no_old_header)
{
    uint8_t old_key[KEY_BYTES], new_key[KEY_BYTES];

    world_start(1);
    TAKE(commit_one_page, add_guest, hold_snapshot, switch_user);
    assert_true(unwrap_from_the_disk(&guest_key, old_key));
    TAKE(remove_guest, lose_power);
    assert_false(unwrap_from_the_disk(&guest_key, new_key));
    assert_true(unwrap_from_the_disk(&owner_key, new_key));
    assert_memory_not_equal(old_key, new_key, KEY_BYTES);
    require_all_is_well();
}

TEST(rule_6_the_next_writer_overwrites_an_old_header_that_a_crash_left)
{
    uint8_t key[KEY_BYTES];

    world_start(1);
    TAKE(commit_one_page, add_guest);
    kill_during(remove_guest, CALL_ANSWER_ANCHOR);
    assert_true(unwrap_from_the_disk(&guest_key, key));
    TAKE(commit_one_page, lose_power);
    assert_false(unwrap_from_the_disk(&guest_key, key));
    require_all_is_well();
}

static void require_new_id(const char *path, const struct fake_anchor *old)
{
    assert_memory_not_equal(disk_find(path)->durable.bytes + HEADER_ID_AT, old->id, DATABASE_ID_BYTES);
    assert_memory_equal(&host.anchors[0], old, sizeof *old);
}

TEST(rule_8_going_back_gives_a_new_id_and_leaves_the_old_anchor_alone)
{
    const struct state *found = NULL;

    world_start(0);
    TAKE(commit_one_page, back_up);
    keep_a_copy();
    TAKE(commit_one_page, close_file);

    struct fake_anchor anchor = host.anchors[0];
    TAKE(restore);
    require_new_id(RESTORED, &anchor);
    assert_ok(tool_adopt(COPY));
    require_new_id(COPY, &anchor);
    assert_ok(tool_read(COPY, &owner_key, &found));
    assert_ptr_equal(found, world.backed_up);
    require_all_is_well();
}

TEST(rule_8_going_back_takes_an_owners_secret)
{
    const struct secret sealed = { .kind = SLOT_SEALED };

    world_start(0);
    TAKE(commit_one_page, close_file, back_up);

    unsigned changes = host_count_changes();
    assert_int_equal(user_open_as(&world.tool, DATABASE, PURPOSE_ADOPT, &sealed), SS_REFUSED);
    assert_contains(world.tool.error.message, "takes an owner's");
    assert_int_equal(user_open_as(&world.tool, BACKUP, PURPOSE_RESTORE, &sealed), SS_REFUSED);
    assert_contains(world.tool.error.message, "takes an owner's");
    assert_int_equal(user_open_as(&world.tool, DATABASE, PURPOSE_ADOPT, &guest_key), SS_REFUSED);
    require_event(EVENT_FAILED_AUTHENTICATION);
    assert_int_equal(host_count_changes(), changes);
}

TEST(rule_8_what_is_ahead_of_a_stale_anchor_is_refused_until_adopted_and_never_cut_off)
{
    step *const ways_ahead[][4] = { { close_file },
                                    { commit_one_page, commit_one_page },
                                    { vacuum, vacuum } };

    for (size_t way = 0; way < COUNT_OF(ways_ahead); way++) {
        world_start(way);
        TAKE(commit_one_page);

        struct fake_anchor stale = host.anchors[0];
        take_steps(ways_ahead[way]);
        host.anchors[0] = stale;
        TAKE(be_killed);
        require_refusal(EVENT_UNANCHORED);
        TAKE(adopt);
        require_all_is_well();
    }
}

TEST(rule_8_and_so_it_is_beside_the_old_header_that_the_anchor_names)
{
    world_start(0);
    keep_a_copy();

    struct fake_anchor stale = host.anchors[0];
    TAKE(commit_one_page, close_file);
    host.anchors[0] = stale;
    image_write(&disk_find(DATABASE)->cached, 0, disk_find(COPY)->cached.bytes, HEADER_BYTES);
    require_refusal(EVENT_UNANCHORED);
}

TEST(rule_8_a_process_does_not_follow_its_anchor_back)
{
    world_start(0);
    TAKE(commit_one_page);

    struct fake_anchor stale = host.anchors[0];
    TAKE(commit_one_page);
    host.anchors[0] = stale;
    assert_int_equal(read_all(&world.first), SS_VIOLATION);
    require_event(EVENT_UNANCHORED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(rule_1_no_anchored_record_or_live_header_is_rewritten),
        SIMULATED(rule_2_a_checkpoint_folds_only_anchored_commits),
        SIMULATED(rule_2_pages_are_durable_before_their_header_and_it_before_the_anchor),
        SIMULATED(rule_2_the_last_checkpoint_and_its_log_outlive_the_writing_of_the_next),
        SIMULATED(rule_2_no_slot_is_reused_that_a_snapshot_holds),
        SIMULATED(rule_3_a_failed_sync_is_never_retried),
        SIMULATED(rule_3_opening_makes_the_anchor_that_it_finds_durable),
        SIMULATED(rule_3_opening_takes_the_header_that_the_anchor_names),
        SIMULATED(rule_3_a_writer_first_wipes_out_a_header_that_was_never_anchored),
        SIMULATED(rule_4_an_unanswered_move_is_sent_again_unchanged),
        SIMULATED(rule_4_the_record_of_a_move_that_is_never_answered_is_kept),
        SIMULATED(rule_6_a_change_of_keys_is_one_commit),
        SIMULATED(rule_6_removing_a_slot_rotates_the_key_and_leaves_no_old_header),
        SIMULATED(rule_6_the_next_writer_overwrites_an_old_header_that_a_crash_left),
        SIMULATED(rule_8_going_back_gives_a_new_id_and_leaves_the_old_anchor_alone),
        SIMULATED(rule_8_going_back_takes_an_owners_secret),
        SIMULATED(rule_8_what_is_ahead_of_a_stale_anchor_is_refused_until_adopted_and_never_cut_off),
        SIMULATED(rule_8_and_so_it_is_beside_the_old_header_that_the_anchor_names),
        SIMULATED(rule_8_a_process_does_not_follow_its_anchor_back),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
