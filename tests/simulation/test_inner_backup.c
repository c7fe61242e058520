/* A backup that is made within the enclave, for a client elsewhere. */
#include "platform/heap.h"
#include "simulation/refusal.h"
#include "sql/backup.h"

enum {
    PAGES_PAST_MEMORY = 4500
};

static struct header header;

static ss_status create(struct cancel *cancel, struct backup **backup)
{
    host.process = &world.first.process;
    return backup_create(&world.first.database, cancel, backup, &header, &world.first.error);
}

static void require_restorable(struct backup *backup, const struct state *state)
{
    uint64_t annex = 0;

    assert_ok(tool_save_backup(backup, BACKUP));
    backup_destroy(backup);
    world.backed_up = state;
    TAKE(restore);
    assert_ok(user_open_as(&world.tool, RESTORED, PURPOSE_READ, &owner_key));
    assert_ok(annex_identify(world.tool.database.file, &annex, &world.tool.error));
    assert_ok(user_close(&world.tool));
    assert_int_equal(annex, world.annex_acknowledged);
    require_all_is_well();
}

static void back_up_what_is_not_settled(uint64_t seed)
{
    struct backup *backup = NULL;
    uint8_t byte = 0;

    world_start(seed);
    TAKE(hold_file, change_annex, defer, commit_several_records);
    assert_ok(create(NULL, &backup));

    struct store_facts facts = store_facts(vme_store(world.first.database.file));
    assert_int_equal(header.commit, facts.commit);
    assert_int_equal(header.commit, vme_anchored_commit(world.first.database.file));
    assert_memory_equal(header.id, facts.header->id, DATABASE_ID_BYTES);
    assert_int_equal(header.flags, HEADER_BACKUP | HEADER_ENCRYPTED);
    assert_int_equal(backup_read(backup, backup_size(backup), &byte, 1, &world.first.error), SS_INVALID);

    const struct state *state = world.first.seen;
    TAKE(commit_a_little);
    require_restorable(backup, state);
}

TEST(it_is_a_backup_of_the_latest_commit_which_it_anchors)
{
    for_each_seed(2, back_up_what_is_not_settled);
}

static void start_large(void)
{
    struct state *state = NULL;

    world_start(1);
    TAKE(hold_file);
    assert_ok(change_pages(&world.first, 1, PAGES_PAST_MEMORY, &state));
    assert_ok(user_publish(&world.first, state));
}

static struct image *overflow_file(void)
{
    for (const struct handle *handle = host.handles; handle < host.handles + HANDLES_MAX; handle++)
        if (handle->file && !*handle->path)
            return &handle->file->cached;
    fail_msg("nothing has overflowed");
    return NULL;
}

TEST(a_large_one_overflows_to_a_file_where_a_change_is_noticed)
{
    struct backup *backup = NULL;

    start_large();
    assert_ok(create(NULL, &backup));
    overflow_file()->bytes[overflow_file()->size / 2] ^= 1;
    assert_int_equal(tool_save_backup(backup, BACKUP), SS_VIOLATION);
    assert_contains(world.tool.error.message, "of the backup");
    backup_destroy(backup);
    assert_ok(create(NULL, &backup));
    require_restorable(backup, world.first.seen);
}

static bool always(struct cancel *cancel)
{
    (void)cancel;
    return true;
}

TEST(one_that_fails_says_why_and_leaves_nothing)
{
    struct backup *backup = NULL;

    start_large();

    uint64_t heap_bytes = heap_usage().bytes;
    assert_int_equal(create(&(struct cancel){ always }, &backup), SS_CANCELLED);
    for (size_t i = 0; i < 2; i++) {
        fault_arm_at(i ? CALL_READ : CALL_WRITE_PAGE, LASTING_FAILURE);
        assert_int_equal(create(NULL, &backup), SS_HOST);
        fault_disarm();
        assert_contains(world.first.error.message, "the simulated host refused");
    }
    assert_null(backup);
    assert_int_equal(heap_usage().bytes, heap_bytes);
    require_all_is_well();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(it_is_a_backup_of_the_latest_commit_which_it_anchors),
        SIMULATED(a_large_one_overflows_to_a_file_where_a_change_is_noticed),
        SIMULATED(one_that_fails_says_why_and_leaves_nothing),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
