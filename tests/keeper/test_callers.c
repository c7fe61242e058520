/* The keeper's rules, asked as no enclave would ask, and with constructed quotes. */
#include <dlfcn.h>

#include <openssl/sha.h>

#include "attest/constructed.h"
#include "keeper/caller.h"
#include "keeper/desk.h"
#include "keeper/notes.h"

enum {
    A = 0xa1,
    B = 0xb2,
    PASS = 7,
    DEBUG_FLAGS = 0xff
};

static struct ledger *ledger;
static struct policy policy;
static struct stand_in *verifying;
static struct ss_error error;
static uint8_t reply_bytes[KEEPER_REPLY_BYTES_MAX], request_bytes[1024];
static struct writer reply, request;

static int set_up(void **state)
{
    char program[PATH_MAX], folder[PATH_MAX], path[PATH_MAX];

    assert_non_null(realpath("/proc/self/exe", program));
    folder_of(program, folder);
    assert_true(format_path(path, "%s/../attest/stand-in-for-" DCAP_VERIFYING_LIBRARY, folder));

    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    *(verifying = dlsym(library, "stand_in")) = (struct stand_in){ 0 };
    policy = policy_of(BUILD_A);
    if (enter_temporary_folder(state))
        return -1;
    ledger = open_desk();
    allow_ward(ledger, true);
    return 0;
}

static int tear_down(void **state)
{
    ledger_close(ledger);
    return remove_temporary_folder(state);
}

static void begin(void)
{
    request = writer_into(request_bytes, sizeof request_bytes);
}

static void write_filled(uint8_t byte, size_t size)
{
    while (size--)
        write_u8(&request, byte);
}

static void write_value(uint64_t commit)
{
    write_u64(&request, commit);
    write_filled((uint8_t)commit, ANCHOR_BYTES - sizeof commit);
}

static ss_status ask(struct caller *caller, enum keeper_request type)
{
    struct reader fields = reader_of(request.bytes, request.size);

    reply = writer_into(reply_bytes, sizeof reply_bytes);
    return caller_answer(caller, type, &fields, &reply, &error);
}

static ss_status ask_plainly(struct caller *caller, enum keeper_request type)
{
    begin();
    return ask(caller, type);
}

static struct report report_of(uint8_t build)
{
    struct report report = sound_report();

    memset(report.bytes + MRENCLAVE, build, BUILD_BYTES);
    return report;
}

/* It always claims to be build A. */
static void write_hello(struct caller *caller, uint8_t token, struct report report)
{
    struct quote quote = quote_of(report);

    *caller = (struct caller){ .ledger = ledger, .policy = &policy };
    memcpy(caller->binding, expected_data, sizeof caller->binding);
    begin();
    write_u32(&request, KEEPER_VERSION);
    write_text(&request, "ward");
    write_filled(1, DATABASE_ID_BYTES);
    write_filled(token, KEEPER_TOKEN_BYTES);
    write_filled(A, BUILD_BYTES);
    assert_ok(host_key_sign(expected_data, &request, &error));
    write_string(&request, quote.bytes, sizeof quote.bytes);
}

static ss_status greet(struct caller *caller, uint8_t token, struct report report)
{
    write_hello(caller, token, report);
    return ask(caller, KEEPER_HELLO);
}

static ss_status move(struct caller *caller, uint64_t from, uint64_t to, uint8_t pass)
{
    uint8_t next_pass[KEEPER_PASS_BYTES], verifier[VERIFIER_BYTES];

    SHA256(memset(next_pass, PASS, sizeof next_pass), sizeof next_pass, verifier);
    begin();
    write_value(from);
    write_filled(pass, KEEPER_PASS_BYTES);
    write_value(to);
    write_bytes(&request, verifier, sizeof verifier);
    return ask(caller, KEEPER_MOVE);
}

