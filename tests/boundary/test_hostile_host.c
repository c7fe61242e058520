/* Every ECALL as a hostile host would make it, and a lie in every OCALL's answer. The tests run in order,
 * because an enclave starts only once. */
#include <pthread.h>

#include "bench/workload/workload.h"
#include "common/observing.h"
#include "support/fake_host.h"
#include "support/hostile.h"
#include "support/sql.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define BENCH(name, ...) ECALL(IMAGE_BENCH, name, __VA_ARGS__)
#define FILL "CREATE TABLE t AS SELECT value AS n, zeroblob(3000) FROM generate_series(1, 2000)"

static const uint64_t not_cancelled;
static _Alignas(8) _Thread_local uint8_t output[1 << 17];
static _Thread_local size_t taken, given;

static ss_status exchange(uint64_t id, const void *input, size_t size)
{
    return PRODUCT(ecall_session_exchange, id, input, size, output, sizeof output, &taken, &given);
}

/* Sends one frame, and frees it. */
static ss_status send_frame(uint64_t id, struct writer *frame)
{
    frame_end(frame, 0);

    ss_status status = exchange(id, frame->bytes, frame->size);
    writer_free(frame);
    return status;
}

static ss_status send_sql(uint64_t id, const char *sql)
{
    struct writer frame = { 0 };

    frame_begin(&frame, FRAME_PREPARE);
    write_text(&frame, sql);
    return send_frame(id, &frame);
}

static ss_status send_open(uint64_t id, uint64_t warm_size)
{
    struct writer frame = { 0 };

    frame_begin(&frame, FRAME_OPEN);
    write_u32(&frame, WIRE_VERSION);
    write_text(&frame, "");
    write_u64(&frame, warm_size);
    return send_frame(id, &frame);
}

static enum reply_item first_item(void)
{
    assert_true(given > WIRE_HEADER_SIZE);
    return output[WIRE_HEADER_SIZE];
}

static uint64_t open_session(void)
{
    uint64_t id = 0;

    assert_ok(PRODUCT(ecall_session_open, &not_cancelled, &id));
    assert_ok(send_open(id, WARM_SIZE_MIN));
    assert_int_equal(first_item(), ITEM_END);
    return id;
}

static uint64_t heap_in_use(void)
{
    static const uint8_t execute[] = { 8, 0, 0, 0, FRAME_EXECUTE, 1, 0, 0, 0, 0, 0, 0, 0 };
    uint64_t id = open_session();

    assert_ok(send_sql(id, "SELECT value FROM sqlshield_stats WHERE name = 'heap_bytes'"));
    assert_ok(exchange(id, execute, sizeof execute));
    assert_int_equal(first_item(), ITEM_ROW);

    struct reader row = reader_of(output + WIRE_HEADER_SIZE + 1, given);
    assert_ok(PRODUCT(ecall_session_close, id));
    return (uint64_t)read_value(&row).integer;
}

TEST(nothing_works_before_the_start_and_the_start_works_once)
{
    struct ss_error error;
    uint64_t id = 0;

    fake_host.lies_to_the_sdk = true;
    assert_ok(image_load(IMAGE_PRODUCT, &error));
    assert_int_equal(PRODUCT(ecall_session_open, &not_cancelled, &id), SS_INVALID);
    assert_int_equal(exchange(0, "x", 1), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_session_close, 0), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_start, 0, 0), SS_INVALID);
    client_close(open_client(NULL, 0));
    assert_int_equal(PRODUCT(ecall_start, UINT64_MAX, UINT64_MAX), SS_INVALID);
}

static ss_status observe(uint64_t id, uint32_t what, size_t capacity)
{
    return PRODUCT(ecall_session_observe, id, what, output, capacity, &given);
}

static _Atomic uint64_t observed;

static void *keep_observing(void *unexpected)
{
    for (uint64_t id, round = 0; (id = observed); round++) {
        ss_status status = observe(id, round % 2, OBSERVATION_BYTES_MAX);

        *(unsigned *)unexpected += status != SS_OK && status != SS_INVALID;
    }
    return NULL;
}

