/* An anchor's file has two blocks. Generation G is written in place to block G mod 2 under an exclusive lock,
 * so a torn write spares the generation before it. The sound copy of the highest generation is the value.
 *
 * Each call but a glance opens the file by name: that costs one system call more than checking a cached
 * descriptor, notices a deleted or replaced file, and makes the lock exclude threads as it does processes. */
#include "host/anchor_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/record.h"

#define ANCHOR_MAGIC "sqlshield anchor"
#define ANCHOR_FOLDER "anchors"

enum {
    BLOCK_BYTES = 4096,
    COPY_BYTES = RECORD_FRAME_BYTES + DATABASE_ID_BYTES + sizeof(uint64_t) + ANCHOR_BYTES,
    FIRST_GENERATION = 1, /* a new file has generation 0 too, with the same value */
};

struct anchor {
    const uint8_t *id;
    char path[PATH_MAX];
    int descriptor;
    int sound_copies;
    bool has_newer_copy;
    uint64_t generation;
    uint8_t value[ANCHOR_BYTES];
};

uint64_t anchor_commit_number(const uint8_t value[ANCHOR_BYTES])
{
    struct reader reader = reader_of(value, ANCHOR_BYTES);

    return read_u64(&reader);
}

static bool encode_copy(const uint8_t *id, uint64_t generation, const uint8_t *value, uint8_t *block)
{
    struct writer record = { 0 };

    record_begin(&record, ANCHOR_MAGIC);
    write_bytes(&record, id, DATABASE_ID_BYTES);
    write_u64(&record, generation);
    write_bytes(&record, value, ANCHOR_BYTES);
    bool done = record_end(&record);
    if (done)
        memcpy(block, record.bytes, COPY_BYTES);
    writer_free(&record);
    return done;
}

static void decode_copies(struct anchor *anchor, const uint8_t *bytes, size_t size)
{
    anchor->sound_copies = 0;
    for (size_t block = 0; block < 2 && block * BLOCK_BYTES + COPY_BYTES <= size; block++) {
        struct reader fields;

        if (record_open(bytes + block * BLOCK_BYTES, COPY_BYTES, ANCHOR_MAGIC, &fields) == RECORD_NEWER)
            anchor->has_newer_copy = true;
        const uint8_t *id = read_bytes(&fields, DATABASE_ID_BYTES);
        uint64_t generation = read_u64(&fields);
        const uint8_t *value = read_bytes(&fields, ANCHOR_BYTES);

        if (!reader_finished(&fields) || generation % 2 != block ||
            memcmp(id, anchor->id, DATABASE_ID_BYTES) != 0)
            continue;
        if (!anchor->sound_copies++ || generation > anchor->generation) {
            anchor->generation = generation;
            memcpy(anchor->value, value, ANCHOR_BYTES);
        }
    }
}

bool anchor_file_parse(const char *name, const uint8_t *bytes, size_t size, uint8_t id[DATABASE_ID_BYTES],
                       uint8_t value[ANCHOR_BYTES])
{
    struct anchor anchor = { .id = id };
    size_t prefix = strlen(ANCHOR_FOLDER "/");

    if (strncmp(name, ANCHOR_FOLDER "/", prefix) != 0 || !hex_decode(name + prefix, id, DATABASE_ID_BYTES))
        return false;
    decode_copies(&anchor, bytes, size);
    memcpy(value, anchor.value, ANCHOR_BYTES);
    return anchor.sound_copies && !anchor.has_newer_copy;
}

static int64_t fail(const struct anchor *anchor, const char *action, struct ss_error *error)
{
    disk_fail(error, action, anchor->path);
    return HOST_FAILED;
}

static ss_status locate(const uint8_t *id, char path[PATH_MAX], struct ss_error *error)
{
    char name[sizeof ANCHOR_FOLDER "/" + 2 * DATABASE_ID_BYTES] = ANCHOR_FOLDER "/";

    hex_encode(id, DATABASE_ID_BYTES, name + strlen(name));
    return home_path(name, path, error);
}

