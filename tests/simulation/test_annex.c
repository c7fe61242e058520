/* The annex, and the changes of keys that go with it. Crashes are in test_crashes.c. */
#include "simulation/refusal.h"

enum {
    VERSION_AT = 16,
    ANNEX_PAGES = 3,
    ANNEX_BYTES = ANNEX_PAGES * PAGE_BYTES - PAGE_BYTES / 2
};

static const struct secret new_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, "a new owner's" };

static struct image *bytes_of(const char *path)
{
    return &disk_find(path)->cached;
}

static ss_status change(struct key_change change)
{
    struct user *user = &world.first;

    assert_ok(user_open(user));
    return vme_change_keys(user->database.file, &change, &(bool){ false }, &user->error);
}

static ss_status look_at_annex(const char *path, const struct secret *secret, uint64_t *serial)
{
    ss_status status = user_open_as(&world.tool, path, PURPOSE_READ, secret);

    if (!status)
        status = annex_identify(world.tool.database.file, serial, &world.tool.error);
    user_kill(&world.tool);
    return status;
}

static void require_annex(const char *path, const struct secret *secret, uint64_t expected)
{
    uint64_t serial = UINT64_MAX;

    assert_ok(look_at_annex(path, secret, &serial));
    assert_int_equal(serial, expected);
}

TEST(an_annex_of_any_size_is_read_back)
{
    const size_t page = ANNEX_BYTES_A_PAGE;
    const size_t sizes[] = { 16, page - 1, page, page + 1, 2 * page, ANNEX_BYTES_MAX, 16 };

    world_start(1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_ok(set_annex(&world.first, sizes[i]));
        require_annex(DATABASE, &owner_key, i + 1);
    }
    require_all_is_well();
}

TEST(it_outlasts_format_2_and_can_be_emptied)
{
    world_start(1);
    TAKE(commit_a_little, change_annex, pose_as_format_2, commit_a_little);
    assert_int_equal(bytes_of(DATABASE)->bytes[VERSION_AT], 2);
    TAKE(close_file);
    assert_int_equal(bytes_of(DATABASE)->bytes[VERSION_AT], FORMAT_VERSION);
    require_annex(DATABASE, &owner_key, 1);

    struct annex_draft empty = annex_draft(0, 0);
    assert_ok(change((struct key_change){ .annex = &empty.editor }));
    require_annex(DATABASE, &owner_key, 0);
}

static bool shows(const char *path, const char *text)
{
    return disk_find(path) && memmem(bytes_of(path)->bytes, bytes_of(path)->size, text, strlen(text));
}

TEST(a_database_that_is_not_encrypted_shows_nothing_of_it)
{
    world_start(0);
    assert_ok(commit_touches(&world.first, 1, 1, WHOLE_PAGE));
    TAKE(change_annex, commit_a_little, change_annex, vacuum, commit_a_little);
    assert_true(shows(DATABASE, PAGE_TEXT));
    assert_false(shows(DATABASE, ANNEX_TEXT) || shows(LOG, ANNEX_TEXT));
}

TEST(rotation_backup_restore_and_adoption_keep_it)
{
    world_start(1);
    TAKE(commit_a_little, change_annex, close_file, rotate, commit_a_little, back_up, restore, change_annex,
         adopt);
    require_annex(RESTORED, &owner_key, 1);
    require_annex(DATABASE, &owner_key, 2);
    require_all_is_well();
}

static ss_status refuse_to_edit(struct annex_editor *editor, struct reader current, struct writer *next,
                                struct ss_error *error)
{
    (void)editor, (void)current;
    write_text(next, "half of an annex");
    return ss_fail(error, SS_REFUSED, "the editor refuses");
}

