#include "sql/journal.h"

#include <string.h>

enum {
    WORD_SIZE = 4,
    PAGE_AT = WORD_SIZE,
    CHECKSUM_AT = PAGE_AT + VME_PAGE_SIZE,
    RECORD_SIZE = CHECKSUM_AT + WORD_SIZE,
    CHECKSUM_NONCE_AT = 12, /* in the header */
    CHECKSUM_STRIDE = 200,
};

static uint32_t big_endian_at(const uint8_t *bytes)
{
    uint32_t word = 0;

    memcpy(&word, bytes, sizeof word);
    return __builtin_bswap32(word);
}

static int journal_write(sqlite3_file *base, const void *from, int size, sqlite3_int64 offset)
{
    struct journal *journal = (struct journal *)base;
    uint64_t within = (journal->size - JOURNAL_HEADER_SIZE) % RECORD_SIZE;
    int expected = !journal->size ? JOURNAL_HEADER_SIZE : within == PAGE_AT ? VME_PAGE_SIZE : WORD_SIZE;
    ss_status status = SS_OK;

    if ((uint64_t)offset != journal->size || size != expected)
        return SQLITE_IOERR_WRITE;
    if (!journal->size)
        memcpy(journal->header, from, JOURNAL_HEADER_SIZE);
    else if (within == 0)
        status = vme_write(&journal->numbers.view, vme_size(&journal->numbers.view), from, WORD_SIZE);
    if (!status)
        journal->size += (uint64_t)size;
    return vfs_result(journal->numbers.vfs, status);
}

/* Rebuilds at least the first `size` bytes of a record. */
static ss_status rebuild(const struct journal *journal, uint64_t index, size_t size,
                         uint8_t record[RECORD_SIZE])
{
    ss_status status = vme_read(&journal->numbers.view, index * WORD_SIZE, record, WORD_SIZE);

    if (status || size <= PAGE_AT)
        return status;

    uint64_t page_offset = (uint64_t)(big_endian_at(record) - 1) * VME_PAGE_SIZE;
    if ((status = vme_read_snapshot(&journal->database->view, page_offset, record + PAGE_AT, VME_PAGE_SIZE)))
        return status;

    uint32_t checksum = big_endian_at(journal->header + CHECKSUM_NONCE_AT);
    for (int at = VME_PAGE_SIZE - CHECKSUM_STRIDE; at > 0; at -= CHECKSUM_STRIDE)
        checksum += record[PAGE_AT + at];
    checksum = __builtin_bswap32(checksum);
    memcpy(record + CHECKSUM_AT, &checksum, sizeof checksum);
    return SS_OK;
}

/* No read of SQLite's crosses from the header to a record, or from one record to the next. */
static int journal_read(sqlite3_file *base, void *to, int size, sqlite3_int64 offset)
{
    const struct journal *journal = (struct journal *)base;
    uint64_t end = (uint64_t)(offset + size), past_header = (uint64_t)offset - JOURNAL_HEADER_SIZE;
    size_t within = past_header % RECORD_SIZE;
    uint8_t record[RECORD_SIZE];

    if (end > journal->size) {
        memset(to, 0, (size_t)size);
        return SQLITE_IOERR_SHORT_READ;
    }
    if (end <= JOURNAL_HEADER_SIZE) {
        memcpy(to, journal->header + offset, (size_t)size);
        return SQLITE_OK;
    }
    if (offset < JOURNAL_HEADER_SIZE || within + (size_t)size > RECORD_SIZE)
        return SQLITE_IOERR_READ;

    ss_status status = rebuild(journal, past_header / RECORD_SIZE, within + (size_t)size, record);
    if (!status)
        memcpy(to, record + within, (size_t)size);
    return vfs_result(journal->numbers.vfs, status);
}

/* Only the journal modes that the PRAGMA list rules out truncate. */
static int journal_truncate(sqlite3_file *base, sqlite3_int64 size)
{
    (void)base, (void)size;
    return SQLITE_IOERR_TRUNCATE;
}

static int journal_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((struct journal *)base)->size;
    return SQLITE_OK;
}

static const sqlite3_io_methods journal_methods = {
    .iVersion = 1,
    .xClose = vfs_close_scratch,
    .xRead = journal_read,
    .xWrite = journal_write,
    .xTruncate = journal_truncate,
    VFS_SHARED_METHODS,
    .xFileSize = journal_size,
    .xLock = vfs_no_lock,
    .xUnlock = vfs_no_lock,
    .xFileControl = vfs_no_control,
};

int journal_open(struct journal *journal, const struct vfs_file *database)
{
    int result = vfs_open_scratch(&journal->numbers, "the journal");

    journal->database = database;
    journal->size = 0;
    if (result == SQLITE_OK)
        journal->numbers.base.pMethods = &journal_methods;
    return result;
}
