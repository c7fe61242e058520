/* The EPC model: what faults, that memory keeps its contents, and that a real crash is still one. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/engine.h"
#include "bench/epc_model.h"
#include "bench/timing.h"
#include "host/about.h"
#include "support/testing.h"

#define PAGE (4 * KIB)

/* Part of this build's reason to refuse the model, or NULL. */
static const char *refusal(void)
{
#ifdef __SANITIZE_THREAD__
    return "ThreadSanitizer";
#else
    return strcmp(backend_name(), "software") == 0 ? NULL : "without SGX_MODE";
#endif
}

/* In each test, because cmocka takes SIGSEGV as a test starts. */
static void enable(uint64_t bytes)
{
    struct ss_error error;

    if (refusal())
        skip();
    assert_ok(epc_model_enable(bytes, &error));
}

static unsigned engine_named(const char *name)
{
    unsigned id = 0;

    while (strcmp(engine_name(id), name) != 0)
        assert_true(++id < ENGINE_COUNT);
    return id;
}

struct outcome {
    uint64_t faults; /* of the second step alone */
    char answer[ANSWER_MAX];
};

static struct outcome run(const char *name, enum workload_step setup, enum workload_step step, uint64_t size,
                          uint64_t warm_size)
{
    struct engine engine;
    struct ss_error error;
    struct outcome outcome;

    assert_ok(engine_open(&engine, engine_named(name), warm_size, &error));
    assert_ok(engine_step(&engine, setup, size, &error));

    uint64_t before = epc_model_faults();
    assert_ok(engine_step(&engine, step, size, &error));
    outcome.faults = epc_model_faults() - before;
    memcpy(outcome.answer, engine.answer, ANSWER_MAX);
    engine_close(&engine);
    epc_model_reset();
    return outcome;
}

static uint64_t faults_of_micro(const char *name, uint64_t size, uint64_t warm_size)
{
    struct outcome native = run("native", STEP_MICRO_LOAD, STEP_MICRO_SELECT, size, 0);
    struct outcome outcome = run(name, STEP_MICRO_LOAD, STEP_MICRO_SELECT, size, warm_size);

    assert_int_equal(native.faults, 0);
    assert_string_equal(outcome.answer, native.answer);
    return outcome.faults;
}

static uint64_t faults_of_touching(uint8_t *start, size_t count, size_t stride)
{
    uint64_t before = epc_model_faults();

    for (size_t i = 0; i < count; i++)
        ((volatile uint8_t *)start)[i * stride] = 1;
    return epc_model_faults() - before;
}

TEST(a_refused_model_stays_off)
{
    const char *reason = refusal() ? refusal() : "must be from 1";
    struct ss_error error;

    assert_int_equal(epc_model_enable(EPC_MODEL_BYTES_MIN - 1, &error), SS_INVALID);
    assert_contains(error.message, reason);
    assert_int_equal(epc_model_enable(EPC_MODEL_BYTES_MAX + 1, &error), SS_INVALID);
    assert_contains(error.message, reason);
    assert_int_equal(epc_model_bytes(), 0);
    assert_int_equal(faults_of_micro("vanilla", 2 * MIB, 0), 0);

    double before = seconds_now(), modelled = epc_model_seconds_now();
    assert_true(before <= modelled && modelled <= seconds_now());
}

TEST(blocks_from_before_the_model_stay_usable)
{
    char *block = epc_model_calloc(1, 2);

    block[0] = 'a';
    if (refusal())
        epc_model_free(block);
    enable(MIB + 1);
    assert_int_equal(epc_model_bytes(), MIB);
    block = epc_model_realloc(block, 4 * MIB);
    assert_string_equal(block, "a");
    assert_int_equal(faults_of_touching((uint8_t *)block, 4 * MIB / PAGE, PAGE), 0);
    epc_model_free(block);
}

TEST(exactly_the_cap_stays_resident)
{
    const size_t frames = MIB / PAGE;

    enable(MIB);

    uint8_t *block = epc_model_malloc(2 * MIB);
    epc_model_reset();
    assert_int_equal(faults_of_touching(block, frames, PAGE), frames);
    assert_int_equal(faults_of_touching(block, frames, PAGE), 0);
    epc_model_reset();
    assert_int_equal(faults_of_touching(block, frames + 1, PAGE), frames + 1);
    assert_int_equal(faults_of_touching(block, frames + 1, PAGE), frames + 1);
    epc_model_free(block);
}

TEST(a_page_in_use_gets_a_second_chance)
{
    const size_t frames = MIB / PAGE;
    uint64_t faults = 0;

    enable(MIB);

    uint8_t *block = epc_model_malloc(9 * MIB);
    faults_of_touching(block, frames + 1, PAGE);
    faults_of_touching(block, 1, PAGE);
    for (size_t page = frames + 1; page < 8 * frames; page++) {
        assert_int_equal(faults_of_touching(block + page * PAGE, 1, PAGE), 1);
        faults += faults_of_touching(block + frames / 2 * PAGE, 1, PAGE);
    }
    assert_int_equal(faults, 0);
    epc_model_free(block);
}

/* Each page that is open between two that are not would take two mappings. */
TEST(scattered_pages_outnumber_the_mappings_that_linux_allows)
{
    const size_t count = 34000;

    enable(188 * MIB);

    uint8_t *block = epc_model_malloc(2 * count * PAGE);
    epc_model_reset();
    assert_int_equal(faults_of_touching(block, count, 2 * PAGE), count);
    assert_int_equal(faults_of_touching(block, count, 2 * PAGE), 0);
    epc_model_free(block);
}

static void assert_filled(const uint8_t *block, size_t size, uint8_t byte)
{
    assert_true(size == 0 || (block[0] == byte && memcmp(block, block + 1, size - 1) == 0));
}

