#include "sql/runtime.h"

#include <stdio.h>
#include <string.h>

#include "platform/backend.h"
#include "platform/heap.h"
#include "platform/untrusted.h"
#include "sql/sqlite_port.h"
#include "sql/stack.h"

enum {
    STACK_BUDGET = 1 << 20 /* half of an enclave thread's stack */
};

_Thread_local uintptr_t stack_floor;
_Thread_local bool stack_exhausted;
static _Thread_local struct sql_allowance *allowance;

void sql_limit_stack(void)
{
    stack_floor = (uintptr_t)__builtin_frame_address(0) - STACK_BUDGET;
    stack_exhausted = false;
    if (allowance)
        allowance->was_exceeded = false;
}

bool sql_stack_exhausted(void)
{
    return stack_exhausted;
}

void sql_use_allowance(struct sql_allowance *next)
{
    allowance = next;
}

bool sql_exceed_allowance(void)
{
    if (allowance)
        allowance->was_exceeded = true;
    return true;
}

uint64_t sql_exceeded_allowance(void)
{
    return allowance && allowance->was_exceeded ? allowance->limit : 0;
}

static void *memory_resize(void *block, int size)
{
    if (!allowance)
        return heap_resize(block, (size_t)size);

    uint64_t used = allowance->used - heap_block_size(block) + (size_t)size;
    void *resized = (int64_t)used > (int64_t)allowance->limit && sql_exceed_allowance()
                        ? NULL
                        : heap_resize(block, (size_t)size);
    if (resized)
        allowance->used = used;
    return resized;
}

static void memory_free(void *block)
{
    if (allowance)
        allowance->used -= heap_block_size(block);
    heap_free(block);
}

static void *memory_allocate(int size)
{
    if ((uintptr_t)__builtin_frame_address(0) < stack_floor) {
        stack_exhausted = true;
        return NULL;
    }
    return memory_resize(NULL, size);
}

static int memory_size(void *block)
{
    return (int)heap_block_size(block);
}

static int memory_round_up(int size)
{
    return (size + 7) & ~7;
}

static int memory_start(void *unused)
{
    (void)unused;
    return SQLITE_OK;
}

struct sqlite3_mutex {
    struct lock lock;
};

static sqlite3_mutex static_mutexes[SQLITE_MUTEX_STATIC_VFS3 + 1];

static int nothing_to_do(void)
{
    return SQLITE_OK;
}

static sqlite3_mutex *mutex_allocate(int kind)
{
    if (kind > SQLITE_MUTEX_RECURSIVE)
        return &static_mutexes[kind];

    sqlite3_mutex *mutex = heap_zeroed(sizeof *mutex);
    if (mutex)
        lock_init(&mutex->lock, kind == SQLITE_MUTEX_RECURSIVE);
    return mutex;
}

static void mutex_free(sqlite3_mutex *mutex)
{
    heap_free(mutex);
}

static void mutex_enter(sqlite3_mutex *mutex)
{
    lock_acquire(&mutex->lock);
}

/* SQLite tries a mutex only as an optimisation, and documents that this may always fail. */
static int mutex_try(sqlite3_mutex *mutex)
{
    (void)mutex;
    return SQLITE_BUSY;
}

static void mutex_leave(sqlite3_mutex *mutex)
{
    lock_release(&mutex->lock);
}

ss_status sql_runtime_start(void)
{
    static const sqlite3_mem_methods memory = { .xMalloc = memory_allocate,
                                                .xFree = memory_free,
                                                .xRealloc = memory_resize,
                                                .xSize = memory_size,
                                                .xRoundup = memory_round_up,
                                                .xInit = memory_start };
    static const sqlite3_mutex_methods mutexes = { .xMutexInit = nothing_to_do,
                                                   .xMutexEnd = nothing_to_do,
                                                   .xMutexAlloc = mutex_allocate,
                                                   .xMutexFree = mutex_free,
                                                   .xMutexEnter = mutex_enter,
                                                   .xMutexTry = mutex_try,
                                                   .xMutexLeave = mutex_leave };

    for (size_t i = 0; i < COUNT_OF(static_mutexes); i++)
        lock_init(&static_mutexes[i].lock, false);
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &memory) || sqlite3_config(SQLITE_CONFIG_MUTEX, &mutexes) ||
        sqlite3_config(SQLITE_CONFIG_MMAP_SIZE, SQLITE_MAX_MMAP_SIZE, SQLITE_MAX_MMAP_SIZE) ||
        sqlite3_initialize())
        return SS_NOMEM;
    return SS_OK;
}

static int refuse_to_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
    (void)vfs, (void)name, (void)flags;
    file->pMethods = NULL;
    if (granted)
        *granted = 0;
    return SQLITE_CANTOPEN;
}

/* Every file is private to its handle and goes with it, so none is found or deleted by name. */
static int delete_nothing(sqlite3_vfs *vfs, const char *name, int sync_folder)
{
    (void)vfs, (void)name, (void)sync_folder;
    return SQLITE_OK;
}

static int find_nothing(sqlite3_vfs *vfs, const char *name, int flags, int *found)
{
    (void)vfs, (void)name, (void)flags;
    *found = 0;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *vfs, const char *name, int capacity, char *full_name)
{
    (void)vfs;
    return snprintf(full_name, (size_t)capacity, "%s", name) < capacity ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int randomness(sqlite3_vfs *vfs, int size, char *bytes)
{
    (void)vfs;
    return random_bytes(bytes, (size_t)size) ? size : 0;
}

static int never_sleep(sqlite3_vfs *vfs, int microseconds)
{
    (void)vfs, (void)microseconds;
    return 0;
}

static int julian_milliseconds(sqlite3_vfs *vfs, sqlite3_int64 *now)
{
    const sqlite3_int64 at_unix_epoch = 210866760000000;

    (void)vfs;
    *now = at_unix_epoch + host_clock();
    return SQLITE_OK;
}

const sqlite3_vfs fileless_vfs = {
    .iVersion = 2,
    .szOsFile = sizeof(sqlite3_file),
    .mxPathname = 512,
    .zName = "none",
    .xOpen = refuse_to_open,
    .xDelete = delete_nothing,
    .xAccess = find_nothing,
    .xFullPathname = keep_name,
    .xRandomness = randomness,
    .xSleep = never_sleep,
    .xCurrentTimeInt64 = julian_milliseconds,
};

int sqlite3_os_init(void)
{
    static sqlite3_vfs default_vfs;

    default_vfs = fileless_vfs;
    return sqlite3_vfs_register(&default_vfs, 1);
}

int sqlite3_os_end(void)
{
    return SQLITE_OK;
}

/* SQLite asks only about 1970 to 2038, when every fourth year is a leap year. */
struct tm *trusted_localtime(const time_t *time, struct tm *local)
{
    static const int month_days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    const int64_t day = 86400, days_1968_to_1970 = 731, days_in_four_years = 1461;
    int64_t since_1968 = *time + host_utc_offset(*time) + days_1968_to_1970 * day;
    int64_t days = since_1968 / day, seconds = since_1968 % day;

    *local = (struct tm){ .tm_year = 68 + 4 * (int)(days / days_in_four_years),
                          .tm_hour = (int)(seconds / 3600),
                          .tm_min = (int)(seconds / 60 % 60),
                          .tm_sec = (int)(seconds % 60) };
    days %= days_in_four_years;
    for (int month = 0, length = 0; days >= (length = month_days[month % 12] + (month == 1));
         days -= length) {
        local->tm_mon = ++month % 12;
        local->tm_year += local->tm_mon == 0;
    }
    local->tm_mday = (int)days + 1;
    return local;
}
