/* One chain serves every database of a home, so that its size has one bound. Chains that came with a bundle
 * lie beside it, and are only read. */
#include "host/event_log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "host/disk.h"
#include "host/event_chain.h"
#include "host/home.h"
#include "host/places.h"
#include "host/real_path.h"
#include "host/record.h"

enum {
    REPEAT_MILLISECONDS = 60 * 1000,
    DAY_MILLISECONDS = 24 * 60 * 60 * 1000,
    ENTRIES_A_DAY = 32,         /* for one path and kind */
    FIRSTS_ONLY_SIZE = 1 << 20, /* past it, only a path's first event of each kind gets an entry */
    FULL_SIZE = 2 << 20,        /* past it, other paths share one entry for each kind */
    FOLLOW_MICROSECONDS = 250 * 1000,
};

static const char *const kind_names[] = {
    [0] = "unknown",
    [EVENT_MODIFIED] = "modified",
    [EVENT_REPLAYED] = "replayed",
    [EVENT_TRUNCATED] = "truncated",
    [EVENT_ROLLED_BACK] = "rolled back",
    [EVENT_FORKED] = "forked",
    [EVENT_REPLACED] = "replaced",
    [EVENT_FAILED_AUTHENTICATION] = "failed authentication",
    [EVENT_DELIBERATE_RESTORE] = "deliberate restore",
    [EVENT_UNANCHORED] = "unanchored",
    [EVENT_BAD_PAYLOAD] = "bad payload",
};

static enum event_kind known_kind(enum event_kind kind)
{
    return (size_t)kind < COUNT_OF(kind_names) ? kind : 0;
}

const char *event_kind_name(enum event_kind kind)
{
    return kind_names[known_kind(kind)];
}

void event_time_text(int64_t time, char text[EVENT_TIME_TEXT_MAX])
{
    uint64_t milliseconds = time < 0 ? 0 : (uint64_t)time;
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm utc = { 0 };

    gmtime_r(&seconds, &utc);
    size_t length = strftime(text, EVENT_TIME_TEXT_MAX, "%FT%T", &utc);
    snprintf(text + length, EVENT_TIME_TEXT_MAX - length, ".%03uZ", (unsigned)(milliseconds % 1000));
}

/* Which database */

struct subject {
    char path[PATH_MAX];
    uint8_t ids[2]
               [DATABASE_ID_BYTES]; /* the headers differ while a database is adopted, or if one is damaged */
    size_t id_count;
};

static ss_status identify(const char *path, struct subject *subject, struct ss_error *error)
{
    uint8_t header[HEADER_ID_AT + DATABASE_ID_BYTES];
    ss_status status = real_path(path, subject->path, error);

    subject->id_count = 0;
    if (status != SS_OK)
        return status;
    int file = open_regular(subject->path, O_RDONLY);
    for (uint64_t i = 0; file >= 0 && i < COUNT_OF(subject->ids); i++)
        if (read_at(file, header, sizeof header, i * HEADER_BYTES) == sizeof header &&
            memcmp(header, FILE_MAGIC, sizeof FILE_MAGIC) == 0)
            memcpy(subject->ids[subject->id_count++], header + HEADER_ID_AT, DATABASE_ID_BYTES);
    close_quietly(file);
    if (!subject->id_count && place_recall(subject->path, subject->ids[0]))
        subject->id_count = 1;
    return SS_OK;
}

static bool is_about(const struct event_entry *entry, const struct subject *subject)
{
    if (!subject || !entry->database[0] || strcmp(entry->database, subject->path) == 0)
        return true;
    for (size_t i = 0; i < subject->id_count; i++)
        if (memcmp(entry->id, subject->ids[i], DATABASE_ID_BYTES) == 0)
            return !is_all_zero(entry->id, DATABASE_ID_BYTES);
    return false;
}

/* Adding */

static bool is_within(int64_t span, int64_t earlier, int64_t now)
{
    return earlier > now - span && earlier < now + span;
}

static bool is_repeat(const struct event_entry *entry, const struct event_entry *earlier)
{
    const struct event *a = &entry->event, *b = &earlier->event;

    return is_within(REPEAT_MILLISECONDS, earlier->time, entry->time) &&
           memcmp(entry->id, earlier->id, DATABASE_ID_BYTES) == 0 && a->first_page == b->first_page &&
           a->last_page == b->last_page && a->commit_found == b->commit_found &&
           a->commit_expected == b->commit_expected;
}

