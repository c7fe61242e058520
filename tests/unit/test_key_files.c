/* The home's place, key files, recovery keys and places. */
#include <ctype.h>

#include "host/home.h"
#include "host/key_files.h"
#include "host/places.h"
#include "sqlshield_u.h"
#include "support/temporary_home.h"

/* Released formats: these texts must always give this key. */
#define KEY_DIGITS "0102030000000000000000000000000000000000000000000000000000000000"
#define KEY_NAME "80770e435a53115b"
#define RECOVERY_KEY "SQLSHIELD1-0410-6000-0000-0000-0000-0000-0000-0000-0000-0000-0000-0000-0008-0XRE"

static const struct secret known_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, { 1, 2, 3 } };
static struct secret key;
static struct ss_error error;
static char path[PATH_MAX];

static void assert_is_known_key(ss_status status, enum slot_kind kind)
{
    assert_ok(status);
    assert_true(key.kind == kind && key.size == SECRET_KEY_BYTES);
    assert_memory_equal(key.bytes, known_key.bytes, SECRET_KEY_BYTES);
}

static ss_status read_as_key_file(const char *text)
{
    put_text("key", text);
    return key_file_read("key", &key, &error);
}

TEST(the_home_follows_the_environment)
{
    setenv("SQLSHIELD_HOME", "", 1);
    setenv("XDG_DATA_HOME", "/data", 1);
    setenv("HOME", "/user", 1);
    assert_ok(home_path("keys", path, &error));
    assert_string_equal(path, "/data/sqlshield/keys");
    setenv("XDG_DATA_HOME", "relative", 1);
    assert_ok(home_path("", path, &error));
    assert_string_equal(path, "/user/.local/share/sqlshield");
    unsetenv("HOME");
    assert_int_equal(home_path("", path, &error), SS_HOST);
    assert_contains(error.message, "set SQLSHIELD_HOME");

    use_home("deep/er/home/");
    assert_ok(home_make_folder("keys", path, &error));
    assert_int_equal(status_of("deep/er/home/keys").st_mode & 0777, 0700);
    put_text("file", "");
    use_home("file");
    assert_int_equal(home_make_folder("keys", path, &error), SS_HOST);
    assert_contains(error.message, "not a folder");
}

TEST(a_stored_key_is_found_by_its_name_and_never_overwritten)
{
    uint8_t name[KEY_NAME_BYTES], found[SECRET_KEY_BYTES];
    int64_t result;

    assert_true(name_key(known_key.bytes, name));
    ocall_key_file(name, found, &result);
    assert_int_equal(result, HOST_MISSING);
    for (int i = 0; i < 2; i++)
        assert_ok(key_file_store(&known_key, path, &error));
    assert_string_equal(path, absolute("home/keys/" KEY_NAME ".key"));
    assert_int_equal(status_of(path).st_mode & 0777, 0600);
    ocall_key_file(name, found, &result);
    assert_int_equal(result, 0);
    assert_memory_equal(found, known_key.bytes, sizeof found);

    assert_ok(key_generate(SLOT_KEY_FILE, &key, &error));
    assert_int_equal(key_file_write(path, &key, &error), SS_BUSY);
    unlink(path);
    assert_ok(key_file_write(path, &key, &error));
    ocall_key_file(name, found, &result);
    assert_int_equal(result, HOST_FAILED);
    assert_int_equal(key_file_store(&known_key, path, &error), SS_HOST);
}

TEST(a_key_file_survives_editors_and_pipes)
{
    int ends[2];

    assert_is_known_key(read_as_key_file("\xEF\xBB\xBF# note\r\n  SQLSHIELD Key File: 1\r\nKEY:\t" KEY_DIGITS
                                         " \r\nname: " KEY_NAME),
                        SLOT_KEY_FILE);
    assert_is_known_key(read_as_key_file("# from the safe\n" RECOVERY_KEY "\n"), SLOT_RECOVERY);
    assert_true(pipe(ends) == 0 && dprintf(ends[1], RECOVERY_KEY) > 0 && close(ends[1]) == 0);
    format_path(path, "/dev/fd/%d", ends[0]);
    assert_is_known_key(key_file_read(path, &key, &error), SLOT_RECOVERY);
}

