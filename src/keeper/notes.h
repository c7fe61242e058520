/* notes.h (keeper): the events that a database's enclaves have reported, each with the head that the host's
 * violation log then had. The first and the latest of each kind are kept, so a flood pushes out no other
 * kind. */
#pragma once

#include "common/keeping.h"
#include "host/event_log.h"
#include "keeper/ledger.h"

enum {
    NOTE_KINDS = 16
};

struct note {
    int64_t time; /* by the keeper's clock */
    struct event event;
    uint8_t head[LOG_HEAD_BYTES];
};

/* By kind. */
struct notes {
    struct tally {
        uint64_t count;
        struct note first, latest;
    } kinds[NOTE_KINDS];
};

/* What a KEEPER_NOTE holds. */
void read_note(struct reader *reader, struct note *note);
/* To the reader's end. */
void read_notes(struct reader *reader, struct notes *notes);
void write_notes(struct writer *writer, const struct notes *notes);

ss_status notes_load(struct ledger *ledger, const char *name, struct notes *notes, struct ss_error *error);
/* NULL clears them all. */
ss_status notes_add(struct ledger *ledger, const char *name, const struct note *note, struct ss_error *error);

/* As entries of a log about `database`, oldest first, whose digests are the heads. They point to `database`.
 */
size_t notes_as_entries(const struct notes *notes, char *database,
                        struct event_entry entries[2 * NOTE_KINDS]);