/* The entry that is to count this event, or NULL if it gets its own. Ids can be made up, so they earn no
 * room. */
static struct event_entry *fold_target(const struct event_chain *chain, const struct event_entry *entry)
{
    struct event_entry *latest = NULL;
    size_t today = 0;

    for (size_t i = 0; i < chain->list.count; i++) {
        struct event_entry *earlier = &chain->list.entries[i];

        if (earlier->event.kind == entry->event.kind && strcmp(earlier->database, entry->database) == 0) {
            latest = earlier;
            today += is_within(DAY_MILLISECONDS, earlier->time, entry->time);
        }
    }
    if (latest && (is_repeat(entry, latest) || today >= ENTRIES_A_DAY || chain->size >= FIRSTS_ONLY_SIZE))
        return latest;
    return NULL;
}

static ss_status add_to_chain(struct event_chain *chain, struct event_entry *entry, struct ss_error *error)
{
    struct timespec now = { 0 };

    clock_gettime(CLOCK_REALTIME, &now);
    entry->time = entry->last_time = now.tv_sec * 1000 + now.tv_nsec / 1000000;

    struct event_entry *target = fold_target(chain, entry);
    if (!target && chain->size >= FULL_SIZE) {
        entry->database[0] = '\0';
        entry->event = (struct event){ .kind = entry->event.kind };
        memset(entry->id, 0, sizeof entry->id);
        target = fold_target(chain, entry);
    }
    if (!target)
        return event_chain_append(chain, entry, error);
    target->count++;
    target->last_time = entry->time;
    return event_chain_save_head(chain, error);
}

static ss_status add_under_lock(struct event_entry *entry, struct ss_error *error)
{
    char folder[PATH_MAX];
    struct event_chain chain;

    if (home_make_folder("logs", folder, error) != SS_OK)
        return SS_HOST;
    int lock = lock_folder(folder, LOCK_EX);
    if (lock < 0)
        return disk_fail(error, "lock", folder);

    ss_status status = event_chain_load(&chain, folder, "violations", error);
    if (status == SS_OK)
        status = add_to_chain(&chain, entry, error);
    event_list_free(&chain.list);
    close(lock);
    return status;
}

ss_status event_log_add(const char *path, const uint8_t id[DATABASE_ID_BYTES], const struct event *event,
                        struct ss_error *error)
{
    struct subject subject;
    struct event_entry entry = { .count = 1, .database = subject.path, .event = *event };
    ss_status status = identify(path, &subject, error);

    if (status != SS_OK)
        return status;
    entry.event.kind = known_kind(event->kind);
    if (id && !is_all_zero(id, DATABASE_ID_BYTES))
        memcpy(entry.id, id, DATABASE_ID_BYTES);
    else if (subject.id_count)
        memcpy(entry.id, subject.ids[0], DATABASE_ID_BYTES);
    return add_under_lock(&entry, error);
}

/* Reading */

struct query {
    const struct subject *subject; /* NULL for all */
    int64_t since;
    struct event_list *list;
    size_t chains;
};

static ss_status read_chain(struct query *query, const char *folder, const char *name, struct ss_error *error)
{
    struct event_chain chain;
    ss_status status = event_chain_load(&chain, folder, name, error);

    query->chains++;
    for (size_t i = 0; status == SS_OK && i < chain.list.count; i++) {
        const struct event_entry *entry = &chain.list.entries[i];

        if (entry->last_time >= query->since && is_about(entry, query->subject) &&
            !event_list_add(query->list, entry))
            status = ss_fail(error, SS_NOMEM, "out of memory");
    }
    if (status == SS_OK && chain.fault[0])
        status =
            ss_fail(error, SS_VIOLATION,
                    "the hash chain of the violation log %s is broken: %s; to start afresh, move that file "
                    "and %s.head out of their folder",
                    chain.log_path, chain.fault, name);
    event_list_free(&chain.list);
    return status;
}

