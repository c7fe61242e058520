/* store/kept.h, against a keeper that runs in a child process. */
#include <signal.h>
#include <sys/prctl.h>

#include "keeper/desk.h"
#include "keeper/own_key.h"
#include "keeper/service.h"
#include "sql/database.h"
#include "store/kept.h"

static const struct secret key = { .kind = SLOT_KEY_FILE, .size = SECRET_KEY_BYTES }, none;
static struct keeping keeping = { .name = "ward" };
static struct ledger *ledger;
static struct ss_error error;
static pid_t keeper;

static _Noreturn void be_the_keeper(int output)
{
    struct keeper_urls urls = { 0 };

    _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) || dup2(output, STDOUT_FILENO) < 0 ||
          !freopen("keeper.log", "w", stderr) || keeper_urls_add(&urls, "tcp://127.0.0.1:0", &error) ||
          keeper_service_run(open_desk(), NULL, urls, &error));
}

static void start_keeper(void)
{
    struct keeper_urls urls = { 0 };
    char line[URL_BYTES] = "";
    int ends[2];

    fflush(stdout);
    assert_int_equal(pipe(ends), 0);
    if (!(keeper = fork()))
        be_the_keeper(ends[1]);
    close(ends[1]);
    assert_true(read(ends[0], line, sizeof line - 1) > 0);
    close(ends[0]);
    line[strcspn(line, "\n")] = '\0';
    assert_ok(keeper_urls_add(&urls, line + strlen("listening on "), &error));
    assert_ok(keeper_urls_remember(keeping.fingerprint, &urls, &error));
}

static ss_status open_as(struct database *database, const char *name, enum purpose purpose)
{
    struct database_settings settings = { .anchor = { ANCHOR_AT_A_KEEPER, keeping, false } };

    return database_open(database, absolute(name), purpose, purpose == PURPOSE_CREATE ? &key : &none,
                         &settings, &error);
}

static struct store *serve(struct database *database, const char *name)
{
    assert_ok(open_as(database, name, PURPOSE_SERVE));
    assert_ok(vme_hold(database->file, &error));
    return vme_store(database->file);
}

static int set_up(void **state)
{
    struct database database;

    if (enter_temporary_folder(state))
        return -1;
    ledger = open_desk();
    allow_ward(ledger, false);
    assert_ok(own_key_load(ledger, NULL, keeping.fingerprint, &error));
    start_keeper();
    put_text("a.db", "");
    assert_ok(open_as(&database, "a.db", PURPOSE_CREATE));
    database_destroy(&database);
    return 0;
}

static int tear_down(void **state)
{
    int status = -1;

    ledger_close(ledger);
    return kill(keeper, SIGTERM) || waitpid(keeper, &status, 0) != keeper || status ||
           remove_temporary_folder(state);
}

TEST(the_live_incarnation_binds_its_database_and_goes_on)
{
    struct database database;
    struct store *store = serve(&database, "a.db");
    struct builds builds = { .count = 2, .measurements = { { 1 }, { 1 } } };

    assert_true(is_same_keeping(keeper_keeping(store_keeper(store)), &keeping));
    assert_false(keeper_attests(store_keeper(store)));
    assert_int_equal(store_bind_builds(store, &(struct builds){ 0 }, &error), SS_INVALID);
    own_measurement(builds.measurements[1]);
    for (int times = 0; times < 2; times++)
        assert_ok(store_bind_builds(store, &builds, &error));

    struct account account = ward_account(ledger);
    assert_memory_equal(&account.builds, &builds, sizeof builds);
    assert_ok(database_change_keys(&database, &(struct key_change){ .rotates = true }, &error));
    database_destroy(&database);

    builds.count = 1;
    assert_ok(store_bind_builds(serve(&database, "a.db"), &builds, &error));
    database_destroy(&database);
    assert_int_equal(open_as(&database, "a.db", PURPOSE_SERVE), SS_REFUSED);
    assert_contains(error.message, "bound to other builds");
}

TEST(neither_a_reader_nor_a_fenced_server_binds)
{
    const struct builds builds = { .count = 1 };
    struct database first, second;
    struct writer copy = contents_of("a.db");

    put_bytes("b.db", copy.bytes, copy.size);
    writer_free(&copy);
    assert_ok(open_as(&first, "a.db", PURPOSE_VERIFY));
    assert_int_equal(store_bind_builds(vme_store(first.file), &builds, &error), SS_INVALID);
    database_destroy(&first);

    struct store *fenced = serve(&first, "a.db");
    serve(&second, "b.db");
    assert_int_equal(store_bind_builds(fenced, &builds, &error), SS_VIOLATION);
    assert_non_null(store_cause_of_death(fenced));
    assert_int_equal(ward_account(ledger).builds.count, 0);
    database_destroy(&first);
    database_destroy(&second);
}

TEST(one_exchange_honours_every_earlier_ticket_and_no_later_one)
{
    struct database database;
    struct store *store = serve(&database, "a.db");
    struct keeper *its = store_keeper(store);
    uint64_t first = keeper_take_ticket(its), second = keeper_take_ticket(its);

    assert_false(keeper_honours(its, first));
    store_confirm(store, false);
    assert_true(keeper_honours(its, first) && keeper_honours(its, second) && !keeper_has_tickets(its));

    uint64_t later = keeper_take_ticket(its);
    assert_false(keeper_honours(its, later));
    assert_ok(database_change_keys(&database, &(struct key_change){ .rotates = true }, &error));
    assert_true(keeper_honours(its, later));
    database_destroy(&database);
}

#define DESK_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(the_live_incarnation_binds_its_database_and_goes_on),
        DESK_TEST(neither_a_reader_nor_a_fenced_server_binds),
        DESK_TEST(one_exchange_honours_every_earlier_ticket_and_no_later_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