TEST(blocks_keep_their_bytes_and_freed_space_is_joined)
{
    uint8_t *blocks[255] = { 0 };
    size_t sizes[COUNT_OF(blocks)] = { 0 };
    uint64_t dice = 1;

    enable(MIB);

    void *first = epc_model_malloc(64 * MIB);
    epc_model_free(first);
    for (unsigned turn = 0; turn < 20000; turn++) {
        dice = dice * 6364136223846793005 + 1442695040888963407;

        size_t i = (dice >> 56) % COUNT_OF(blocks), size = (dice >> 32 & 0xffff) >> (dice >> 48) % 12;
        if (turn % 3 == 0) {
            assert_filled(blocks[i], sizes[i], (uint8_t)(i + 1));
            epc_model_free(blocks[i]);
            blocks[i] = epc_model_calloc(size, 1);
            assert_filled(blocks[i], size, 0);
        } else {
            blocks[i] = epc_model_realloc(blocks[i], size);
            assert_filled(blocks[i], size < sizes[i] ? size : sizes[i], (uint8_t)(i + 1));
        }
        assert_int_equal((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
        memset(blocks[i], (int)i + 1, size);
        sizes[i] = size;
        if (turn % 5000 == 0)
            epc_model_reset();
    }
    assert_null(epc_model_malloc(SIZE_MAX));
    assert_null(epc_model_calloc(SIZE_MAX / 2 + 1, 2));
    assert_null(epc_model_realloc(blocks[0], SIZE_MAX));
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        epc_model_free(blocks[i]);
    assert_ptr_equal(epc_model_malloc(64 * MIB), first);
    epc_model_free(first);
}

TEST(an_engine_faults_only_if_its_trusted_memory_exceeds_the_cap)
{
    const uint64_t size = 6 * MIB, pages_scanned = MICRO_SELECTS * size / PAGE, few = 100;

    enable(4 * MIB);
    assert_in_range(faults_of_micro("vanilla", size, 0), pages_scanned, pages_scanned * 6 / 5);
    assert_in_range(faults_of_micro("CFI", size, 8 * MIB), pages_scanned, pages_scanned * 6 / 5);
    assert_in_range(faults_of_micro("vanilla", 2 * MIB, 0), 0, few);
    assert_in_range(faults_of_micro("CFI", size, MIB), 0, few);
    assert_in_range(faults_of_micro("C-I", size, MIB), 0, few);
}

TEST(no_engine_inherits_resident_pages)
{
    enable(16 * MIB);
    for (int round = 0; round < 2; round++)
        assert_in_range(run("vanilla", STEP_NOTHING, STEP_MICRO_LOAD, 4 * MIB, 0).faults, 4 * MIB / PAGE,
                        5 * MIB / PAGE);
}

TEST(speedtest1_answers_as_native_does_while_it_pages)
{
    static const char *const names[] = { "vanilla", "CFI" };

    enable(MIB);

    struct outcome native = run("native", STEP_NOTHING, STEP_SPEEDTEST1, 5, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct outcome outcome = run(names[i], STEP_NOTHING, STEP_SPEEDTEST1, 5, 2 * MIB);

        assert_string_equal(outcome.answer, native.answer);
        assert_true(outcome.faults > 2 * MIB / PAGE);
    }
}

static void *touch(void *address)
{
    *(volatile uint8_t *)address = 1;
    return NULL;
}

static void touch_another_protected_page(uint8_t *block)
{
    (void)block;
    touch(mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void touch_past_the_heap(uint8_t *block)
{
    touch(block + 1024 * MIB);
}

static void send_the_signal(uint8_t *block)
{
    (void)block;
    raise(SIGSEGV);
}

static void touch_from_another_thread(uint8_t *block)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, touch, block + MIB) == 0)
        pthread_join(thread, NULL);
}

static int wait_status_of(void (*deed)(uint8_t *block))
{
    int status = 0;
    pid_t child = fork();

    if (child == 0) {
        struct ss_error error;

        setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
        signal(SIGSEGV, SIG_DFL);
        if (!epc_model_enable(MIB, &error))
            deed(epc_model_malloc(2 * MIB));
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(a_segmentation_fault_still_ends_the_process)
{
    enable(MIB);
    assert_int_equal(WTERMSIG(wait_status_of(touch_another_protected_page)), SIGSEGV);
    assert_int_equal(WTERMSIG(wait_status_of(touch_past_the_heap)), SIGSEGV);
    assert_int_equal(WTERMSIG(wait_status_of(send_the_signal)), SIGSEGV);
}

TEST(a_second_thread_is_an_error)
{
    enable(MIB);
    assert_int_equal(WEXITSTATUS(wait_status_of(touch_from_another_thread)), 1);
}

int main(void)
{
    /* The first two need a model that has never been on. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_model_stays_off),
        cmocka_unit_test(blocks_from_before_the_model_stay_usable),
        cmocka_unit_test(exactly_the_cap_stays_resident),
        cmocka_unit_test(a_page_in_use_gets_a_second_chance),
        cmocka_unit_test(scattered_pages_outnumber_the_mappings_that_linux_allows),
        cmocka_unit_test(blocks_keep_their_bytes_and_freed_space_is_joined),
        cmocka_unit_test(an_engine_faults_only_if_its_trusted_memory_exceeds_the_cap),
        cmocka_unit_test(no_engine_inherits_resident_pages),
        cmocka_unit_test(speedtest1_answers_as_native_does_while_it_pages),
        cmocka_unit_test(a_segmentation_fault_still_ends_the_process),
        cmocka_unit_test(a_second_thread_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
