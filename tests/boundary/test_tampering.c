/* The host rewrites the cold store under a live database, in every mode. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fake_host.h"
#include "support/sql.h"
#include "support/temporary_home.h"

#define MARKER "a-secret-that-fills-the-table"

enum {
    ROWS = 330, /* three to a page, so that the map has two leaves and a root */
    SLOTS_MAX = 512
};

enum attack {
    FLIP,
    SWAP,
    REPLAY
};

static uint8_t earlier[SLOTS_MAX][SLOT_BYTES];

/* Leaves the whole database cold, with `earlier` holding the cold store as it was one update before. */
static struct client *open_loaded(const struct vme_mode *mode)
{
    struct client *client = open_client(mode, WARM_SIZE_MIN);

    assert_ok(client_run(client, "CREATE TABLE t(id INTEGER PRIMARY KEY, n, body);"
                                 "INSERT INTO t SELECT value, 0, printf('%-1200s', '" MARKER "')"
                                 " FROM generate_series(1, 330); PRAGMA vme_purge"));
    memcpy(earlier, cold_slot(0), sizeof earlier);
    assert_ok(client_run(client,
                         "UPDATE t SET n = 1; UPDATE t SET n = id; PRAGMA shrink_memory; PRAGMA vme_purge"));
    return client;
}

/* Every row that comes back must be right, whatever the status. */
static ss_status scan(struct client *client)
{
    static const char sql[] = "SELECT id, n FROM t";
    struct statement *statement = NULL;
    const struct value *row = NULL;
    int64_t count = 0;
    ss_status status = client_prepare(client, sql, strlen(sql), &statement, NULL);

    if (!status)
        status = statement_execute(statement, NULL, 0);
    while (!status && !(status = statement_next(statement, &row)) && row) {
        assert_int_equal(row[0].integer, ++count);
        assert_int_equal(row[1].integer, count);
    }
    statement_close(statement);
    assert_true(status || count == ROWS);
    return status;
}

/* False if that left the slot as it was. */
static bool rewrite(enum attack attack, size_t slot)
{
    uint8_t *victim = cold_slot(slot), spare[SLOT_BYTES];

    memcpy(spare, victim, SLOT_BYTES);
    if (attack == FLIP) {
        victim[8 + slot * 37 % (SLOT_BYTES - 8)] ^= 0x10;
    } else if (attack == SWAP) {
        memcpy(victim, cold_slot(slot ? slot - 1 : 1), SLOT_BYTES);
        memcpy(cold_slot(slot ? slot - 1 : 1), spare, SLOT_BYTES);
    } else {
        memcpy(victim, earlier[slot], SLOT_BYTES);
    }
    return memcmp(spare, victim, SLOT_BYTES) != 0;
}

static void assert_answers_nothing(struct client *client)
{
    static const char *const statements[] = { "SELECT 1", "SELECT * FROM sqlshield_stats",
                                              "PRAGMA vme_mode = 'C-I'", "INSERT INTO t DEFAULT VALUES" };
    struct ss_error first = *client_error(client);

    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        assert_int_equal(client_run(client, statements[i]), SS_VIOLATION);
        assert_string_equal(client_error(client)->message, first.message);
    }
}

/* Attacks each slot in turn. Those that are free go unnoticed; every live one must be caught and named. */
static void attack_every_slot(const struct vme_mode *mode, enum attack attack)
{
    size_t pages = 0, nodes = 0, unchanged = 0, live = 1, slots = 1;

    for (size_t slot = 0; slot < slots; slot++) {
        struct client *client = open_loaded(mode);

        if (slot == 0) {
            slots = cold_slots_written();
            live = (size_t)query_stat(client, "cold_bytes") / SLOT_BYTES;
            assert_ok(client_run(client, "PRAGMA shrink_memory; PRAGMA vme_purge"));
        }
        unchanged += !rewrite(attack, slot);

        ss_status status = scan(client);
        if (status) {
            assert_int_equal(status, SS_VIOLATION);
            pages += strstr(client_error(client)->message, "integrity violation: page ") != NULL;
            nodes +=
                strstr(client_error(client)->message, "integrity violation: the map node for pages ") != NULL;
            assert_answers_nothing(client);
        }
        client_close(client);
    }
    assert_true(pages + nodes + unchanged >= live);
    assert_true(pages >= ROWS / 3 && nodes >= 3);
}

static void attack_every_mode(enum attack attack)
{
    for (size_t i = 0; i < VME_MODE_COUNT; i++)
        attack_every_slot(&vme_modes[i], attack);
}

TEST(a_changed_page_or_node_is_caught)
{
    attack_every_mode(FLIP);
}

TEST(swapped_pages_or_nodes_are_caught)
{
    attack_every_mode(SWAP);
}

TEST(a_replayed_page_or_node_is_caught)
{
    attack_every_mode(REPLAY);
}

