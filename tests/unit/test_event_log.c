/* The violation log. */
#include "common/wire.h"
#include "host/event_log.h"
#include "host/places.h"
#include "sqlshield_u.h"
#include "support/temporary_home.h"

#define LOG "home/logs/violations.log"
#define HEAD "home/logs/violations.head"

static struct ss_error error;
static struct event_list list;

/* These stand in for the C library's, since floods would take long to sync. */
int fsync(int fd)
{
    return fd < 0;
}

int fdatasync(int fildes)
{
    return fildes < 0;
}

static ss_status add(const char *path, uint8_t id, enum event_kind kind, uint64_t page)
{
    return event_log_add(path, (uint8_t[DATABASE_ID_BYTES]){ id },
                         &(struct event){ .kind = kind, .first_page = page }, &error);
}

static void add_pages(uint64_t first, uint64_t last)
{
    for (uint64_t page = first; page <= last; page++)
        assert_ok(add("a.db", 1, EVENT_MODIFIED, page));
}

static ss_status load(const char *path)
{
    event_list_free(&list);
    return event_log_read(path, 0, &list, &error);
}

static size_t entries_for(const char *path)
{
    assert_ok(load(path));
    return list.count;
}

static uint64_t events_in_list(void)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < list.count; i++)
        sum += list.entries[i].count;
    return sum;
}

static void put_database(const char *path, size_t header, uint8_t id)
{
    uint8_t bytes[2][HEADER_BYTES] = { { 0 } };

    memcpy(bytes[header], FILE_MAGIC, sizeof FILE_MAGIC);
    bytes[header][HEADER_ID_AT] = id;
    put_bytes(path, bytes, sizeof bytes);
}

TEST(entries_keep_their_fields_and_repeats_are_counted)
{
    const char *name = "an odd%20\n\xc3\xa9.db";
    char time[EVENT_TIME_TEXT_MAX];

    assert_int_equal(entries_for(name), 0);
    assert_int_equal(count_files("home"), 0);
    for (int i = 0; i < 3; i++)
        assert_ok(event_log_add(name, NULL, &(struct event){ EVENT_FORKED, 1, 2, 3, UINT64_MAX }, &error));
    assert_int_equal(entries_for(name), 1);

    struct event_entry entry = list.entries[0];
    assert_string_equal(entry.database, absolute(name));
    assert_true(entry.number == 1 && entry.count == 3 && entry.event.kind == EVENT_FORKED);
    assert_true(entry.event.first_page == 1 && entry.event.last_page == 2 && entry.event.commit_found == 3 &&
                entry.event.commit_expected == UINT64_MAX);
    assert_int_equal(status_of(LOG).st_mode & 0777, 0600);
    for (int later = 0; later < 2; later++) {
        event_list_free(&list);
        assert_ok(event_log_read(name, entry.last_time + later, &list, &error));
        assert_int_equal(list.count, !later);
    }
    event_time_text(86400250, time);
    assert_string_equal(time, "1970-01-02T00:00:00.250Z");
}

TEST(entries_follow_a_database_and_stay_with_its_path)
{
    assert_ok(add("a.db", 1, EVENT_MODIFIED, 1));
    assert_ok(add("a.db", 2, EVENT_REPLACED, 0));
    assert_ok(add("other.db", 3, EVENT_FORKED, 0));
    assert_int_equal(entries_for("a.db"), 2);
    assert_int_equal(entries_for(NULL), 3);
    for (size_t header = 0; header < 2; header++) {
        put_database("moved.db", header, 2);
        assert_int_equal(entries_for("moved.db"), 1);
    }
    assert_ok(add("moved.db", 0, EVENT_TRUNCATED, 0));
    rename("moved.db", "again.db");
    assert_int_equal(entries_for("again.db"), 2);
    assert_ok(place_remember("again.db", (uint8_t[DATABASE_ID_BYTES]){ 2 }, &error));
    unlink("again.db");
    assert_int_equal(entries_for("again.db"), 2);
}