/* With `build` 0, it binds nothing. */
static ss_status raise_from(struct caller *caller, uint64_t incarnation, uint64_t commit, uint8_t pass,
                            uint8_t build)
{
    begin();
    write_u64(&request, incarnation);
    write_value(commit);
    write_filled(pass, KEEPER_PASS_BYTES);
    write_u8(&request, build != 0);
    write_filled(build, build ? BUILD_BYTES : 0);
    return ask(caller, KEEPER_RAISE);
}

static void enrol(struct caller *caller)
{
    assert_ok(greet(caller, 1, report_of(A)));
    assert_ok(move(caller, 0, 1, 0));
}

static void expect_nothing_for(struct caller *caller, const char *reason)
{
    assert_int_equal(ask(caller, KEEPER_HELLO), SS_REFUSED);
    assert_contains(error.message, reason);
    for (enum keeper_request type = KEEPER_READ; type <= KEEPER_LIST_NOTES; type++) {
        assert_int_equal(ask_plainly(caller, type), SS_INVALID);
        assert_int_equal(reply.size, 0);
    }
}

TEST(only_an_enclave_that_meets_the_policy_on_this_connection_gets_the_key)
{
    struct report debug = report_of(A), borrowed = report_of(A);
    struct caller caller;

    debug.bytes[FLAGS] = DEBUG_FLAGS;
    borrowed.bytes[REPORTDATA] ^= 1;
    write_hello(&caller, 1, report_of(B));
    expect_nothing_for(&caller, "MRENCLAVE");
    write_hello(&caller, 1, debug);
    expect_nothing_for(&caller, "debug");
    write_hello(&caller, 1, borrowed);
    expect_nothing_for(&caller, "another key");
    write_hello(&caller, 1, report_of(A));
    caller.binding[0] ^= 1;
    expect_nothing_for(&caller, "not for this connection");
    write_hello(&caller, 1, report_of(A));
    caller.policy = NULL;
    expect_nothing_for(&caller, "--attestation-policy");
    write_hello(&caller, 1, report_of(A));
    verifying->result = DCAP_INVALID_SIGNATURE;
    expect_nothing_for(&caller, "not genuine");

    verifying->result = DCAP_UP_TO_DATE;
    assert_ok(greet(&caller, 1, report_of(A)));
    assert_ok(ask_plainly(&caller, KEEPER_RELEASE));
    assert_int_equal(reply.size, SECRET_KEY_BYTES);
}

TEST(a_hello_of_any_other_length_is_malformed)
{
    struct caller caller;

    write_hello(&caller, 1, report_of(A));
    for (size_t whole = request.size, size = 0; size <= whole + 1; size++) {
        request.size = size;
        if (size != whole)
            assert_int_equal(ask(&caller, KEEPER_HELLO), SS_INVALID);
    }
}

TEST(without_the_pass_nobody_raises_or_moves)
{
    struct caller live, other;

    enrol(&live);
    assert_ok(greet(&other, 2, report_of(A)));
    assert_int_equal(raise_from(&other, 1, 1, PASS + 1, 0), SS_REFUSED);
    assert_int_equal(move(&other, 0, 2, 0), SS_VIOLATION);
    assert_int_equal(move(&other, 1, 2, PASS), SS_VIOLATION);
    assert_int_equal(move(&live, 1, 2, PASS + 1), SS_REFUSED);
    assert_int_equal(move(&live, 1, 1, PASS), SS_INVALID);
    assert_ok(move(&live, 1, 2, PASS));
    assert_int_equal(raise_from(&other, 1, 1, PASS, 0), SS_VIOLATION);
    assert_int_equal(ward_account(ledger).incarnation, 1);
}

