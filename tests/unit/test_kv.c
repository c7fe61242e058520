/* The key-value store against a model, and against a host that rewrites its pool. */
#include <stdio.h>
#include <stdlib.h>

#include "kv/pool.h"
#include "kv/value.h"
#include "platform/heap.h"
#include "platform/untrusted.h"
#include "support/fake_host.h"
#include "support/testing.h"

enum {
    MIB = 1 << 20,
    KEYS = 3000,
    ROUNDS = 60000,
    VALUE_BYTES = 700
};

static struct kv *kv;
static struct kv_tools tools;
static struct ss_error error;
static uint64_t heap_before;

static int set_up(void **state)
{
    (void)state;
    heap_before = heap_usage().bytes;
    return !(kv = kv_create(64 * (uint64_t)MIB));
}

static int tear_down(void **state)
{
    (void)state;
    kv_tools_free(&tools);
    kv_destroy(kv);
    return heap_usage().bytes != heap_before;
}

static struct kv_key key_for(size_t number)
{
    static char text[32];

    return (struct kv_key){ text, (size_t)snprintf(text, sizeof text, "user%019zu", number) };
}

static const uint8_t *value_for(size_t number, size_t size)
{
    static uint8_t value[VALUE_BYTES];

    for (size_t i = 0; i < size; i++)
        value[i] = (uint8_t)(number * 31 + size + i);
    return value;
}

/* Even keys are sealed as a client would. */
static void put(size_t number, size_t size)
{
    enum kv_form form = size <= KV_SMALL_BYTES_MAX ? KV_SMALL : number % 2 ? KV_BY_ENCLAVE : KV_BY_CLIENT;
    struct kv_entry *entry = NULL;

    assert_ok(kv_make_entry(kv, key_for(number), form, size, &entry, &error));
    if (form == KV_BY_CLIENT)
        assert_true(payload_cipher_prepare(&tools.cipher) &&
                    payload_seal(&tools.cipher, (struct payload_secret *)kv_inner_bytes(entry),
                                 value_for(number, size), kv_untrusted_payload(kv, entry), size));
    else
        assert_true(kv_write_value(kv, &tools, entry, value_for(number, size)));
    assert_ok(kv_store(kv, entry, KV_MAY_ADD | KV_MAY_REPLACE, &error));
    kv_release(kv, entry);
}

/* A size of 0 stands for no value. */
static void assert_holds(size_t number, size_t size)
{
    struct kv_entry *entry = kv_find(kv, key_for(number));
    uint8_t value[VALUE_BYTES];

    assert_int_equal(entry ? entry->size : 0, size);
    if (entry) {
        assert_ok(kv_read_value(kv, &tools, entry, value));
        assert_memory_equal(value, value_for(number, size), size);
    }
    kv_release(kv, entry);
}

TEST(it_agrees_with_a_model_while_it_grows_and_shrinks)
{
    static size_t sizes[KEYS];
    uint64_t seed = 1, count = 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        size_t number = random_below(&seed, KEYS);
        bool is_growing = round / (ROUNDS / 4) % 2 == 0;

        assert_holds(number, sizes[number]);
        count -= sizes[number] > 0;
        if (random_below(&seed, 50) < (is_growing ? 45 : 1)) {
            put(number, sizes[number] = 1 + random_below(&seed, VALUE_BYTES));
            count++;
        } else {
            assert_int_equal(kv_delete(kv, key_for(number)), sizes[number] > 0);
            sizes[number] = 0;
        }
        assert_int_equal(kv_usage(kv).keys, count);
    }
}

TEST(a_payload_that_the_host_changes_or_swaps_is_refused)
{
    uint8_t value[VALUE_BYTES];

    for (size_t number = 0; number < 4; number++)
        put(number, 100);
    for (size_t number = 0; number < 2; number++) {
        struct kv_entry *entry = kv_find(kv, key_for(number)), *other = kv_find(kv, key_for(number + 2));
        uint8_t *payload = kv_untrusted_payload(kv, entry);

        assert_memory_not_equal(payload, value_for(number, 100), 100);
        for (size_t at = 0; at < 100; payload[at++] ^= 1) {
            payload[at] ^= 1;
            assert_int_equal(kv_read_value(kv, &tools, entry, value), SS_VIOLATION);
        }
        assert_holds(number, 100);
        memcpy(payload, kv_untrusted_payload(kv, other), 100);
        assert_int_equal(kv_read_value(kv, &tools, entry, value), SS_VIOLATION);
        kv_release(kv, entry);
        kv_release(kv, other);
    }
}

TEST(places_never_overlap_and_every_size_can_have_all_of_the_pool)
{
    struct pool pool = { .limit = 2 * (uint64_t)MIB };
    static uint32_t places[2 * MIB / 64];
    uint64_t ocalls = transitions().ocalls;

    for (size_t size = 1; size <= KV_VALUE_BYTES_MAX; size += size / 7 + (size < 64 ? 63 : 0)) {
        size_t count = 0;
        uint32_t place = 0;

        while (!pool_take(&pool, size, &place)) {
            memset(pool_untrusted_bytes(&pool, place), (int)(count % 251), size);
            places[count++] = place;
        }
        assert_true(count >= 2 * (MIB / (size < 64 ? 64 : size + size / 4)) && count >= 2);
        while (count--) {
            const uint8_t *bytes = pool_untrusted_bytes(&pool, places[count]);

            assert_true(*bytes == count % 251 && bytes[size - 1] == *bytes && (uintptr_t)bytes % 8 == 0);
            pool_give_back(&pool, places[count]);
        }
        assert_int_equal(pool.bytes, 0);
    }
    assert_int_equal(transitions().ocalls, ocalls + 1);
    pool_destroy(&pool);
}

static void map_nothing(uint64_t *address)
{
    *address = 0;
}

TEST(a_host_without_memory_fails_only_that_put)
{
    struct kv_entry *entry = NULL;

    fake_host.on_map = map_nothing;
    assert_int_equal(kv_make_entry(kv, key_for(0), KV_BY_CLIENT, 100, &entry, &error), SS_HOST);
    assert_contains(error.message, "the host has no memory left");
    fake_host.on_map = NULL;
    put(0, 100);
    assert_holds(0, 100);
}

#define WITH_STORE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(it_agrees_with_a_model_while_it_grows_and_shrinks),
        WITH_STORE(a_payload_that_the_host_changes_or_swaps_is_refused),
        WITH_STORE(places_never_overlap_and_every_size_can_have_all_of_the_pool),
        WITH_STORE(a_host_without_memory_fails_only_that_put),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