TEST(only_an_open_database_is_observed_even_while_it_closes)
{
    static const uint8_t close_request[] = { 0, 0, 0, 0, FRAME_CLOSE };
    uint64_t id = open_session();
    unsigned unexpected = 0;
    pthread_t observer;

    assert_ok(observe(id, OBSERVE_STATS, OBSERVATION_BYTES_MAX));
    assert_non_null(memmem(output, given, "warm_hits", strlen("warm_hits")));
    assert_int_equal(observe(id, OBSERVE_STATS, given - 1), SS_INVALID);
    assert_int_equal(observe(id, OBSERVE_PAGES + 1, OBSERVATION_BYTES_MAX), SS_INVALID);
    assert_int_equal(observe(id + 1, OBSERVE_STATS, OBSERVATION_BYTES_MAX), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_session_observe, id, OBSERVE_STATS, NULL, 0, &given), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_session_observe, id, OBSERVE_STATS, output, 16, NULL), SS_INVALID);
    observed = id;
    assert_int_equal(pthread_create(&observer, NULL, keep_observing, &unexpected), 0);
    for (int round = 0; round < 200; round++) {
        if (round % 2) {
            assert_ok(exchange(id, close_request, sizeof close_request));
            assert_int_equal(observe(id, OBSERVE_STATS, OBSERVATION_BYTES_MAX), SS_INVALID);
        }
        assert_ok(PRODUCT(ecall_session_close, id));
        id = open_session();
        observed = id;
    }
    observed = 0;
    pthread_join(observer, NULL);
    assert_int_equal(unexpected, 0);
    assert_ok(PRODUCT(ecall_session_close, id));
}

TEST(bad_pointers_are_refused_and_the_session_goes_on)
{
    uint8_t *inside = enclave_address(), measurement[32];
    uint8_t *const bad[] = { NULL, KERNEL_ADDRESS, (uint8_t *)UINTPTR_MAX - 7, inside,
                             inside ? inside + 4096 : NULL };
    uint64_t id = open_session(), other = 0;
    uint32_t working = 0;

    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_int_equal(PRODUCT(ecall_session_open, (uint64_t *)bad[i], &other), SS_INVALID);
        assert_int_equal(exchange(id, bad[i], 16), SS_INVALID);
        assert_int_equal(PRODUCT(ecall_session_exchange, id, NULL, 0, bad[i], 16, &taken, &given),
                         SS_INVALID);
    }
    assert_int_equal(PRODUCT(ecall_session_open, (const uint64_t *)(output + 1), &other), SS_INVALID);
    assert_int_equal(exchange(id, output, SIZE_MAX), SS_INVALID);
    assert_int_equal(PRODUCT(ecall_session_exchange, id, NULL, 0, output, SIZE_MAX / 2, &taken, &given),
                     SS_INVALID);
    /* Null where there is no enclave, and so in every build. */
    for (uint8_t *result = inside;; result = NULL) {
        assert_int_equal(PRODUCT(ecall_session_open, &not_cancelled, (uint64_t *)result), SS_INVALID);
        assert_int_equal(PRODUCT(ecall_session_exchange, id, NULL, 0, NULL, 0, (size_t *)result, &given),
                         SS_INVALID);
        assert_int_equal(PRODUCT(ecall_session_exchange, id, NULL, 0, NULL, 0, &taken, (size_t *)result),
                         SS_INVALID);
        assert_int_equal(PRODUCT(ecall_self_test, (uint32_t *)result, measurement), SS_INVALID);
        assert_int_equal(PRODUCT(ecall_self_test, &working, result), SS_INVALID);
        if (!result)
            break;
    }
    if (inside) /* a range that starts outside and ends within */
        assert_int_equal(exchange(id, inside - 64 * MIB, 64 * MIB + 1), SS_INVALID);
    assert_ok(send_sql(id, "SELECT 1"));
    assert_int_equal(first_item(), ITEM_STATEMENT);
    assert_ok(PRODUCT(ecall_session_close, id));
}

TEST(overlapping_buffers_get_the_reply_and_not_a_byte_more)
{
    static const uint8_t prepare[] = { 13,  0,   0,   0,   FRAME_PREPARE, 8,   0,   0,   0,
                                       'S', 'E', 'L', 'E', 'C',           'T', ' ', '1', 0 };
    uint64_t id = open_session();

    memset(output, 0xee, sizeof output);
    memcpy(output + 3, prepare, sizeof prepare);
    assert_ok(exchange(id, output + 3, sizeof prepare));
    assert_int_equal(first_item(), ITEM_STATEMENT);
    for (size_t i = given; i < sizeof output; i++)
        assert_int_equal(output[i], 0xee);
    assert_ok(PRODUCT(ecall_session_close, id));
}