TEST(a_request_that_comes_twice_or_late_changes_nothing)
{
    struct caller first, second;

    enrol(&first);
    assert_ok(move(&first, 0, 1, 0));
    assert_ok(greet(&second, 2, report_of(A)));
    for (int times = 0; times < 2; times++)
        assert_ok(raise_from(&second, 1, 1, PASS, 0));
    assert_int_equal(move(&first, 1, 2, PASS), SS_VIOLATION);
    assert_ok(raise_from(&first, 2, 1, PASS, 0));
    assert_int_equal(raise_from(&second, 1, 1, PASS, 0), SS_VIOLATION);
    assert_ok(move(&first, 1, 2, PASS));
    assert_ok(move(&first, 2, 3, PASS));
    assert_int_equal(move(&first, 1, 2, PASS), SS_VIOLATION);

    struct account account = ward_account(ledger);
    assert_true(account.incarnation == 3 && commit_of(account.anchor) == 3);
}

TEST(a_bound_database_admits_its_own_list_whatever_the_operator_does)
{
    struct report debug = report_of(B);
    struct caller live, bystander, next;

    enrol(&live);
    assert_ok(greet(&bystander, 2, report_of(A)));
    assert_int_equal(raise_from(&bystander, 1, 1, PASS, B), SS_VIOLATION);
    assert_ok(raise_from(&live, 1, 1, PASS, B));
    assert_int_equal(ask_plainly(&bystander, KEEPER_RELEASE), SS_REFUSED);
    assert_ok(greet(&next, 3, report_of(B)));

    allow_ward(ledger, true);
    policy = policy_of(BUILD_A BUILD_B "allow_debug = yes\n");
    debug.bytes[FLAGS] = DEBUG_FLAGS;
    write_hello(&next, 3, report_of(A));
    expect_nothing_for(&next, "MRENCLAVE");
    write_hello(&next, 3, debug);
    expect_nothing_for(&next, "debug");

    assert_ok(greet(&next, 3, report_of(B)));
    assert_ok(raise_from(&next, 2, 1, PASS, 0));
    assert_int_equal(ward_account(ledger).builds.measurements[0][0], B);
    assert_ok(raise_from(&next, 3, 1, PASS, A));
    assert_ok(greet(&live, 4, report_of(A)));
}

TEST(a_flood_of_notes_pushes_out_no_other_kind)
{
    struct caller caller;
    struct notes notes;

    enrol(&caller);
    for (uint8_t number = 0; number < 100; number++) {
        begin();
        write_u8(&request, number < NOTE_KINDS ? number : EVENT_FAILED_AUTHENTICATION);
        write_filled(number, 4 * sizeof(uint64_t) + LOG_HEAD_BYTES);
        assert_ok(ask(&caller, KEEPER_NOTE));
    }
    request.bytes[0] = NOTE_KINDS;
    assert_int_equal(ask(&caller, KEEPER_NOTE), SS_INVALID);
    assert_ok(ask_plainly(&caller, KEEPER_LIST_NOTES));

    struct reader listed = reader_of(reply.bytes, reply.size);
    read_notes(&listed, &notes);
    assert_true(reader_finished(&listed));
    assert_int_equal(notes.kinds[EVENT_ROLLED_BACK].latest.head[0], EVENT_ROLLED_BACK);
    assert_int_equal(notes.kinds[EVENT_FAILED_AUTHENTICATION].first.head[0], EVENT_FAILED_AUTHENTICATION);
    assert_int_equal(notes.kinds[EVENT_FAILED_AUTHENTICATION].latest.head[0], 99);
    assert_int_equal(notes.kinds[EVENT_FAILED_AUTHENTICATION].count, 100 - NOTE_KINDS + 1);
}

#define DESK_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(only_an_enclave_that_meets_the_policy_on_this_connection_gets_the_key),
        DESK_TEST(a_hello_of_any_other_length_is_malformed),
        DESK_TEST(without_the_pass_nobody_raises_or_moves),
        DESK_TEST(a_request_that_comes_twice_or_late_changes_nothing),
        DESK_TEST(a_bound_database_admits_its_own_list_whatever_the_operator_does),
        DESK_TEST(a_flood_of_notes_pushes_out_no_other_kind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