/* Either file of a chain shows that it exists. The head speaks for both, unless it is missing. */
static bool names_a_chain(const char *folder, char *file_name)
{
    char *suffix = strrchr(file_name, '.'), head[PATH_MAX];

    if (!suffix || (strcmp(suffix, ".head") != 0 && strcmp(suffix, ".log") != 0))
        return false;
    *suffix = '\0';
    return suffix[1] == 'h' || !format_path(head, "%s/%s.head", folder, file_name) || access(head, F_OK) != 0;
}

/* Reads on after a failure, and reports the first. */
static ss_status read_chains(struct query *query, const char *folder, struct ss_error *error)
{
    struct dirent **files;
    struct ss_error later;
    int count = scandir(folder, &files, NULL, alphasort);
    ss_status status = SS_OK;

    if (count < 0)
        return disk_fail(error, "read", folder);
    for (int i = 0; i < count; i++) {
        if (names_a_chain(folder, files[i]->d_name)) {
            ss_status found = read_chain(query, folder, files[i]->d_name, status == SS_OK ? error : &later);

            status = status == SS_OK ? found : status;
        }
        free(files[i]);
    }
    free(files);
    return status;
}

static int compare_entries(const void *left, const void *right)
{
    const struct event_entry *a = left, *b = right;
    int digests = memcmp(a->digest, b->digest, sizeof a->digest);

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return digests ? digests : (a->count < b->count) - (a->count > b->count);
}

/* Chains that were copied from one another share entries. The highest count is the latest. */
static void merge(struct event_list *list)
{
    size_t kept = 0;

    if (list->count)
        qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
    for (size_t i = 0; i < list->count; i++) {
        if (kept && memcmp(list->entries[kept - 1].digest, list->entries[i].digest, EVENT_DIGEST_BYTES) == 0)
            free(list->entries[i].database);
        else
            list->entries[kept++] = list->entries[i];
    }
    list->count = kept;
}

ss_status event_log_read(const char *path, int64_t since, struct event_list *list, struct ss_error *error)
{
    char folder[PATH_MAX];
    struct subject subject;
    struct query query = { .subject = path ? &subject : NULL, .since = since, .list = list };
    ss_status status = path ? identify(path, &subject, error) : SS_OK;

    *list = (struct event_list){ 0 };
    if (status != SS_OK || home_path("logs", folder, error) != SS_OK)
        return error->status;
    int lock = lock_folder(folder, LOCK_SH);
    if (lock < 0)
        return errno == ENOENT ? SS_OK : disk_fail(error, "read", folder);
    status = read_chains(&query, folder, error);
    close(lock);
    if (query.chains > 1)
        merge(list);
    return status;
}

void event_log_head(uint8_t digest[EVENT_DIGEST_BYTES])
{
    char folder[PATH_MAX];
    struct event_chain chain;
    struct ss_error unreported;
    int lock = home_path("logs", folder, &unreported) ? -1 : lock_folder(folder, LOCK_SH);

    memset(digest, 0, EVENT_DIGEST_BYTES);
    if (lock < 0)
        return;
    if (!event_chain_load(&chain, folder, "violations", &unreported))
        memcpy(digest, chain.tip, EVENT_DIGEST_BYTES);
    event_list_free(&chain.list);
    close(lock);
}

/* Following */

/* The search starts at `index`, where the entry nearly always is. */
static bool is_news(const struct event_entry *entry, size_t index, const struct event_list *seen)
{
    for (size_t i = 0; i < seen->count; i++) {
        const struct event_entry *earlier = &seen->entries[(index + i) % seen->count];

        if (memcmp(earlier->digest, entry->digest, EVENT_DIGEST_BYTES) == 0)
            return entry->count > earlier->count;
    }
    return true;
}

ss_status event_log_follow(const char *path, int64_t since,
                           bool (*visit)(const struct event_entry *entry, void *context), void *context,
                           struct ss_error *error)
{
    struct event_list seen = { 0 }, now;

    for (;;) {
        ss_status status = event_log_read(path, since, &now, error);
        bool going = true;

        for (size_t i = 0; going && i < now.count; i++)
            going = !is_news(&now.entries[i], i, &seen) || visit(&now.entries[i], context);
        event_list_free(&seen);
        seen = now;
        if (!going || status != SS_OK || !visit(NULL, context)) {
            event_list_free(&seen);
            return status;
        }
        usleep(FOLLOW_MICROSECONDS);
    }
}