TEST(a_change_that_fails_leaves_nothing_of_itself_and_readers_read_on)
{
    struct annex_draft fitting = annex_draft(2, ANNEX_BYTES), too_large = annex_draft(2, ANNEX_BYTES_MAX + 1);

    world_start(1);
    TAKE(commit_a_little, change_annex, hold_snapshot, commit_a_little);
    assert_int_equal(change((struct key_change){ .annex = &(struct annex_editor){ refuse_to_edit } }),
                     SS_REFUSED);
    assert_string_equal(world.first.error.message, "the editor refuses");
    assert_int_equal(change((struct key_change){ .annex = &too_large.editor }), SS_INVALID);
    assert_contains(world.first.error.message, "full");
    assert_int_equal(change((struct key_change){ .annex = &fitting.editor, .add = &owner_key, .label = "" }),
                     SS_INVALID);
    fault_arm_at(CALL_WRITE_PAGE, LASTING_FAILURE);
    assert_int_equal(change((struct key_change){ .annex = &fitting.editor, .add = &guest_key, .label = "" }),
                     SS_HOST);
    fault_disarm();
    assert_int_equal(change((struct key_change){ .annex = &fitting.editor, .rotates = true }), SS_BUSY);
    TAKE(read_all, vacuum);
    require_annex(DATABASE, &owner_key, 1);
    require_all_is_well();
}

TEST(only_added_leaves_one_slot_and_a_new_key)
{
    struct annex_draft draft = annex_draft(2, ANNEX_BYTES);
    struct key_change takeover = { .add = &new_key, .label = "", .only_added = true, .annex = &draft.editor };
    uint64_t serial = 0;

    world_start(1);
    TAKE(commit_a_little, add_guest, change_annex);
    assert_int_equal(change(takeover), SS_INVALID);
    takeover.rotates = true;
    assert_ok(change(takeover));
    assert_int_equal(look_at_annex(DATABASE, &owner_key, &serial), SS_REFUSED);
    assert_int_equal(look_at_annex(DATABASE, &guest_key, &serial), SS_REFUSED);
    require_annex(DATABASE, &new_key, 2);

    /* The first process can follow another's rotation only with the secret that it added. */
    bool leaves_old_pages = false;
    assert_ok(user_open_as(&world.second, DATABASE, PURPOSE_WRITE, &new_key));
    assert_ok(vme_change_keys(world.second.database.file, &(struct key_change){ .rotates = true },
                              &leaves_old_pages, &world.second.error));
    host.process = &world.first.process;
    assert_ok(annex_identify(world.first.database.file, &serial, &world.first.error));
    assert_int_equal(serial, 2);
}

TEST(a_database_whose_only_slot_is_sealed_takes_an_annex_and_further_slots)
{
    static const struct secret sealed = { .kind = SLOT_SEALED };
    struct annex_draft draft = annex_draft(1, ANNEX_BYTES);

    world_start(1);
    host.seals = true;
    assert_ok(
        change((struct key_change){ .add = &sealed, .label = "", .rotates = true, .only_added = true }));
    assert_ok(change((struct key_change){ .annex = &draft.editor }));
    assert_ok(change((struct key_change){ .add = &guest_key, .label = "" }));
    require_annex(DATABASE, &guest_key, 1);

    uint32_t guests_slot = store_facts(vme_store(world.first.database.file)).header->last_key_number;
    assert_int_equal(change((struct key_change){ .remove = guests_slot }), SS_INVALID);
    assert_contains(world.first.error.message, "a sealed slot cannot be the only kind");
    world_require_calm();
}

TEST(only_a_recovery_slot_has_a_recovery_key)
{
    struct ss_error error;

    world_start(1);
    host.key_file = &owner_key;
    TAKE(add_guest);
    assert_int_equal(vme_check_recovery_key(world.first.database.file, guest_key.bytes, &error), SS_OK);
    assert_int_equal(vme_check_recovery_key(world.first.database.file, owner_key.bytes, &error), SS_REFUSED);
    assert_int_equal(vme_check_recovery_key(world.first.database.file, new_key.bytes, &error), SS_REFUSED);
    TAKE(remove_guest);
    assert_int_equal(vme_check_recovery_key(world.first.database.file, guest_key.bytes, &error), SS_REFUSED);
    world_require_calm();
}

