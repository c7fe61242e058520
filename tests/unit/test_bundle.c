/* Moving a home as a bundle. */
#include "host/anchor_file.h"
#include "host/bundle_merge.h"
#include "host/event_log.h"
#include "host/key_files.h"
#include "host/places.h"
#include "host/record.h"
#include "support/temporary_home.h"

static const struct secret passphrase = { SLOT_PASSPHRASE, 4, "open" };
static struct ss_error error;
static struct bundle_report report;

#define ID(number) ((const uint8_t[DATABASE_ID_BYTES]){ number })
#define VALUE(commit, mark) ((const uint8_t[ANCHOR_BYTES]){ commit, [8] = (mark) })

static void put_anchor(uint8_t id, uint8_t commit, uint8_t mark)
{
    assert_int_equal(anchor_file_move(ID(id), VALUE(0, 0), VALUE(commit, mark), &error), 0);
}

static void assert_anchor(uint8_t id, uint8_t commit, uint8_t mark)
{
    uint8_t value[ANCHOR_BYTES];

    assert_int_equal(anchor_file_read(ID(id), false, value, &error), 0);
    assert_memory_equal(value, VALUE(commit, mark), ANCHOR_BYTES);
}

static void add_event(enum event_kind kind)
{
    assert_ok(event_log_add("a.db", NULL, &(struct event){ .kind = kind }, &error));
}

static size_t sound_entries(void)
{
    struct event_list list;

    assert_ok(event_log_read("a.db", 0, &list, &error));
    size_t count = list.count;
    event_list_free(&list);
    return count;
}

TEST(a_whole_home_moves_to_a_new_machine)
{
    struct secret key, found;
    char path[PATH_MAX];
    uint8_t id[DATABASE_ID_BYTES], name[KEY_NAME_BYTES];

    assert_int_equal(bundle_export("bundle", &passphrase, &report, &error), SS_INVALID);
    assert_ok(key_generate(SLOT_KEY_FILE, &key, &error));
    assert_ok(key_file_store(&key, path, &error));
    assert_ok(place_remember("a.db", ID(1), &error));
    put_anchor(1, 5, 0);
    add_event(EVENT_FORKED);
    assert_true(mkdir("home/later", 0700) == 0 && mkfifo("home/fifo", 0600) == 0);
    put_text("home/later/identity", "a private matter");
    assert_ok(bundle_export("bundle", &passphrase, &report, &error));
    assert_true(report.keys == 1 && report.anchors == 1 && report.files == 6);

    struct writer bundle = contents_of("bundle");
    assert_null(memmem(bundle.bytes, bundle.size, "private", 7));
    writer_free(&bundle);

    use_home("new");
    assert_ok(bundle_import("bundle", &passphrase, &report, &error));
    assert_int_equal(report.added, 6);
    assert_true(name_key(key.bytes, name) && key_file_path(name, path, &error) == SS_OK);
    assert_ok(key_file_read(path, &found, &error));
    assert_memory_equal(found.bytes, key.bytes, SECRET_KEY_BYTES);
    assert_anchor(1, 5, 0);
    assert_true(place_recall("a.db", id) && id[0] == 1);
    assert_int_equal(sound_entries(), 1);
    assert_file_holds("new/later/identity", "a private matter");
    assert_int_equal(status_of("new/later/identity").st_mode & 0777, 0600);
}

TEST(importing_loses_nothing_and_can_be_repeated)
{
    for (uint8_t id = 1; id <= 3; id++)
        put_anchor(id, 5, 0);
    add_event(EVENT_FORKED);
    mkdir("home/keys", 0700);
    put_text("home/keys/same-name.key", "theirs");
    assert_ok(bundle_export("bundle", &passphrase, &report, &error));

    use_home("new");
    put_anchor(1, 4, 0);
    put_anchor(2, 6, 0);
    put_anchor(3, 5, 1);
    add_event(EVENT_MODIFIED);
    mkdir("new/keys", 0700);
    put_text("new/keys/same-name.key", "ours");
    assert_ok(bundle_import("bundle", &passphrase, &report, &error));
    assert_true(report.added == 3 && report.unchanged == 1 && report.set_aside == 2);
    assert_ok(bundle_import("bundle", &passphrase, &report, &error));
    assert_int_equal(report.unchanged, report.files);
    assert_anchor(1, 5, 0);
    assert_anchor(2, 6, 0);
    assert_anchor(3, 5, 1);
    assert_int_equal(sound_entries(), 2);
    assert_file_holds("new/keys/same-name.key", "ours");
    assert_int_equal(count_files("new/keys/same-name.key.imported-*"), 1);

    use_home("home");
    add_event(EVENT_REPLAYED);
    assert_ok(bundle_import("bundle", &passphrase, &report, &error));
    assert_int_equal(sound_entries(), 2);
}

TEST(a_wrong_passphrase_is_told_from_damage)
{
    put_anchor(1, 1, 0);
    assert_ok(bundle_export("bundle", &passphrase, &report, &error));
    struct writer bundle = contents_of("bundle");

    use_home("new");
    assert_int_equal(bundle_import("bundle", &(struct secret){ SLOT_PASSPHRASE, 4, "shut" }, &report, &error),
                     SS_REFUSED);
    for (size_t at = RECORD_MAGIC_BYTES; at < bundle.size; at += at < 64 ? 1 : 500) {
        put_bytes("bundle", bundle.bytes, bundle.size);
        flip_bit("bundle", at);
        assert_int_equal(bundle_import("bundle", &passphrase, &report, &error), SS_VIOLATION);
        put_bytes("bundle", bundle.bytes, at);
        assert_int_equal(bundle_import("bundle", &passphrase, &report, &error), SS_VIOLATION);
    }

    bundle.bytes[RECORD_MAGIC_BYTES + 4] = 40; /* a cost that no machine could pay, under a good checksum */
    bundle.size -= CHECKSUM_BYTES;
    assert_true(record_end(&bundle));
    put_bytes("bundle", bundle.bytes, bundle.size);
    assert_int_equal(bundle_import("bundle", &passphrase, &report, &error), SS_VIOLATION);
    put_text("bundle", "something else altogether");
    assert_int_equal(bundle_import("bundle", &passphrase, &report, &error), SS_INVALID);
    assert_int_equal(count_files("new"), 0);
    writer_free(&bundle);
}

TEST(no_name_leads_out_of_the_home)
{
    const char *const names[] = { "../out", "keys/../../out", absolute("out"), "", ".", "keys/", "keys//a" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct writer files = { 0 };

        write_text(&files, "harmless");
        write_text(&files, "contents");
        write_text(&files, names[i]);
        write_text(&files, "contents");
        assert_int_equal(bundle_merge(reader_of(files.bytes, files.size), &report, &error), SS_INVALID);
        assert_int_equal(count_files("*"), 0);
        writer_free(&files);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_whole_home_moves_to_a_new_machine),
        HOME_TEST(importing_loses_nothing_and_can_be_repeated),
        HOME_TEST(a_wrong_passphrase_is_told_from_damage),
        HOME_TEST(no_name_leads_out_of_the_home),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
