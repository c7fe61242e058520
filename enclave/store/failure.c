/* failure.c (trusted): the store's violations and failures, in words that give an honest owner a way on. */
#include <stdio.h>

#include "store/internal.h"

ss_status alarm_at(struct store *store, enum event_kind kind, uint64_t found, uint64_t expected,
                   const char *what, struct ss_error *error)
{
    const char *path = store->shown_path;
    unsigned long long has = found, wants = expected;

    store->alarm = (struct event){ .kind = kind, .commit_found = found, .commit_expected = expected };
    if (kind == EVENT_ROLLED_BACK || kind == EVENT_FORKED)
        return ss_fail(error, SS_VIOLATION,
                       "freshness violation: %s was %s: it is at commit %llu, and its anchor at %s %llu. %s. "
                       "To go on from it without the commits that it lacks, make it an independent database "
                       "with: sqlshield adopt %s",
                       path, kind == EVENT_FORKED ? "forked" : "rolled back", has,
                       kind == EVENT_FORKED ? "another commit" : "commit", wants, what, store->arguments);
    if (kind == EVENT_UNANCHORED)
        return ss_fail(error, SS_VIOLATION,
                       "freshness violation: nothing shows that %s is current, because %s. %s or, if you "
                       "trust this copy, give it a "
                       "new anchor with: sqlshield adopt %s",
                       path, what,
                       store->keeper ? "Give its keeper the state that it had last"
                                     : "Use the SQLSHIELD_HOME that it was last written with",
                       store->arguments);
    return ss_fail(error, SS_VIOLATION, "integrity violation in %s: %s", path, what);
}

void store_log_event(const struct store *store, const struct event *event)
{
    host_event(store->path, store->id, event);
    if (is_kept(store))
        keeper_note(store->keeper, event);
}

ss_status raise_alarm(struct store *store, ss_status status)
{
    if (status && store->alarm.kind)
        store_log_event(store, &store->alarm);
    store->alarm = (struct event){ 0 };
    return status;
}

ss_status store_report_damage(struct store *store, uint64_t first_page, uint64_t last_page,
                              struct ss_error *error)
{
    int64_t size = medium_call(store->file, FILE_SIZE, 0);
    bool cut = size >= 0 && (uint64_t)size < slot_offset(store->header.slot_count);
    char pages[80], what[SS_MESSAGE_MAX / 2];

    if (first_page == last_page)
        snprintf(pages, sizeof pages, "page %llu", (unsigned long long)first_page);
    else
        snprintf(pages, sizeof pages, "the map node for pages %llu to %llu", (unsigned long long)first_page,
                 (unsigned long long)last_page);
    snprintf(what, sizeof what,
             "%s %s. Put a backup in its place with `sqlshield restore`, or see which tables are still whole "
             "with: sqlshield verify %s",
             pages, cut ? "is lost, and the file has been cut short" : "was changed, swapped or replayed",
             store->arguments);
    alarm_at(store, cut ? EVENT_TRUNCATED : EVENT_MODIFIED, 0, 0, what, error);
    store->alarm.first_page = first_page;
    store->alarm.last_page = last_page;
    return raise_alarm(store, SS_VIOLATION);
}

ss_status store_no_memory(struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM,
                   "out of trusted memory for the database's file: raise --heap-size, or lower --warm-size");
}

ss_status store_was_moved(const struct store *store, struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "%s was moved, replaced or deleted while it was open: open it again",
                   store->shown_path);
}

ss_status check_alive(const struct store *store, struct ss_error *error)
{
    if (!store->dead)
        return SS_OK;
    *error = store->cause_of_death;
    return error->status;
}