/* Neither a new entry nor a counted repeat may hide the break. */
static void assert_broken_for_good(void)
{
    assert_int_equal(load("a.db"), SS_VIOLATION);
    assert_contains(error.message, LOG " is broken");
    add_pages(3, 3);
    assert_int_equal(load("a.db"), SS_VIOLATION);
    assert_ok(add("a.db", 1, EVENT_FORKED, 0));
    assert_int_equal(load("a.db"), SS_VIOLATION);
    assert_int_equal(list.entries[list.count - 1].event.kind, EVENT_FORKED);
}

static void put_log(const struct writer *log, size_t size, const struct writer *head)
{
    put_bytes(LOG, log->bytes, size);
    put_bytes(HEAD, head->bytes, head->size);
}

TEST(any_changed_or_missing_byte_breaks_the_chain)
{
    add_pages(1, 3);
    struct writer log = contents_of(LOG), head = contents_of(HEAD);

    for (size_t at = 0; at < log.size; at++) {
        put_log(&log, log.size, &head);
        flip_bit(LOG, at);
        assert_broken_for_good();
        put_log(&log, at, &head);
        if (at < log.size - 1)
            assert_broken_for_good();
    }
    for (size_t at = 0; at < head.size; at++) {
        put_log(&log, log.size, &head);
        flip_bit(HEAD, at);
        assert_broken_for_good();
    }
    for (int which = 0; which < 2; which++) {
        put_log(&log, log.size, &head);
        unlink(which ? LOG : HEAD);
        assert_broken_for_good();
    }
    writer_free(&log);
    writer_free(&head);
}

TEST(removed_repeated_or_reordered_entries_break_the_chain)
{
    static const char *const orders[] = { "12", "02", "01", "021", "102", "0122", "0112" };

    add_pages(1, 3);
    struct writer log = contents_of(LOG), head = contents_of(HEAD);
    size_t line = log.size / 3;

    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct writer edited = { 0 };

        for (const char *next = orders[i]; *next; next++)
            write_bytes(&edited, log.bytes + line * (size_t)(*next - '0'), line);
        put_log(&edited, edited.size, &head);
        assert_broken_for_good();
        writer_free(&edited);
    }
    writer_free(&log);
    writer_free(&head);
}

TEST(a_crash_at_any_point_of_an_append_is_no_break)
{
    add_pages(1, 1);
    struct writer head = contents_of(HEAD);
    add_pages(2, 2);
    struct writer log = contents_of(LOG);

    for (size_t size = log.size / 2; size <= log.size; size++) {
        size_t whole = size == log.size ? 2 : 1;

        put_log(&log, size, &head);
        assert_int_equal(entries_for("a.db"), whole);
        add_pages(3, 3);
        assert_int_equal(entries_for("a.db"), whole + 1);
        assert_int_equal(list.entries[whole].number, whole + 1);
    }
    writer_free(&log);
    writer_free(&head);
}

TEST(a_flood_of_ids_is_counted_and_hides_no_other_first_event)
{
    for (uint64_t i = 1; i <= 200; i++)
        assert_ok(add("a.db", (uint8_t)i, EVENT_MODIFIED, i));
    assert_ok(add("a.db", 1, EVENT_ROLLED_BACK, 0));
    assert_int_equal(entries_for("a.db"), 33);
    assert_int_equal(events_in_list(), 201);
    assert_true(list.entries[0].event.first_page == 1 && list.entries[32].event.kind == EVENT_ROLLED_BACK);
    assert_ok(add("b.db", 0, EVENT_MODIFIED, 1));
    assert_int_equal(entries_for("b.db"), 1);
}

TEST(a_flood_of_paths_cannot_fill_the_disk)
{
    char path[PATH_MAX];

    add_pages(1, 1);
    for (int i = 0; i < 250; i++) {
        format_path(path, "%3900d", i);
        assert_ok(add(path, 0, EVENT_MODIFIED, 1));
    }
    assert_ok(add("b.db", 0, EVENT_FORKED, 0));
    assert_in_range(status_of(LOG).st_size, 2 << 20, (2 << 20) + 4 * PATH_MAX);
    assert_ok(load(NULL));
    assert_int_equal(events_in_list(), 252);
    assert_string_equal(list.entries[0].database, absolute("a.db"));
    assert_int_equal(entries_for("b.db"), 2);
    assert_true(list.entries[1].event.kind == EVENT_FORKED && !list.entries[1].database[0]);
}

