/* contest.h (untrusted): the store suite is a list of contests. In each, a few contenders do the same work on
 * a file of their own, and one of them is held to a target. */
#pragma once

#include "bench/baseline_file.h"
#include "bench/engine.h"
#include "bench/scratch.h"
#include "bench/sqlcipher.h"
#include "bench/timing.h"

enum {
    CONTENDERS_MAX = 4
};

enum contender_kind {
    CONTENDER_NONE,
    CONTENDER_NATIVE,
    CONTENDER_SQLCIPHER,
    CONTENDER_SQLSHIELD
};

struct amount {
    uint64_t full, quick;
};

struct contender {
    enum contender_kind kind;
    const char *variant; /* sets it apart from another of its kind */
    const char *pragmas;
    struct amount data_bytes; /* to load ahead of the rounds */
};

/* One contender's turn. */
struct trial {
    const struct contender *contender;
    const struct sqlcipher *sqlcipher;
    char path[PATH_MAX];
    uint64_t work, warm_size, data_bytes;
    /* What a run leaves. */
    double seconds;
    uint64_t trusted_bytes;  /* if it tells */
    char answer[ANSWER_MAX]; /* must equal native's */
};

/* The subject's time, its file's size or its trusted memory is at most `ratio` times the rival's, plus
 * `slack_bytes`. */
struct target {
    const char *text;
    size_t subject, rival;
    double ratio;
    uint64_t slack_bytes;
};

struct contest {
    const char *part; /* several may share one */
    const char *summary;
    const char *unit; /* of `work`, if a rate of them is what counts */
    struct amount work, warm_size, disk_bytes;
    bool compares_sizes; /* which one round settles */
    /* With `load`, a contender keeps its file through the rounds. Without, each run starts with none. */
    ss_status (*load)(struct trial *trial, struct ss_error *error);
    ss_status (*run)(struct trial *trial, struct ss_error *error);
    struct contender contenders[CONTENDERS_MAX]; /* the first is native */
    struct target target, memory_target;         /* the second is optional */
};

/* Ends with one that has no part. */
extern const struct contest contests[];

struct store_plan {
    bool quick;
    unsigned repeats;
    const char *only; /* a part, or NULL for all */
    struct sqlcipher sqlcipher;
    struct scratch scratch;
};

struct standing {
    bool ran;
    double seconds[REPEATS_MAX];
    uint64_t file_bytes, trusted_bytes;
    char answer[ANSWER_MAX];
};

struct outcome {
    const struct contest *contest;
    uint64_t work, warm_size;
    unsigned rounds;
    struct standing standings[CONTENDERS_MAX];
};

const char *contender_name(const struct contender *contender);
uint64_t amount_for(const struct store_plan *plan, struct amount amount);

unsigned contest_turns(const struct store_plan *plan, const struct contest *contest);
ss_status contest_hold(const struct store_plan *plan, const struct contest *contest, struct outcome *outcome,
                       struct ss_error *error);