TEST(calls_out_of_order_or_twice_are_refused)
{
    uint64_t id = 0;

    assert_ok(PRODUCT(ecall_session_open, &not_cancelled, &id));
    assert_ok(send_sql(id, "SELECT 1"));
    assert_int_equal(first_item(), ITEM_ERROR);
    assert_ok(send_open(id, UINT64_MAX));
    assert_int_equal(first_item(), ITEM_ERROR);
    assert_ok(send_open(id, WARM_SIZE_MIN));
    assert_ok(send_open(id, WARM_SIZE_MIN));
    assert_int_equal(first_item(), ITEM_ERROR);
    assert_int_equal(exchange(id, "\1\0\0\100\2", 5), SS_INVALID); /* one byte past the largest frame */
    assert_int_equal(send_sql(id, "SELECT 1"), SS_INVALID);
    assert_ok(PRODUCT(ecall_session_close, id));
    assert_int_equal(PRODUCT(ecall_session_close, id), SS_INVALID);

    uint64_t successor = open_session();
    assert_int_equal(send_sql(id, "SELECT 1"), SS_INVALID);
    assert_int_equal(send_sql(UINT64_MAX, "SELECT 1"), SS_INVALID);
    assert_ok(PRODUCT(ecall_session_close, successor));
}

TEST(sessions_run_out_and_come_back)
{
    uint64_t ids[1024], one_more = 0, before = heap_in_use();

    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_ok(PRODUCT(ecall_session_open, &not_cancelled, &ids[i]));
    assert_int_equal(PRODUCT(ecall_session_open, &not_cancelled, &one_more), SS_BUSY);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_ok(PRODUCT(ecall_session_close, ids[i]));
    assert_int_equal(heap_in_use(), before);
}

TEST(random_frames_get_errors_and_leak_nothing)
{
    uint64_t seed = 1, before = heap_in_use(), id = open_session();
    unsigned errors = 0, answers = 0;

    for (unsigned round = 0; round < 20000; round++) {
        struct writer frame = { 0 };

        if (round % 50 == 0)
            assert_ok(send_sql(id, "SELECT ?, ? FROM generate_series(1, 9)"));
        frame_begin(&frame, (enum frame_type)random_below(&seed, 8));
        for (uint64_t fields = random_below(&seed, 6), i = 0; i < fields; i++) {
            if (i < 2 || random_below(&seed, 2))
                write_u32(&frame, (uint32_t)random_below(&seed, random_below(&seed, 9) ? 3 : UINT32_MAX));
            else
                write_u8(&frame, (uint8_t)random_below(&seed, 6));
        }
        assert_ok(send_frame(id, &frame));
        errors += given && first_item() == ITEM_ERROR;
        answers += given && first_item() == ITEM_ROW;
    }
    assert_true(errors > 10000 && answers > 10);
    assert_ok(PRODUCT(ecall_session_close, id));
    assert_int_equal(heap_in_use(), before);
}

static _Atomic uint64_t contested;

/* Returns NULL unless a call gave a status that it should never give. */
static void *contend(void *closes)
{
    for (unsigned round = 0; round < 3000; round++) {
        uint64_t id = contested;
        ss_status status = round % 2 ? send_open(id, WARM_SIZE_MIN) : send_sql(id, "SELECT random()");

        if (status != SS_OK && status != SS_BUSY && status != SS_INVALID)
            return &contested;
        if (closes && round % 16 == 0 && PRODUCT(ecall_session_close, id) == SS_OK) {
            if (PRODUCT(ecall_session_open, &not_cancelled, &id))
                return &contested;
            contested = id;
        }
    }
    return NULL;
}

TEST(threads_that_share_a_session_are_kept_apart)
{
    uint64_t before = heap_in_use();
    pthread_t threads[3];

    contested = open_session();
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_ok(pthread_create(&threads[i], NULL, contend, i ? threads : NULL));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failure = NULL;

        assert_ok(pthread_join(threads[i], &failure));
        assert_null(failure);
    }
    assert_ok(PRODUCT(ecall_session_close, contested));
    assert_int_equal(heap_in_use(), before);
}