static int add_twenty(int index)
{
    int added = 0;

    for (uint64_t page = 1; page <= 20; page++)
        added += add("a.db", (uint8_t)index, EVENT_MODIFIED, page) == SS_OK;
    return added;
}

TEST(racing_processes_lose_no_event)
{
    assert_int_equal(sum_in_processes(4, add_twenty), 80);
    assert_ok(load("a.db"));
    assert_int_equal(events_in_list(), 80);
}

/* Notes each visit as a page and a count. The first pause adds a repeat and an entry; the second stops. */
static bool note_visit(const struct event_entry *entry, void *visits)
{
    char *end = strchr(visits, '\0');

    if (entry)
        return sprintf(end, "%dx%d ", (int)entry->event.first_page, (int)entry->count) > 0;
    if (strchr(visits, '|'))
        return false;
    *end = '|';
    add_pages(2, 3);
    return true;
}

TEST(following_shows_each_change_once)
{
    char visits[64] = "";

    add_pages(1, 2);
    assert_ok(event_log_follow("a.db", 0, note_visit, visits, &error));
    assert_string_equal(visits, "1x1 2x1 |2x2 3x1 ");
    unlink(HEAD);
    assert_int_equal(event_log_follow("b.db", 0, note_visit, visits, &error), SS_VIOLATION);
}

TEST(the_enclave_gets_whole_rows)
{
    uint8_t rows[1024];
    struct value row[EVENT_COLUMN_COUNT];
    int64_t both, one, result;

    for (uint64_t found = 4; found <= 5; found++)
        ocall_event("a.db", (uint8_t[DATABASE_ID_BYTES]){ 1 }, EVENT_ROLLED_BACK,
                    (uint64_t[]){ 0, 0, found, 9 });
    ocall_event_rows("a.db", 0, rows, sizeof rows, &both);
    ocall_event_rows("a.db", 0, rows, (size_t)both - 1, &one);
    assert_int_equal(2 * one, both);
    ocall_event_rows("a.db", 1, rows, sizeof rows, &one);

    struct reader reader = reader_of(rows, (size_t)one);
    for (size_t i = 0; i < COUNT_OF(row); i++)
        row[i] = read_value(&reader);
    assert_true(reader_finished(&reader));
    assert_true(row[0].integer == 2 && row[1].size == 24 && row[4].type == VALUE_NULL &&
                row[6].integer == 5 && row[7].integer == 9 && row[8].integer == 1);
    assert_string_equal(row[3].bytes, "rolled back");
    ocall_event_rows("a.db", 2, rows, sizeof rows, &result);
    assert_int_equal(result, 0);
    ocall_event_rows("a.db", 0, rows, 10, &result);
    assert_int_equal(result, HOST_FAILED);
    flip_bit(LOG, 5);
    ocall_event_rows("a.db", 0, rows, sizeof rows, &result);
    assert_int_equal(result, HOST_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(entries_keep_their_fields_and_repeats_are_counted),
        HOME_TEST(entries_follow_a_database_and_stay_with_its_path),
        HOME_TEST(any_changed_or_missing_byte_breaks_the_chain),
        HOME_TEST(removed_repeated_or_reordered_entries_break_the_chain),
        HOME_TEST(a_crash_at_any_point_of_an_append_is_no_break),
        HOME_TEST(a_flood_of_ids_is_counted_and_hides_no_other_first_event),
        HOME_TEST(a_flood_of_paths_cannot_fill_the_disk),
        HOME_TEST(racing_processes_lose_no_event),
        HOME_TEST(following_shows_each_change_once),
        HOME_TEST(the_enclave_gets_whole_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
