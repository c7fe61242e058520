#include "fuzz/support/machine.h"

#include "platform/heap.h"
#include "sqlshield_u.h"

#define DISK_BYTES (4 * MIB)

const struct secret machine_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, "0123456789abcdefghijklmnopqrstuv" };

static struct process process;
static uint64_t heap_at_rest;

ss_status machine_open(struct database *database, enum purpose purpose, struct database_settings settings)
{
    struct ss_error error;

    *database = (struct database){ 0 };
    settings.warm_size = WARM_SIZE_MIN;
    return database_open(database, DATABASE, purpose, &machine_key, &settings, &error);
}

void machine_start(void)
{
    struct database database;
    struct ss_error error;

    host.process = &process;
    disk_create(DATABASE);
    require(!ecall_start(64 * MIB, 0));
    require(!machine_open(&database, PURPOSE_CREATE, (struct database_settings){ 0 }));
    require(!database_close_telling(&database, &error));
}

static void save_file(const char *path, struct image *image)
{
    const struct file *file = disk_find(path);

    image->size = 0;
    if (file)
        image_write(image, 0, file->cached.bytes, file->cached.size);
}

void machine_save(struct machine_state *state)
{
    save_file(DATABASE, &state->database);
    save_file(LOG, &state->log);
    state->anchor = host.anchors[0];
}

void machine_restore(const struct machine_state *state)
{
    host_reset(0);
    host.process = &process;
    host.anchors[0] = state->anchor;
    image_write(&disk_create(DATABASE)->cached, 0, state->database.bytes, state->database.size);
    if (state->log.size)
        image_write(&disk_create(LOG)->cached, 0, state->log.bytes, state->log.size);
    heap_at_rest = heap_usage().bytes;
}

void machine_require_tidy(void)
{
    if (host.misuse)
        give_up(__FILE__, __LINE__, host.misuse);
    for (size_t i = 0; i < HANDLES_MAX; i++)
        require(!host.handles[i].file);
    require(heap_usage().bytes == heap_at_rest);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(ocall_file_write) __real_ocall_file_write, __wrap_ocall_file_write;
__typeof__(ocall_file_call) __real_ocall_file_call, __wrap_ocall_file_call;

/* The disk is small, since a forged header may claim terabytes. */
void __wrap_ocall_file_write(int64_t file, uint64_t offset, const uint8_t *bytes, size_t size,
                             int64_t *result)
{
    *result = HOST_FAILED;
    if (offset < DISK_BYTES)
        __real_ocall_file_write(file, offset, bytes, size, result);
}

void __wrap_ocall_file_call(int64_t file, uint32_t call, uint64_t argument, int64_t *result)
{
    *result = HOST_FAILED;
    if (call != FILE_TRUNCATE || argument < DISK_BYTES)
        __real_ocall_file_call(file, call, argument, result);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