static uint64_t lie;

static void answer_with_lie(uint64_t *address)
{
    *address = lie;
}

TEST(memory_that_is_not_the_hosts_to_give_is_refused)
{
    static _Alignas(4096) uint8_t honest[16 * MIB];
    const uint64_t lies[] = { 0, (uintptr_t)honest + 8, (uintptr_t)KERNEL_ADDRESS, UINT64_MAX - 4095,
                              (uintptr_t)enclave_address() };
    struct client *client = open_client(NULL, WARM_SIZE_MIN);

    fake_host.on_map = answer_with_lie;
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        lie = lies[i];
        assert_int_equal(client_run(client, FILL), SS_HOST);
    }
    /* The same memory twice, so that later pages overwrite earlier ones. */
    lie = (uintptr_t)honest;
    assert_int_equal(client_run(client, FILL "; SELECT sum(n) FROM t"), SS_VIOLATION);
    fake_host.on_map = NULL;
    client_close(client);
}

static void tell_the_time(int64_t *now)
{
    *now = (int64_t)lie;
}

static void tell_the_zone(int64_t *pairs, size_t capacity, size_t *pair_count)
{
    for (size_t i = 0; i < capacity; i++)
        pairs[i] = i % 3 ? INT64_MIN : INT64_MAX;
    *pair_count = lie;
}

TEST(impossible_times_and_zones_become_harmless_ones)
{
    const uint64_t lies[] = { (uint64_t)INT64_MIN, UINT64_MAX, INT64_MAX, 0 };
    struct client *client = open_client(NULL, WARM_SIZE_MIN);

    fake_host.on_clock = tell_the_time;
    fake_host.on_time_zone = tell_the_zone;
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        lie = lies[i];
        assert_int_equal(
            query_number(client, "SELECT unixepoch() + unixepoch(86400, 'unixepoch', 'localtime')"), 86400);
    }
    for (lie = 513; lie >= 512; lie--)
        assert_int_equal(query_number(client, "SELECT unixepoch(86400, 'unixepoch', 'localtime')"), 86400);
    fake_host.on_clock = NULL;
    client_close(client);
}

TEST(the_benchmark_image_refuses_the_same)
{
    struct ss_error error;
    char text[64];

    assert_ok(image_load(IMAGE_BENCH, &error));
    assert_int_equal(BENCH(ecall_bench_step, STEP_MICRO_LOAD, MIB, text, sizeof text), SS_INVALID);
    assert_int_equal(BENCH(ecall_bench_open, 0, MIB, NULL, sizeof text), SS_INVALID);
    assert_int_equal(BENCH(ecall_bench_open, 3, UINT64_MAX, text, sizeof text), SS_INVALID);
    assert_ok(BENCH(ecall_bench_open, 3, 0, text, sizeof text));
    assert_int_equal(BENCH(ecall_bench_step, STEP_MICRO_LOAD, MIB, NULL, 0), SS_INVALID);
    assert_int_equal(BENCH(ecall_bench_step, STEP_MICRO_SELECT, 0, text, 1), SS_SQL);
    assert_int_equal(BENCH(ecall_bench_step, STEP_SPEEDTEST1, UINT32_MAX, text, sizeof text), SS_SQL);
    assert_contains(text, "too large");
    assert_ok(BENCH(ecall_bench_open, UINT32_MAX, 0, text, sizeof text));
}
/* NOLINTEND(performance-no-int-to-ptr) */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_works_before_the_start_and_the_start_works_once),
        cmocka_unit_test(only_an_open_database_is_observed_even_while_it_closes),
        cmocka_unit_test(bad_pointers_are_refused_and_the_session_goes_on),
        cmocka_unit_test(overlapping_buffers_get_the_reply_and_not_a_byte_more),
        cmocka_unit_test(calls_out_of_order_or_twice_are_refused),
        cmocka_unit_test(sessions_run_out_and_come_back),
        cmocka_unit_test(random_frames_get_errors_and_leak_nothing),
        cmocka_unit_test(threads_that_share_a_session_are_kept_apart),
        cmocka_unit_test(memory_that_is_not_the_hosts_to_give_is_refused),
        cmocka_unit_test(impossible_times_and_zones_become_harmless_ones),
        cmocka_unit_test(the_benchmark_image_refuses_the_same),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
