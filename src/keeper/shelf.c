#include "keeper/shelf.h"

#include <stdio.h>
#include <string.h>

enum {
    RECORD_VERSION = 1
};

/* SS_VIOLATION is left to mean that a request conflicts with a record. */
static ss_status as_failure(ss_status status, struct ss_error *error)
{
    return status == SS_VIOLATION ? (error->status = SS_HOST) : status;
}

ss_status shelf_read(struct ledger *ledger, const char *kind, const char *name, struct shelved *shelved,
                     struct ss_error *error)
{
    snprintf(shelved->name, sizeof shelved->name, "%s%s", kind, name);
    if (as_failure(ledger_read(ledger, shelved->name, &shelved->record, error), error))
        return error->status;
    shelved->fields = reader_of(shelved->record.bytes, shelved->record.size);
    if (shelved->record.revision)
        shelved->fields.failed |= read_u32(&shelved->fields) != RECORD_VERSION;
    return SS_OK;
}

ss_status shelf_finish(struct shelved *shelved, struct ss_error *error)
{
    explicit_bzero(shelved->record.bytes, shelved->record.size);
    if (!shelved->record.revision || reader_finished(&shelved->fields))
        return SS_OK;
    return ss_fail(error, SS_HOST,
                   "the keeper's record %s is malformed, or a later release wrote it: upgrade the keeper",
                   shelved->name);
}

struct writer *shelf_draft(const char *kind, const char *name, struct shelved *shelved)
{
    snprintf(shelved->name, sizeof shelved->name, "%s%s", kind, name);
    shelved->draft = writer_into(shelved->record.bytes, sizeof shelved->record.bytes);
    write_u32(&shelved->draft, RECORD_VERSION);
    return &shelved->draft;
}

ss_status shelf_write(struct ledger *ledger, struct shelved *shelved, uint64_t *revision,
                      struct ss_error *error)
{
    const struct writer *draft = &shelved->draft;
    uint64_t next = 0;
    ss_status status =
        draft->failed
            ? ss_fail(error, SS_HOST, "the keeper's record %s is too large", shelved->name)
            : ledger_swap(ledger, shelved->name, *revision, draft->bytes, draft->size, &next, error);

    explicit_bzero(draft->bytes, draft->size);
    if (!status)
        *revision = next;
    return as_failure(status, error);
}