/* Returns whether the annex was refused. If so, only what needs it fails. */
static bool offer_slot(size_t offset, const uint8_t *slot)
{
    const struct state *found = NULL;
    uint8_t genuine[PAGE_BYTES];
    uint64_t serial = 0;

    memcpy(genuine, bytes_of(DATABASE)->bytes + offset, PAGE_BYTES);
    image_write(bytes_of(DATABASE), offset, slot, PAGE_BYTES);

    ss_status status = look_at_annex(DATABASE, &owner_key, &serial);
    if (status) {
        assert_int_equal(status, SS_VIOLATION);
        require_event(EVENT_MODIFIED);
        assert_int_equal(tool_verify(DATABASE), SS_VIOLATION);
        require_event(EVENT_MODIFIED);
        assert_int_equal(tool_copy(DATABASE, PURPOSE_BACK_UP, BACKUP, &found), SS_VIOLATION);
        require_event(EVENT_MODIFIED);
        assert_ok(tool_read(DATABASE, &owner_key, &found));
    } else {
        assert_int_equal(serial, world.annex_acknowledged);
    }
    image_write(bytes_of(DATABASE), offset, genuine, PAGE_BYTES);
    return status;
}

static void tamper_with_every_slot(uint64_t seed)
{
    unsigned changed = 0, replayed = 0;

    world_start(seed);
    TAKE(commit_a_little);
    for (unsigned round = 0; round < 4; round++) {
        if (round == 2)
            keep_a_copy();
        assert_ok(set_annex(&world.first, ANNEX_BYTES));
    }
    TAKE(close_file);
    image_resize(bytes_of(COPY), bytes_of(DATABASE)->size);
    for (size_t offset = 2 * HEADER_BYTES; offset < bytes_of(DATABASE)->size; offset += PAGE_BYTES) {
        uint8_t slot[PAGE_BYTES];

        memcpy(slot, bytes_of(DATABASE)->bytes + offset, PAGE_BYTES);
        slot[world_below(PAGE_BYTES)] ^= 1;
        changed += offer_slot(offset, slot);
        replayed += offer_slot(offset, bytes_of(COPY)->bytes + offset);
    }
    assert_int_equal(changed, ANNEX_PAGES);
    assert_int_equal(replayed, ANNEX_PAGES);
    require_all_is_well();
}

TEST(every_changed_or_old_page_of_it_is_refused)
{
    for_each_seed(2, tamper_with_every_slot);
}

TEST(a_file_with_an_old_annex_is_a_rollback)
{
    world_start(1);
    TAKE(commit_a_little, change_annex);
    keep_a_copy();
    TAKE(change_annex, close_file);
    put_the_copy_back();
    require_refusal(EVENT_ROLLED_BACK);
}

TEST(an_adoption_goes_on_without_one_that_is_damaged)
{
    world_start(1);
    TAKE(commit_a_little, change_annex);

    uint64_t slot = store_facts(vme_store(world.first.database.file)).header->annex.slot;
    TAKE(close_file);
    bytes_of(DATABASE)->bytes[2 * HEADER_BYTES + slot * PAGE_BYTES] ^= 1;
    assert_ok(user_open_as(&world.tool, DATABASE, PURPOSE_ADOPT, &owner_key));
    assert_true(store_facts(vme_store(world.tool.database.file)).lost_annex);
    assert_false(world.tool.database.shares_key);
    assert_ok(user_close(&world.tool));
    require_event(EVENT_MODIFIED);
    require_annex(DATABASE, &owner_key, 0);
    world.annex_acknowledged = 0;
    TAKE(read_all, change_annex, close_file, verify);
    world_require_calm();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIMULATED(an_annex_of_any_size_is_read_back),
        SIMULATED(it_outlasts_format_2_and_can_be_emptied),
        SIMULATED(a_database_that_is_not_encrypted_shows_nothing_of_it),
        SIMULATED(rotation_backup_restore_and_adoption_keep_it),
        SIMULATED(a_change_that_fails_leaves_nothing_of_itself_and_readers_read_on),
        SIMULATED(only_added_leaves_one_slot_and_a_new_key),
        SIMULATED(a_database_whose_only_slot_is_sealed_takes_an_annex_and_further_slots),
        SIMULATED(only_a_recovery_slot_has_a_recovery_key),
        SIMULATED(every_changed_or_old_page_of_it_is_refused),
        SIMULATED(a_file_with_an_old_annex_is_a_rollback),
        SIMULATED(an_adoption_goes_on_without_one_that_is_damaged),
    };

    return cmocka_run_group_tests(tests, world_set_up, world_tear_down);
}
