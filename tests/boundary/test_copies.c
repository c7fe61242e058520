/* TRANSFER, REBUILD and READ_IMAGE: malformed, out of order, and with what the client would never send. */
#include "client/internal.h"
#include "client/whole.h"
#include "support/sql.h"
#include "support/temporary_home.h"

#define MALFORMED "the request is malformed"

static const struct secret from_the_home;

static struct client *open_file(const char *name, enum purpose purpose, const char *sql)
{
    struct client_options options = { .heap_size = TEST_HEAP_SIZE, .purpose = purpose, .creates = true };
    struct client *client = NULL;
    struct ss_error error;

    assert_ok(client_open(name, &options, &client, &error));
    assert_ok(client_run(client, sql));
    return client;
}

static struct client *open_with_row(const char *name)
{
    return open_file(name, PURPOSE_WRITE, "CREATE TABLE t AS SELECT 7 AS n");
}

static void assert_fails(struct client *client, ss_status status, ss_status expected, const char *message)
{
    assert_int_equal(status, expected);
    assert_contains(client_error(client)->message, message);
}

static struct writer sound_payload(enum frame_type type, const struct client *other)
{
    struct writer payload = { 0 };

    write_text(&payload, type == FRAME_READ_IMAGE ? "copy" : "main");
    if (type == FRAME_TRANSFER) {
        write_text(&payload, other->path);
        write_u8(&payload, PURPOSE_READ);
        write_bytes(&payload, other->database.id, DATABASE_ID_BYTES);
        write_u8(&payload, SLOT_NONE);
        write_text(&payload, "");
    } else if (type == FRAME_REBUILD) {
        write_text(&payload, "copy");
    } else {
        write_u64(&payload, UINT64_MAX - 1);
    }
    return payload;
}

static ss_status send_payload(struct client *client, enum frame_type type, const uint8_t *payload,
                              size_t size)
{
    struct image image = { .file = &(struct new_file){ .descriptor = -1 }, .written = UINT64_MAX };
    size_t start = frame_begin(&client->requests, type);

    write_bytes(&client->requests, payload, size);
    return client_request(client, start,
                          (struct answer){ .image = type == FRAME_READ_IMAGE ? &image : NULL });
}

static const enum frame_type types[] = { FRAME_TRANSFER, FRAME_REBUILD, FRAME_READ_IMAGE };

TEST(a_request_of_any_other_length_is_malformed)
{
    struct client *other = open_with_row("other.db"), *client = open_file(NULL, PURPOSE_WRITE, "");

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct writer payload = sound_payload(types[i], other);
        size_t sound_size = payload.size;

        write_u8(&payload, 0);
        for (size_t size = 0; size <= payload.size; size++)
            if (size != sound_size)
                assert_fails(client, send_payload(client, types[i], payload.bytes, size), SS_INVALID,
                             MALFORMED);
        assert_ok(send_payload(client, types[i], payload.bytes, sound_size));
        writer_free(&payload);
    }
    assert_int_equal(query_number(client, "SELECT n FROM copy.t"), 7);
    client_close(client);
    client_close(other);
}

TEST(only_a_session_with_sql_may_ask)
{
    struct client *other = open_with_row("other.db");
    struct client *clients[] = { open_file("other.db", PURPOSE_VERIFY, ""),
                                 open_file("other.db", PURPOSE_BACK_UP, ""), NULL };

    assert_ok(client_connect(0, &clients[2], &(struct ss_error){ 0 }));
    for (size_t c = 0; c < COUNT_OF(clients); c++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            struct writer payload = sound_payload(types[i], other);

            assert_fails(clients[c], send_payload(clients[c], types[i], payload.bytes, payload.size),
                         SS_INVALID, MALFORMED);
            writer_free(&payload);
        }
        client_close(clients[c]);
    }
    client_close(other);
}

TEST(the_other_file_needs_its_own_secret_id_and_purpose)
{
    struct client *other = open_with_row("other.db"), *client = open_file(NULL, PURPOSE_WRITE, "");
    const char *path = other->path;
    const uint8_t *id = other->database.id, wrong_id[DATABASE_ID_BYTES] = { 1 };
    const struct secret wrong_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, { 1 } },
                        sealed = { .kind = SLOT_SEALED };
    const struct {
        struct other_file file;
        ss_status status;
        const char *message;
    } cases[] = {
        { { path, PURPOSE_WRITE, id, &wrong_key }, SS_REFUSED, "not one of its keys" },
        { { path, PURPOSE_READ, id, &sealed }, SS_REFUSED, "a sealed slot serves only" },
        { { path, PURPOSE_WRITE, wrong_id, &from_the_home }, SS_BUSY, "has just taken the place" },
        { { path, PURPOSE_RESTORE, id, &from_the_home }, SS_INVALID, "is a database, not a backup" },
        { { path, PURPOSE_ADOPT, id, &from_the_home }, SS_INVALID, MALFORMED },
        { { path, PURPOSE_CREATE, id, &from_the_home }, SS_INVALID, MALFORMED },
        { { path, PURPOSE_VERIFY, id, &sealed }, SS_INVALID, MALFORMED },
        { { path, PURPOSE_BACK_UP, id, &sealed }, SS_INVALID, MALFORMED },
        { { "other.db", PURPOSE_READ, id, &from_the_home }, SS_INVALID, MALFORMED },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(client, client_transfer(client, "main", &cases[i].file), cases[i].status,
                     cases[i].message);
    assert_int_equal(query_number(other, "SELECT n FROM t"), 7);
    assert_int_equal(query_number(client, "SELECT count(*) FROM sqlite_schema"), 0);
    client_close(client);
    client_close(other);
}