TEST(a_replay_of_the_whole_store_is_caught)
{
    for (size_t i = 0; i < VME_MODE_COUNT; i++) {
        struct client *client = open_loaded(&vme_modes[i]);

        memcpy(cold_slot(0), earlier, sizeof earlier);
        assert_int_equal(scan(client), SS_VIOLATION);
        client_close(client);
    }
}

TEST(the_page_named_is_the_page_changed)
{
    struct client *client = open_loaded(&vme_modes[0]); /* --i, in which the host can tell pages apart */
    char expected[64];

    assert_ok(client_run(client, "CREATE TABLE other(x); INSERT INTO other VALUES ('needle')"));
    snprintf(expected, sizeof expected, "page %d of the database",
             (int)query_number(client, "SELECT rootpage FROM sqlite_schema WHERE name = 'other'"));
    assert_ok(client_run(client, "PRAGMA shrink_memory; PRAGMA vme_purge"));
    for (size_t slot = 0; slot < SLOTS_MAX; slot++)
        if (memmem(cold_slot(slot), SLOT_BYTES, "needle", 6))
            cold_slot(slot)[SLOT_BYTES - 1] ^= 1;
    assert_int_equal(client_run(client, "PRAGMA integrity_check"), SS_VIOLATION);
    assert_contains(client_error(client)->message, expected);
    client_close(client);
}

static void flip_everything(int64_t *now)
{
    (void)now;
    for (size_t slot = cold_slots_written(); slot--;)
        cold_slot(slot)[2000] ^= 1;
}

TEST(a_sorter_run_changed_in_mid_statement_is_caught)
{
    struct client *client = open_client(NULL, WARM_SIZE_MIN);

    fake_host.on_clock = flip_everything;
    assert_int_equal(client_run(client,
                                "SELECT printf('%500d', value), CASE value WHEN 19999 THEN "
                                "datetime(substr('now', 1, value)) END FROM generate_series(1, 20000) "
                                "ORDER BY 1 DESC"),
                     SS_VIOLATION);
    fake_host.on_clock = NULL;
    assert_contains(client_error(client)->message, "of a temporary file");
    client_close(client);
}

TEST(a_rewritten_free_list_is_an_alarm_not_a_wild_write)
{
    struct client *client = open_loaded(NULL);

    assert_ok(client_run(client, "DROP TABLE t; VACUUM"));
    memset(cold_slot(0), 0x7f, sizeof earlier);
    assert_int_equal(client_run(client, "CREATE TEMP TABLE u AS SELECT zeroblob(9000000)"), SS_VIOLATION);
    client_close(client);
}

TEST(the_host_sees_plaintext_in_the_i_modes_only)
{
    for (size_t i = 0; i < VME_MODE_COUNT; i++) {
        struct client *client = open_loaded(&vme_modes[i]);

        assert_ok(client_run(
            client, "CREATE TEMP TABLE u AS SELECT body FROM t, generate_series(1, 9) ORDER BY random();"
                    "BEGIN; SAVEPOINT s; UPDATE u SET body = body || 'x'"));
        assert_int_equal(cold_store_contains(MARKER), !vme_modes[i].encrypts);
        assert_ok(client_run(client, "PRAGMA vme_mode = 'C-i'; PRAGMA vme_purge"));
        assert_true(cold_store_contains(MARKER));
        assert_ok(client_run(client, "DELETE FROM t WHERE id > 9; PRAGMA vme_mode = 'C-I'"));
        assert_false(cold_store_contains(MARKER));
        assert_ok(client_run(client, "ROLLBACK"));
        assert_ok(scan(client));
        client_close(client);
    }
}

TEST(encrypting_a_file_wipes_its_logs_pages_from_the_cold_store)
{
    struct client_options options = {
        .vme_mode = &vme_modes[0], .heap_size = TEST_HEAP_SIZE, .purpose = PURPOSE_WRITE, .creates = true
    };
    struct client *client = NULL;

    assert_ok(client_open("a.db", &options, &client, &(struct ss_error){ 0 }));
    assert_ok(client_run(client, "CREATE TABLE t(x); INSERT INTO t VALUES ('" MARKER "'); PRAGMA vme_purge"));
    assert_true(cold_store_contains(MARKER));
    assert_ok(client_run(client, "PRAGMA vme_mode = '--I'"));
    assert_false(cold_store_contains(MARKER));
    client_close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_page_or_node_is_caught),
        cmocka_unit_test(swapped_pages_or_nodes_are_caught),
        cmocka_unit_test(a_replayed_page_or_node_is_caught),
        cmocka_unit_test(a_replay_of_the_whole_store_is_caught),
        cmocka_unit_test(the_page_named_is_the_page_changed),
        cmocka_unit_test(a_sorter_run_changed_in_mid_statement_is_caught),
        cmocka_unit_test(a_rewritten_free_list_is_an_alarm_not_a_wild_write),
        cmocka_unit_test(the_host_sees_plaintext_in_the_i_modes_only),
        HOME_TEST(encrypting_a_file_wipes_its_logs_pages_from_the_cold_store),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
