/* journal.h (trusted): the database's rollback journal, which keeps page numbers and no pages.
 *
 * SQLite journals each page as it stood when the transaction began, and the writer's snapshot holds just
 * that. So a record is rebuilt from the snapshot when SQLite reads it back, and a changed page is not copied
 * and sealed a second time. The layout is that of SQLite's file format: one header, then records of a
 * big-endian page number, the page, and a checksum. A write that does not follow it fails. */
#pragma once

#include "sql/vfs.h"

enum {
    JOURNAL_HEADER_SIZE = 512
};

struct journal {
    struct vfs_file numbers; /* four bytes a record */
    const struct vfs_file *database;
    uint64_t size;
    uint8_t header[JOURNAL_HEADER_SIZE];
};

int journal_open(struct journal *journal, const struct vfs_file *database);