TEST(a_load_that_is_cancelled_or_meets_a_running_statement_changes_nothing)
{
    struct client *other = open_file("other.db", PURPOSE_WRITE, "CREATE TABLE u(x)"),
                  *client = open_with_row("a.db");
    struct other_file file = { other->path, PURPOSE_READ, other->database.id, &from_the_home };
    struct statement *running = prepare(client, "SELECT * FROM t, generate_series(1, 1000000)");

    assert_ok(statement_execute(running, NULL, 0));
    assert_fails(client, client_transfer(client, "main", &file), SS_SQL, "destination database is in use");
    assert_fails(client, client_rebuild(client, "main", "copy"), SS_SQL, "statements in progress");
    assert_ok(statement_close(running));
    assert_fails(client, client_transfer(client, "none", &file), SS_SQL, "unknown database none");
    client_cancel(client);
    assert_fails(client, client_transfer(client, "main", &file), SS_CANCELLED, "interrupted");
    assert_int_equal(query_number(client, "SELECT n FROM t"), 7);
    client_close(client);
    client_close(other);
}

TEST(only_a_rebuilt_schema_shows_its_pages)
{
    static const char *const names[] = { "main", "temp", "scratch", "other", "detached", "none", "" };
    struct client *other = open_with_row("other.db"), *client = open_with_row(NULL);
    struct new_file nowhere = { .descriptor = -1 };

    assert_ok(client_rebuild(client, "main", "detached"));
    assert_ok(client_run(
        client,
        "DETACH detached; ATTACH '' AS scratch; ATTACH 'other.db' AS other; PRAGMA temp.cache_size = 1;"
        "CREATE TEMP TABLE large AS SELECT zeroblob(5000000)"));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_fails(client, client_write_image(client, names[i], &nowhere), SS_INVALID, MALFORMED);
    client_close(client);
    client_close(other);
}

TEST(a_file_is_not_loaded_where_its_free_pages_would_show)
{
    struct client *other = open_with_row("other.db"), *client = open_file(NULL, PURPOSE_WRITE, "");
    struct other_file file = { other->path, PURPOSE_READ, other->database.id, &from_the_home };

    assert_ok(client_rebuild(client, "main", "copy"));
    assert_fails(client, client_transfer(client, "COPY", &file), SS_INVALID, MALFORMED);
    assert_int_equal(query_number(client, "SELECT count(*) FROM copy.sqlite_schema"), 0);
    client_close(client);
    client_close(other);
}

TEST(a_cancel_while_the_stage_is_filled_stops_its_load)
{
    struct client *client = open_with_row(NULL);
    struct stage stage;

    assert_ok(stage_open(&stage, &(struct ss_error){ 0 }));
    client_cancel(client);
    assert_ok(client_run(stage.client, "CREATE TABLE u(x)"));
    assert_fails(client, client_load_stage(client, "main", &stage), SS_CANCELLED, "interrupted");
    assert_int_equal(query_number(client, "SELECT n FROM t"), 7);
    stage_close(&stage);
    client_close(client);
}

TEST(a_rebuild_gives_back_its_memory_and_opens_no_door)
{
    struct client *client = open_with_row(NULL);

    assert_ok(client_rebuild(client, "main", "first"));
    assert_ok(client_run(client, "PRAGMA vme_purge"));

    int64_t cold_bytes = query_stat(client, "cold_bytes");

    assert_fails(client, client_rebuild(client, "main", "first"), SS_SQL, "already in use");
    assert_fails(client, client_rebuild(client, "no\"ne", "second"), SS_SQL, "unknown database");
    assert_ok(client_rebuild(client, "first", "it's"));
    assert_ok(client_run(client, "DELETE FROM \"it's\".t; DETACH \"it's\"; PRAGMA vme_purge"));
    assert_int_equal(query_stat(client, "cold_bytes"), cold_bytes);
    assert_int_equal(query_number(client, "SELECT n FROM first.t"), 7);
    assert_fails(client, client_run(client, "VACUUM INTO '(copy)'"), SS_SQL, "VACUUM INTO would write");
    client_close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_request_of_any_other_length_is_malformed),
        HOME_TEST(only_a_session_with_sql_may_ask),
        HOME_TEST(the_other_file_needs_its_own_secret_id_and_purpose),
        HOME_TEST(a_load_that_is_cancelled_or_meets_a_running_statement_changes_nothing),
        HOME_TEST(only_a_rebuilt_schema_shows_its_pages),
        HOME_TEST(a_file_is_not_loaded_where_its_free_pages_would_show),
        HOME_TEST(a_cancel_while_the_stage_is_filled_stops_its_load),
        HOME_TEST(a_rebuild_gives_back_its_memory_and_opens_no_door),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
