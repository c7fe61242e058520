/* event_chain.h (untrusted): one violation log on disk: NAME.log, a hash chain of lines, and NAME.head, which
 * holds the chain's end and the counts. The caller holds the lock on their folder.
 *
 * The first head is written before the first line, and each line is synced before the head that names it. So
 * a crash leaves at most whole lines, and then part of one, past the head; neither is a break. A new line
 * continues from the head even if the log no longer reaches it, so writing never mends a break. */
#pragma once

#include <limits.h>

#include "host/event_log.h"

struct event_chain {
    char log_path[PATH_MAX], head_path[PATH_MAX];
    struct event_list list;
    char fault[128]; /* the first break, or "" */
    bool is_new;     /* neither file exists */
    uint64_t size;   /* of the log, without a torn last line */
    bool ends_mid_line;
    uint64_t last_number;
    uint8_t tip[EVENT_DIGEST_BYTES]; /* what the next line continues from */
};

/* A broken chain loads too. Free `list` whatever the result. */
ss_status event_chain_load(struct event_chain *chain, const char *folder, const char *name,
                           struct ss_error *error);
/* Gives the entry its number and digest. */
ss_status event_chain_append(struct event_chain *chain, struct event_entry *entry, struct ss_error *error);
/* Saves the entries' counts and latest times. */
ss_status event_chain_save_head(const struct event_chain *chain, struct ss_error *error);

/* Copies the entry and its path. */
bool event_list_add(struct event_list *list, const struct event_entry *entry);