void anchor_file_remove(const uint8_t id[DATABASE_ID_BYTES])
{
    struct ss_error ignored;
    char path[PATH_MAX];

    if (locate(id, path, &ignored) == SS_OK)
        unlink(path);
}

static int64_t open_anchor(struct anchor *anchor, int flags, struct ss_error *error)
{
    anchor->descriptor = -1;
    if (locate(anchor->id, anchor->path, error) != SS_OK)
        return HOST_FAILED;
    anchor->descriptor = open_without_waiting(anchor->path, flags);
    if (anchor->descriptor >= 0)
        return 0;
    if (errno != ENOENT)
        return fail(anchor, flags == O_RDONLY ? "read the anchor" : "write the anchor", error);
    ss_fail(error, SS_HOST, "the anchor %s is missing", anchor->path);
    return HOST_MISSING;
}

static bool read_copies(struct anchor *anchor)
{
    uint8_t bytes[BLOCK_BYTES + COPY_BYTES];
    ssize_t size = read_at(anchor->descriptor, bytes, sizeof bytes, 0);

    decode_copies(anchor, bytes, size < 0 ? 0 : (size_t)size);
    return size >= 0;
}

static int64_t read_under_lock(struct anchor *anchor, int lock, struct ss_error *error)
{
    if (!lock_whole(anchor->descriptor, lock) || !read_copies(anchor))
        return fail(anchor, "read the anchor", error);
    if (anchor->has_newer_copy)
        ss_fail(error, SS_HOST, "the anchor %s was written by a later release; upgrade sqlshield",
                anchor->path);
    else if (!anchor->sound_copies)
        ss_fail(error, SS_VIOLATION,
                "the anchor %s is damaged; if you trust the database as it is, run `sqlshield adopt` on it",
                anchor->path);
    return anchor->has_newer_copy || !anchor->sound_copies ? HOST_FAILED : 0;
}

/* The process that made the file may have died before it synced the folder. The first move makes sure. */
static bool sync_name(const struct anchor *anchor)
{
    return anchor->generation > FIRST_GENERATION || sync_folder_of(anchor->path);
}

int64_t anchor_file_read(const uint8_t id[DATABASE_ID_BYTES], bool durably, uint8_t value[ANCHOR_BYTES],
                         struct ss_error *error)
{
    struct anchor anchor = { .id = id };
    int64_t result = open_anchor(&anchor, O_RDONLY, error);

    /* Two sound copies need no lock. With fewer, a writer may be at work, and the other copy may be stale. */
    if (result == 0 && (!read_copies(&anchor) || anchor.sound_copies < 2))
        result = read_under_lock(&anchor, LOCK_SH, error);
    if (result == 0 && durably && !(sync_unless_read_only(anchor.descriptor) && sync_name(&anchor)))
        result = fail(&anchor, "sync the anchor", error);
    close_quietly(anchor.descriptor);
    if (result == 0)
        memcpy(value, anchor.value, ANCHOR_BYTES);
    else
        memset(value, 0, ANCHOR_BYTES);
    return result;
}

/* The file of the last glance stays open, with the bytes that it had and the value that they hold. */
static struct {
    pthread_mutex_t lock;
    int descriptor;
    uint8_t id[DATABASE_ID_BYTES];
    uint8_t bytes[BLOCK_BYTES + COPY_BYTES];
    uint8_t value[ANCHOR_BYTES];
} glanced = { .lock = PTHREAD_MUTEX_INITIALIZER, .descriptor = -1 };

