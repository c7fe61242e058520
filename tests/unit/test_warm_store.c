/* Replacement and pinning, seen through the VME's counters. */
#include "platform/heap.h"
#include "support/testing.h"
#include "vme/file.h"

enum {
    FRAMES = 256,
    PAGES = 6 * FRAMES
};

static struct vme *vme;
static struct vme_view view;

static void write_page(uint64_t index)
{
    uint64_t page[VME_PAGE_SIZE / sizeof(uint64_t)] = { index };

    assert_ok(vme_write(&view, index * VME_PAGE_SIZE, page, sizeof page));
}

/* Returns the misses. */
static uint64_t read_pages(uint64_t first, uint64_t count, unsigned times)
{
    uint64_t page[VME_PAGE_SIZE / sizeof(uint64_t)], before = vme_stats(vme).counters.warm_misses;

    for (uint64_t i = 0; i < count * times; i++) {
        assert_ok(vme_read(&view, (first + i % count) * VME_PAGE_SIZE, page, sizeof page));
        assert_int_equal(page[0], first + i % count);
    }
    return vme_stats(vme).counters.warm_misses - before;
}

static int set_up(void **state)
{
    struct ss_error error;

    (void)state;
    view = (struct vme_view){ 0 };
    assert_ok(vme_create(&vme_modes[VME_MODE_COUNT - 1], (uint64_t)FRAMES * VME_PAGE_SIZE, &vme, &error));
    assert_ok(vme_file_create(vme, "the file", &view.file));
    vme_begin_read(&view);
    assert_ok(vme_begin_write(&view));
    for (uint64_t index = 0; index < PAGES; index++)
        write_page(index);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    vme_file_destroy(view.file);
    vme_destroy(vme);
    return 0;
}

TEST(a_new_working_set_moves_in_and_a_scan_does_not_flush_it)
{
    read_pages(1000, FRAMES / 2, 3);
    assert_int_equal(read_pages(1000, FRAMES / 2, 1), 0);
    read_pages(0, PAGES, 1);
    assert_int_equal(read_pages(1000, FRAMES / 2, 1), 0);
}

TEST(nor_does_a_scan_that_rewrites_or_pins)
{
    const uint8_t *page = NULL;

    read_pages(0, FRAMES / 2, 3);
    for (uint64_t index = FRAMES; index < PAGES; index++) {
        assert_ok(vme_pin(&view, index, &page));
        vme_unpin(&view, page);
        write_page(index);
    }
    assert_int_equal(read_pages(0, FRAMES / 2, 1), 0);
}

TEST(a_loop_larger_than_the_store_keeps_hitting_the_part_that_fits)
{
    read_pages(0, PAGES, 2);
    assert_in_range(read_pages(0, PAGES, 1), PAGES - FRAMES, PAGES - FRAMES * 8 / 10);
}

/* Each is under a map node of its own. */
static void visit_scattered(uint64_t count, bool writes)
{
    for (uint64_t index = 2 * PAGES; index < 2 * PAGES + 200 * count; index += 200)
        writes ? write_page(index) : (void)read_pages(index, 1, 1);
}

TEST(map_nodes_above_dirty_pages_leave_room_for_new_ones)
{
    const uint64_t fresh = 4;
    struct ss_error error;

    for (uint64_t scattered = 1; scattered <= 24; scattered++) {
        visit_scattered(scattered, true);
        assert_ok(vme_purge(vme, &error));
        /* Until these pages are hot, and their nodes have gone. */
        for (unsigned round = 0; round < 5; round++) {
            visit_scattered(scattered, false);
            read_pages(0, FRAMES - 20 - scattered, 1);
        }
        read_pages(2 * FRAMES, FRAMES, 1);
        visit_scattered(scattered, true);
        for (uint64_t index = PAGES; index < PAGES + fresh; index++)
            write_page(index);
        assert_int_equal(read_pages(PAGES, fresh, 1), 0);
    }
}

TEST(with_all_pinned_reads_and_writes_go_on)
{
    const uint8_t *pins[FRAMES] = { 0 };
    struct ss_error error;
    uint64_t count = 0;

    /* Dirty, and spread over every map node. */
    for (; count == 0 || pins[count - 1]; count++) {
        write_page(count * 6);
        assert_ok(vme_pin(&view, count * 6, &pins[count]));
    }
    assert_in_range(--count, FRAMES * 9 / 10, FRAMES - 1);
    for (uint64_t index = 0; index < 3 * PAGES; index++)
        write_page(index);
    read_pages(0, 3 * PAGES, 1);
    assert_int_equal(vme_purge(vme, &error), SS_BUSY);
    while (count--) {
        assert_memory_equal(pins[count], &(uint64_t){ count * 6 }, sizeof(uint64_t));
        vme_unpin(&view, pins[count]);
    }
    assert_ok(vme_purge(vme, &error));
}

TEST(trusted_memory_does_not_grow_with_the_map)
{
    uint64_t heap = heap_usage().bytes, footprint = vme_stats(vme).warm_footprint;

    for (uint64_t i = 1; i <= 2000; i++)
        write_page(i * 2000003); /* up to 15 TiB, each under map nodes of its own */
    for (uint64_t i = 1; i <= 2000; i++)
        read_pages(i * 2000003, 1, 1);
    assert_int_equal(heap_usage().bytes, heap);
    assert_int_equal(vme_stats(vme).warm_footprint, footprint);
    assert_int_equal(vme_write(&view, VME_FILE_SIZE_MAX, "x", 1), SS_HOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_new_working_set_moves_in_and_a_scan_does_not_flush_it, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(nor_does_a_scan_that_rewrites_or_pins, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_loop_larger_than_the_store_keeps_hitting_the_part_that_fits, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(map_nodes_above_dirty_pages_leave_room_for_new_ones, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(with_all_pinned_reads_and_writes_go_on, set_up, tear_down),
        cmocka_unit_test_setup_teardown(trusted_memory_does_not_grow_with_the_map, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
