/* host_anchors.c: the simulated host's compare-and-swap registers. */
#include <stdlib.h>
#include <string.h>

#include "common/cursor.h"
#include "simulation/host.h"
#include "sqlshield_u.h"

/* 0 where there is no anchor. */
static uint64_t commit_in(const uint8_t value[ANCHOR_BYTES])
{
    struct reader reader = reader_of(value, ANCHOR_BYTES);

    return read_u64(&reader);
}

/* The one with this id, or else one that is not in use. */
static struct fake_anchor *anchor_for(const uint8_t id[DATABASE_ID_BYTES])
{
    struct fake_anchor *unused = NULL;

    for (struct fake_anchor *anchor = host.anchors; anchor < host.anchors + ANCHORS_MAX; anchor++)
        if (!commit_in(anchor->cached))
            unused = unused ? unused : anchor;
        else if (memcmp(anchor->id, id, DATABASE_ID_BYTES) == 0)
            return anchor;
    if (!unused)
        abort();
    return unused;
}

static bool make_durable(const uint8_t id[DATABASE_ID_BYTES])
{
    pthread_mutex_lock(&host_lock);
    struct fake_anchor *anchor = anchor_for(id);
    bool is_durable = memcmp(anchor->cached, anchor->durable, ANCHOR_BYTES) == 0;
    pthread_mutex_unlock(&host_lock);

    if (!is_durable && !host_allows(CALL_SYNC_ANCHOR))
        return false;
    pthread_mutex_lock(&host_lock);
    memcpy(anchor->durable, anchor->cached, ANCHOR_BYTES);
    pthread_mutex_unlock(&host_lock);
    return true;
}

void ocall_anchor_read(const uint8_t *id, uint32_t how, uint8_t *value, int64_t *result)
{
    *result = HOST_FAILED;
    if (!host_allows(CALL_READ_ANCHOR) || (how == ANCHOR_DURABLY && !make_durable(id)))
        return;
    pthread_mutex_lock(&host_lock);
    memcpy(value, anchor_for(id)->cached, ANCHOR_BYTES);
    pthread_mutex_unlock(&host_lock);
    *result = commit_in(value) ? 0 : HOST_MISSING;
    host_answer(CALL_READ_ANCHOR, result, value);
}

static int64_t swap(const uint8_t *id, const uint8_t *expected, const uint8_t *next)
{
    struct fake_anchor *anchor = anchor_for(id);

    if (commit_in(next) <= commit_in(expected))
        host.misuse = "an anchor was asked to move backwards";
    if (memcmp(anchor->cached, expected, ANCHOR_BYTES) != 0 &&
        memcmp(anchor->cached, next, ANCHOR_BYTES) != 0)
        return commit_in(anchor->cached) ? HOST_CONFLICT : HOST_MISSING;
    memcpy(anchor->id, id, DATABASE_ID_BYTES);
    memcpy(anchor->cached, next, ANCHOR_BYTES);
    return 0;
}

void ocall_anchor_move(const uint8_t *id, const uint8_t *expected, const uint8_t *next, int64_t *result)
{
    *result = HOST_FAILED;
    if (!host_allows(CALL_MOVE_ANCHOR))
        return;
    pthread_mutex_lock(&host_lock);
    *result = swap(id, expected, next);
    pthread_mutex_unlock(&host_lock);
    if (*result == 0 && !(make_durable(id) && host_allows(CALL_ANSWER_ANCHOR)))
        *result = HOST_FAILED;
}