static bool glance(const uint8_t *id)
{
    struct anchor anchor = { .id = id };
    struct ss_error told_by_a_full_read;
    uint8_t bytes[sizeof glanced.bytes];
    bool is_open = glanced.descriptor >= 0 && memcmp(glanced.id, id, DATABASE_ID_BYTES) == 0;

    if (!is_open) {
        close_quietly(glanced.descriptor);
        open_anchor(&anchor, O_RDONLY, &told_by_a_full_read);
        glanced.descriptor = anchor.descriptor;
        memcpy(glanced.id, id, DATABASE_ID_BYTES);
    }
    if (read_at(glanced.descriptor, bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    if (is_open && memcmp(bytes, glanced.bytes, sizeof bytes) == 0)
        return true;
    decode_copies(&anchor, bytes, sizeof bytes);
    memcpy(glanced.bytes, bytes, sizeof bytes);
    memcpy(glanced.value, anchor.value, ANCHOR_BYTES);
    return anchor.sound_copies == 2;
}

int64_t anchor_file_answer(const uint8_t id[DATABASE_ID_BYTES], enum anchor_reading how,
                           uint8_t value[ANCHOR_BYTES], struct ss_error *error)
{
    pthread_mutex_lock(&glanced.lock);
    bool seen = how == ANCHOR_AT_A_GLANCE && glance(id);
    if (seen) {
        memcpy(value, glanced.value, ANCHOR_BYTES);
    } else {
        close_quietly(glanced.descriptor);
        glanced.descriptor = -1;
    }
    pthread_mutex_unlock(&glanced.lock);

    int64_t result = seen ? 0 : anchor_file_read(id, how == ANCHOR_DURABLY, value, error);
    return result == HOST_FAILED && error->status == SS_VIOLATION ? HOST_MISSING : result;
}

/* Both blocks are written in full, so that no move needs space. SS_BUSY if there is a file already. */
static ss_status create(const struct anchor *anchor, const uint8_t *value, struct ss_error *error)
{
    uint8_t blocks[2][BLOCK_BYTES] = { { 0 } };
    char folder[PATH_MAX];

    if (home_make_folder(ANCHOR_FOLDER, folder, error) != SS_OK)
        return SS_HOST;
    if (!encode_copy(anchor->id, 0, value, blocks[0]) || !encode_copy(anchor->id, 1, value, blocks[1]))
        return disk_fail(error, "write the anchor", anchor->path);
    return publish_bytes(anchor->path, blocks, sizeof blocks, error);
}

static int64_t swap(const struct anchor *anchor, const uint8_t *expected, const uint8_t *next,
                    struct ss_error *error)
{
    uint8_t block[BLOCK_BYTES] = { 0 };
    bool is_repeat = memcmp(anchor->value, next, ANCHOR_BYTES) == 0;
    /* A repeat goes to the same block: its sync may have failed, which leaves the other the only durable one.
     */
    uint64_t generation = anchor->generation + !is_repeat;

    if (!is_repeat && memcmp(anchor->value, expected, ANCHOR_BYTES) != 0) {
        ss_fail(error, SS_HOST,
                "the anchor %s has been moved by another process or another copy of the database",
                anchor->path);
        return HOST_CONFLICT;
    }
    if (!sync_name(anchor) || !encode_copy(anchor->id, generation, next, block) ||
        !write_at(anchor->descriptor, block, sizeof block, generation % 2 * BLOCK_BYTES) ||
        !sync_data(anchor->descriptor))
        return fail(anchor, "write the anchor", error);
    return 0;
}

int64_t anchor_file_move(const uint8_t id[DATABASE_ID_BYTES], const uint8_t expected[ANCHOR_BYTES],
                         const uint8_t next[ANCHOR_BYTES], struct ss_error *error)
{
    struct anchor anchor = { .id = id };

    if (is_all_zero(next, ANCHOR_BYTES) || anchor_commit_number(next) < anchor_commit_number(expected)) {
        ss_fail(error, SS_INVALID, "an anchor never moves backwards");
        return HOST_FAILED;
    }
    int64_t result = open_anchor(&anchor, O_RDWR, error);
    if (result == HOST_MISSING && is_all_zero(expected, ANCHOR_BYTES)) {
        ss_status status = create(&anchor, next, error);

        if (status != SS_BUSY)
            return status == SS_OK ? 0 : HOST_FAILED;
        result = open_anchor(&anchor, O_RDWR, error);
    }
    if (result == 0)
        result = read_under_lock(&anchor, LOCK_EX, error);
    if (result == 0)
        result = swap(&anchor, expected, next, error);
    close_quietly(anchor.descriptor);
    return result;
}