TEST(a_malformed_key_file_is_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        { "", "not a sqlshield key file" },
        { KEY_DIGITS, "not a sqlshield key file" },
        { "sqlshield key file: 1\nkey: " KEY_DIGITS, "damaged" },
        { "sqlshield key file: 1\nkey: " KEY_DIGITS "0\nname: " KEY_NAME, "damaged" },
        { "sqlshield key file: 1\nkey: " KEY_DIGITS "\nname: 0000000000000000", "damaged" },
        { "sqlshield key file: 1\nkey: " KEY_DIGITS "\nname: " KEY_NAME "\nmore", "damaged" },
        { "sqlshield key file: 10\nkey: " KEY_DIGITS "\nname: " KEY_NAME, "later release" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_as_key_file(cases[i][0]), SS_REFUSED);
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(key.bytes[0], 0);
    }
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(key_file_read("fifo", &key, &error), SS_REFUSED);
    assert_int_equal(key_file_read("none", &key, &error), SS_REFUSED);
    assert_int_equal(key_file_read(".", &key, &error), SS_REFUSED);
}

TEST(a_recovery_key_is_read_as_people_type_it)
{
    char text[RECOVERY_KEY_TEXT_MAX];

    recovery_key_format(&known_key, text);
    assert_string_equal(text, RECOVERY_KEY);
    for (char *next = text; *next; next++)
        *next = (char)(*next == '-' ? ' ' : *next == '0' ? 'o' : *next == '1' ? 'l' : tolower(*next));
    assert_true(is_recovery_key(text));
    assert_is_known_key(recovery_key_parse(text, &key, &error), SLOT_RECOVERY);
    assert_false(is_recovery_key("sqlshield123"));
    assert_int_equal(recovery_key_parse("hello", &key, &error), SS_REFUSED);
    assert_contains(error.message, "not a recovery key");
}

TEST(every_slip_in_a_recovery_key_is_called_a_typo)
{
    for (size_t i = strlen("SQLSHIELD1"); i < strlen(RECOVERY_KEY); i++) {
        for (const char *wrong = "7ZU "; *wrong; wrong++) {
            char text[] = RECOVERY_KEY;

            if (text[i] == *wrong || (text[i] == '-' && *wrong == ' '))
                continue;
            text[i] = *wrong;
            assert_int_equal(recovery_key_parse(text, &key, &error), SS_REFUSED);
            assert_contains(error.message, "typo");
        }
    }
}

TEST(a_place_is_known_by_its_real_path_and_written_only_when_it_changes)
{
    const uint8_t first[DATABASE_ID_BYTES] = { 1 }, second[DATABASE_ID_BYTES] = { 2 };
    uint8_t id[DATABASE_ID_BYTES];

    give_up_root();
    assert_false(place_recall("a.db", id));
    assert_int_equal(count_files("home"), 0);
    assert_int_equal(symlink("a.db", "link"), 0);
    assert_ok(place_remember("link", first, &error));
    assert_true(place_recall("./gone/../a.db", id) && id[0] == 1);
    assert_false(place_recall("b.db", id));

    utimensat(AT_FDCWD, "home/places", (struct timespec[2]){ { 0 } }, 0);
    assert_ok(place_remember("a.db", first, &error));
    assert_int_equal(status_of("home/places").st_mtime, 0);
    chmod("home/places", 0500);
    assert_ok(place_remember("a.db", second, &error));
    chmod("home/places", 0700);
    assert_true(place_recall("a.db", id) && id[0] == 1);
    assert_ok(place_remember("a.db", second, &error));
    assert_true(place_recall("a.db", id) && id[0] == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_home_follows_the_environment),
        HOME_TEST(a_stored_key_is_found_by_its_name_and_never_overwritten),
        HOME_TEST(a_key_file_survives_editors_and_pipes),
        HOME_TEST(a_malformed_key_file_is_refused_with_the_reason),
        HOME_TEST(a_recovery_key_is_read_as_people_type_it),
        HOME_TEST(every_slip_in_a_recovery_key_is_called_a_typo),
        HOME_TEST(a_place_is_known_by_its_real_path_and_written_only_when_it_changes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
