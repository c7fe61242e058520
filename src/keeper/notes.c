#include "keeper/notes.h"

#include <stdlib.h>
#include <string.h>

#include "keeper/shelf.h"

#define KIND "events/"

void read_note(struct reader *reader, struct note *note)
{
    uint8_t kind = read_u8(reader);

    reader->failed |= kind >= NOTE_KINDS;
    note->event.kind = reader->failed ? 0 : kind;
    note->event.first_page = read_u64(reader);
    note->event.last_page = read_u64(reader);
    note->event.commit_found = read_u64(reader);
    note->event.commit_expected = read_u64(reader);
    read_into(reader, note->head, sizeof note->head);
}

static void write_dated_note(struct writer *writer, const struct note *note)
{
    write_u64(writer, (uint64_t)note->time);
    write_u8(writer, (uint8_t)note->event.kind);
    write_u64(writer, note->event.first_page);
    write_u64(writer, note->event.last_page);
    write_u64(writer, note->event.commit_found);
    write_u64(writer, note->event.commit_expected);
    write_bytes(writer, note->head, sizeof note->head);
}

static void read_dated_note(struct reader *reader, struct note *note)
{
    note->time = (int64_t)read_u64(reader);
    read_note(reader, note);
}

void read_notes(struct reader *reader, struct notes *notes)
{
    *notes = (struct notes){ 0 };
    while (reader->left && !reader->failed) {
        struct tally tally = { .count = read_u64(reader) };

        read_dated_note(reader, &tally.first);
        read_dated_note(reader, &tally.latest);
        notes->kinds[tally.first.event.kind] = tally;
    }
}

void write_notes(struct writer *writer, const struct notes *notes)
{
    for (const struct tally *tally = notes->kinds; tally < notes->kinds + NOTE_KINDS; tally++) {
        if (!tally->count)
            continue;
        write_u64(writer, tally->count);
        write_dated_note(writer, &tally->first);
        write_dated_note(writer, &tally->latest);
    }
}

static ss_status load(struct ledger *ledger, const char *name, struct notes *notes, uint64_t *revision,
                      struct ss_error *error)
{
    struct shelved shelved;

    *notes = (struct notes){ 0 };
    if (shelf_read(ledger, KIND, name, &shelved, error))
        return error->status;
    read_notes(&shelved.fields, notes);
    *revision = shelved.record.revision;
    return shelf_finish(&shelved, error);
}

ss_status notes_load(struct ledger *ledger, const char *name, struct notes *notes, struct ss_error *error)
{
    uint64_t revision = 0;

    return load(ledger, name, notes, &revision, error);
}

static ss_status try_adding(struct ledger *ledger, const char *name, const struct note *note,
                            struct ss_error *error)
{
    struct shelved shelved;
    struct notes notes;
    uint64_t revision = 0;

    if (load(ledger, name, &notes, &revision, error))
        return error->status;

    struct writer *fields = shelf_draft(KIND, name, &shelved);
    if (note) {
        struct tally *tally = &notes.kinds[note->event.kind];

        if (!tally->count++)
            tally->first = *note;
        tally->latest = *note;
        write_notes(fields, &notes);
    }
    return shelf_write(ledger, &shelved, &revision, error);
}

ss_status notes_add(struct ledger *ledger, const char *name, const struct note *note, struct ss_error *error)
{
    ss_status status = SS_BUSY;

    for (unsigned tries = 0; tries < SHELF_TRIES && status == SS_BUSY; tries++)
        status = try_adding(ledger, name, note, error);
    return status;
}

static int by_time(const void *one, const void *other)
{
    const struct event_entry *a = one, *b = other;

    return (a->time > b->time) - (a->time < b->time);
}

static struct event_entry entry_of(const struct note *note, char *database)
{
    struct event_entry entry = {
        .time = note->time, .last_time = note->time, .count = 1, .event = note->event
    };

    entry.database = database;
    memcpy(entry.digest, note->head, sizeof entry.digest);
    return entry;
}

size_t notes_as_entries(const struct notes *notes, char *database, struct event_entry entries[2 * NOTE_KINDS])
{
    size_t count = 0;

    for (const struct tally *tally = notes->kinds; tally < notes->kinds + NOTE_KINDS; tally++) {
        if (tally->count)
            entries[count++] = entry_of(&tally->first, database);
        if (tally->count < 2)
            continue;
        entries[count - 1].count = tally->count - 1;
        entries[count - 1].last_time = tally->latest.time;
        entries[count++] = entry_of(&tally->latest, database);
    }
    qsort(entries, count, sizeof *entries, by_time);
    return count;
}
