/* model.h (untrusted): all that the TUI knows of its database. The feeds' threads write it, and the views
 * read it and leave wishes in it, each under its lock. No thread waits for the database while it has that. */
#pragma once

#include <pthread.h>

#include "bench/suite.h"
#include "shell/completion.h"
#include "tui/state/rows.h"

/* It does not change once the feeds run. */
struct target {
    const char *name; /* a path or a URL; NULL for a database in memory */
    struct client_options options;
    char password[PASSPHRASE_BYTES_MAX + 1];
    bool is_served, is_file, is_read_only;
    bool has_key_at_home, has_keeper;
};

enum reach {
    REACH_OPEN,
    REACH_LOST,    /* it is being tried again */
    REACH_REFUSED, /* for good */
};

struct contact {
    enum reach reach;
    struct ss_error cause;
    struct server_info server; /* without its URL */
    uint64_t doubts;           /* rises when the runner's session may have ended */
    double asked_at;           /* 0 unless the sampler waits for an answer */
    double round_trip;
};

enum {
    HISTORY_MAX = 256,
    UNKNOWN_FIGURE = -1,
    HEAT_MAX = 3
};

struct history {
    double values[HISTORY_MAX]; /* the newest last; NAN where there was nothing to measure */
    size_t count;
};

/* Of sqlshield_stats. */
struct figures {
    const struct vme_mode *mode; /* NULL until they have been read */
    int64_t warm_size, warm_bytes, warm_footprint, hits, misses, evictions, pinned, sealed, unsealed,
        cold_bytes, heap_bytes, heap_limit, code_bytes, epc_bytes;
};

enum page_column {
    PAGES_FIRST,
    PAGES_COUNT,
    PAGES_WARM,
    PAGES_PINNED,
    PAGES_DIRTY,
    PAGES_READS,
};

struct memory {
    struct figures now;
    struct history hit_rate, evictions, crypto; /* a share; pages and bytes a second */
    bool wants_pages;
    struct rows pages;
    uint8_t heat[STRETCHES_MAX]; /* HEAT_MAX if read since the last sample, and one less after each other */
};

enum session_column {
    SESSION_ID,
    SESSION_USER,
    SESSION_ROLE,
    SESSION_TRANSPORT,
    SESSION_PEER,
    SESSION_SINCE,
    SESSION_STATE,
    SESSION_REQUESTS,
    SESSION_MILLISECONDS,
    /* Since the sample before; NULL if there is none, or no request. */
    SESSION_RATE,
    SESSION_LATENCY,
    SESSION_COLUMNS
};

struct sessions {
    bool is_wanted;
    struct rows rows;
    struct history requests; /* a second, of all that are listed */
    int64_t own[2];          /* the runner's id and the sampler's */
    int64_t to_end;
};

/* Those of sqlshield_violations, and two that only the log itself has. */
enum violation_column {
    VIOLATION_NUMBER,
    VIOLATION_TIME,
    VIOLATION_DATABASE,
    VIOLATION_KIND,
    VIOLATION_FIRST_PAGE,
    VIOLATION_LAST_PAGE,
    VIOLATION_COMMIT_FOUND,
    VIOLATION_COMMIT_EXPECTED,
    VIOLATION_COUNT,
    VIOLATION_LAST_TIME,
    VIOLATION_DIGEST,
    VIOLATION_COLUMNS
};

struct violations {
    bool was_read;
    struct rows entries; /* the oldest first */
    struct ss_error failure;
    uint64_t events, seen; /* counted with their repeats */
};

enum job_kind {
    JOB_NONE,
    JOB_RUN,      /* a script */
    JOB_PLAN,     /* one statement, which is not run */
    JOB_PRAGMA,   /* its outcome is a notice */
    JOB_COMPLETE, /* the text before the cursor */
    JOB_EXPORT,   /* a path */
};

/* What one statement took. With a server, the counts include other sessions' work meanwhile. */
struct cost {
    char sql[256];
    double seconds;
    int64_t hits, misses, unsealed;
    bool has_counts, has_rows, has_changes, has_failed;
    uint64_t rows; /* read or changed */
};

enum {
    COSTS_MAX = 200
};

enum schema_column {
    SCHEMA_DEPTH, /* 0 for a table or a view, and 1 for its parts */
    SCHEMA_KIND,
    SCHEMA_NAME,
    SCHEMA_DETAIL,
    SCHEMA_TABLE, /* its name as SQL */
    SCHEMA_COLUMNS
};

struct query {
    enum job_kind job; /* until it is done */
    char *job_text;
    double busy_since; /* 0 unless there is a job, or rows are being fetched */
    bool is_cancelled;
    struct client *client; /* other threads may only cancel and observe it */
    bool in_transaction;

    uint64_t results; /* rises with each new one */
    struct rows rows, plan;
    size_t rows_wanted;
    enum {
        ROWS_WHOLE,
        ROWS_MORE,
        ROWS_CUT, /* the rest cannot be had any longer */
    } rest;
    struct ss_error failure;
    uint64_t failed_scripts;
    size_t failed_at; /* where the statement that failed starts; the failure's offset counts from there */

    struct cost costs[COSTS_MAX]; /* a ring */
    uint64_t cost_count;

    bool wants_schema;
    struct text_list expanded; /* the tables whose parts are wanted */
    struct rows schema;
    bool has_completions;
    struct completions completions;
};

enum bar_column {
    BAR_GROUP,
    BAR_ENGINE,
    BAR_RATIO, /* to native */
    BAR_FIGURE,
    BAR_COLUMNS
};

struct bench {
    pid_t process; /* 0 unless one runs */
    const struct suite *suite;
    bool is_quick;
    unsigned steps_done, steps;
    char step[128];
    struct rows bars;
    char caveat[256];
    struct ss_error failure;
};

struct model {
    pthread_mutex_t lock;
    pthread_cond_t wishes; /* broadcast by the screen's thread; on the monotonic clock */
    int news;              /* an eventfd, for the screen's thread */
    bool is_quitting;
    struct target target;
    struct contact contact;
    struct query query;
    struct memory memory;
    struct sessions sessions;
    struct violations violations;
    struct bench bench;
    struct ss_error notice; /* until the next key; its status tells a failure from a remark */
};

/* On a model of zeroes. */
bool model_prepare(struct model *model);
void model_free(struct model *model);

void model_lock(struct model *model);
void model_unlock(struct model *model);
/* The same, and has the screen drawn again. */
void model_publish(struct model *model);

/* The rest take the lock as held. */

/* Until there is a wish, or that time of seconds_now. */
void model_wait(struct model *model, double until);
void model_wish(struct model *model);
void model_say(struct model *model, ss_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void history_add(struct history *history, double value);
/* NAN if it is empty. */
double history_last(const struct history *history);
/* Of the last so many; 0 if there is none. */
double history_peak(const struct history *history, int count);
/* The newest is 0. NULL past the oldest that is kept. */
const struct cost *cost_at(const struct query *query, size_t age);
