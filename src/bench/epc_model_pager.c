#include "bench/epc_model_pager.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/epc_model_cipher.h"
#include "link/clock.h"

enum {
    ARENA_PAGES = EPC_ARENA_BYTES / EPC_PAGE_BYTES,
    /* A run of open pages costs two of the 65,530 mappings that vm.max_map_count allows by default. */
    OPEN_RUNS_MAX = 24576,
};

struct page {
    struct epc_seal seal;
    bool used; /* else it has never been loaded, and has no seal */
    bool resident;
    bool accessed;
    bool open; /* to reads and writes; outside this file's functions, only if resident and accessed */
};

static struct tables {
    struct page pages[ARENA_PAGES + 1];
    uint32_t frames[ARENA_PAGES]; /* the resident pages, in a ring */
} * tables;

static uint8_t *arena;
static size_t page_count, frame_count, frames_used, hand, open_runs;

/* An SGX1 enclave's whole heap is added before it starts. So a page that was never used is loaded like any
 * other, from `sealed_zeros`, and the EPC begins full of such pages, for which `idle_page` is evicted. */
static _Alignas(EPC_PAGE_BYTES) uint8_t sealed_zeros[EPC_PAGE_BYTES], idle_page[EPC_PAGE_BYTES];
static struct epc_seal seal_of_zeros, idle_seal;

void epc_give_up(const char *message)
{
    ssize_t written = write(STDERR_FILENO, message, strlen(message));

    (void)written;
    _exit(1);
}

void epc_protect(void *start, size_t bytes, int protection)
{
    if (mprotect(start, bytes, protection) != 0)
        epc_give_up(
            "sqlshield: the EPC model cannot protect a page; raise vm.max_map_count to 65530 or more\n");
}

static void require_cipher(bool ok)
{
    if (!ok)
        epc_give_up("sqlshield: AES-256-GCM failed on a page of the EPC model\n");
}

static uint8_t *bytes_of(size_t index)
{
    return arena + index * EPC_PAGE_BYTES;
}

uint8_t *epc_pager_start(void)
{
    size_t bytes = EPC_ARENA_BYTES + sizeof *tables;
    uint8_t *start =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (start == MAP_FAILED)
        return NULL;
    arena = start;
    tables = (struct tables *)(start + EPC_ARENA_BYTES);
    madvise(start, bytes, MADV_NOHUGEPAGE);
    /* Linux joins the pieces of a mapping again only if it was written before it was split. */
    *(volatile uint8_t *)arena = 0;
    epc_protect(arena, EPC_ARENA_BYTES, PROT_NONE);
    require_cipher(epc_cipher_seal(sealed_zeros, &seal_of_zeros));
    return arena;
}

/* Accessed bits stay as they are, so this changes no count. */
static void close_all(void)
{
    epc_protect(arena, EPC_ARENA_BYTES, PROT_NONE);
    for (size_t i = 0; i < frames_used; i++)
        tables->pages[tables->frames[i]].open = false;
    open_runs = 0;
}

static void set_open(size_t index, bool open)
{
    struct page *page = &tables->pages[index];
    size_t open_neighbours = (size_t)(index > 0 && page[-1].open) + page[1].open;

    if (page->open == open)
        return;
    epc_protect(bytes_of(index), EPC_PAGE_BYTES, open ? PROT_READ | PROT_WRITE : PROT_NONE);
    page->open = open;
    open_runs = open ? open_runs + 1 - open_neighbours : open_runs + open_neighbours - 1;
}

/* This and the next two return the time of the cipher's work alone. */
static uint64_t seal(uint8_t *bytes, struct epc_seal *result)
{
    uint64_t start = clock_now();

    require_cipher(epc_cipher_seal(bytes, result));
    return clock_now() - start;
}

static uint64_t evict(size_t index)
{
    struct page *page = &tables->pages[index];

    set_open(index, true);
    uint64_t time = seal(bytes_of(index), &page->seal);
    set_open(index, false);
    page->resident = false;
    return time;
}

static uint64_t load(size_t index)
{
    struct page *page = &tables->pages[index];
    uint8_t *bytes = bytes_of(index);

    set_open(index, true);
    /* If the kernel has yet to supply the page or make it writable, that is not the cipher's time. */
    *(volatile uint8_t *)bytes = *bytes;

    uint64_t start = clock_now();
    require_cipher(page->used ? epc_cipher_unseal(bytes, bytes, page->seal)
                              : epc_cipher_unseal(bytes, sealed_zeros, seal_of_zeros));
    page->used = page->resident = true;
    return clock_now() - start;
}

static uint32_t *choose_victim(void)
{
    for (;;) {
        uint32_t *frame = &tables->frames[hand];

        hand = (hand + 1) % frame_count;
        if (!tables->pages[*frame].accessed)
            return frame;
        tables->pages[*frame].accessed = false;
        set_open(*frame, false);
    }
}

enum epc_touch epc_pager_touch(const void *address, uint64_t *cipher_time)
{
    size_t index = ((uintptr_t)address - (uintptr_t)arena) / EPC_PAGE_BYTES;

    if (index >= page_count || tables->pages[index].open)
        return EPC_TOUCH_STRAY;
    if (open_runs >= OPEN_RUNS_MAX)
        close_all();
    tables->pages[index].accessed = true;
    if (tables->pages[index].resident) {
        set_open(index, true);
        return EPC_TOUCH_RESIDENT;
    }

    bool full = frames_used == frame_count;
    uint32_t *frame = full ? choose_victim() : &tables->frames[frames_used++];
    *cipher_time = full ? evict(*frame) : seal(idle_page, &idle_seal);
    *frame = (uint32_t)index;
    *cipher_time += load(index);
    return EPC_TOUCH_FAULT;
}

static size_t pages_for(size_t bytes)
{
    return (bytes + EPC_PAGE_BYTES - 1) / EPC_PAGE_BYTES;
}

void epc_pager_extend(size_t bytes)
{
    if (pages_for(bytes) > page_count)
        page_count = pages_for(bytes);
    atomic_signal_fence(memory_order_seq_cst);
}

void epc_pager_empty(size_t kept_bytes, uint64_t resident_bytes)
{
    size_t kept = pages_for(kept_bytes);

    close_all();
    for (size_t i = 0; i < frames_used; i++)
        if (tables->frames[i] < kept)
            evict(tables->frames[i]);
    madvise(bytes_of(kept), (page_count - kept) * EPC_PAGE_BYTES, MADV_DONTNEED);
    memset(&tables->pages[kept], 0, (page_count - kept) * sizeof(struct page));
    page_count = kept;
    frame_count = resident_bytes / EPC_PAGE_BYTES;
    frames_used = hand = 0;
}
