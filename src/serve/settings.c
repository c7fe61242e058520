#include "serve/settings.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "text/words.h"

enum {
    SECOND = 1000,
    MINUTE = 60 * SECOND,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    DAYS_MAX = 24, /* the enclave takes 31 bits of milliseconds */
    WORKERS_MIN = 2,
    DEFAULT_WORKERS_MIN = 4,
    SPARE_WORKERS = 2, /* so that long statements on every core leave some for short ones */
};

struct serve_settings serve_defaults(void)
{
    cpu_set_t cores;
    int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : WORKERS_MAX;

    return (struct serve_settings){
        .database = { .purpose = PURPOSE_SERVE, .creates = true },
        .limits = { .connections = 256,
                    .workers =
                        (uint64_t)MIN(MAX(core_count + SPARE_WORKERS, DEFAULT_WORKERS_MIN), WORKERS_MAX),
                    .message_bytes = 64 * MIB,
                    .session_memory_bytes = 256 * MIB,
                    .handshake_time = 10 * SECOND,
                    .statement_time = 5 * MINUTE,
                    .idle_transaction_time = 5 * MINUTE,
                    .kv_pool_bytes = 1024 * MIB },
    };
}

ss_status parse_count_of(const char *text, const char *what, size_t least, size_t most, uint64_t *number,
                         struct ss_error *error)
{
    size_t count = 0;

    if (!parse_count(text, &count) || count < least || count > most)
        return ss_fail(error, SS_INVALID, "'%.40s' is not a valid number of %s: give %zu to %zu", text, what,
                       least, most);
    *number = count;
    return SS_OK;
}

ss_status parse_duration(const char *text, uint64_t *milliseconds, struct ss_error *error)
{
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = { { "ms", 1 }, { "s", SECOND }, { "min", MINUTE }, { "h", HOUR }, { "d", DAY } };
    char *unit = NULL;
    double number = strtod(text, &unit), duration = 0;

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit + strspn(unit, " "), units[i].name) == 0)
            duration = number * units[i].milliseconds;
    if (!(duration >= 1 && duration <= (double)DAYS_MAX * DAY))
        return ss_fail(error, SS_INVALID,
                       "'%.40s' is not a valid time: give 1ms to %dd, with a unit (ms, s, min, h, d)", text,
                       DAYS_MAX);
    *milliseconds = (uint64_t)duration;
    return SS_OK;
}

static ss_status take_listen(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    if (settings->url_count == LISTEN_URLS_MAX)
        return ss_fail(error, SS_INVALID, "a server listens on %d URLs at most", LISTEN_URLS_MAX);
    return url_parse(value, &settings->urls[settings->url_count++], error);
}

static ss_status take_metrics(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    const char *colon = strrchr(value, ':');
    char url[URL_BYTES];
    size_t port = 0;

    if (!colon || !parse_count(colon + 1, &port) ||
        (size_t)snprintf(url, sizeof url, "tcp://%s", value) >= sizeof url ||
        url_parse(url, &settings->metrics, error))
        return ss_fail(error, SS_INVALID, "'%.80s' is not HOST:PORT, such as 127.0.0.1:9433", value);
    return SS_OK;
}

/* Those without a name are owner, owner2 and so on. A key may hold "=", so it is tried whole first. */
static ss_status read_owner(const char *value, size_t number, struct user_info *owner, struct ss_error *error)
{
    const char *equals = strchr(value, '=');
    char name[USER_NAME_BYTES_MAX + 2];

    snprintf(owner->name, sizeof owner->name, number > 1 ? "owner%zu" : "owner", number);

    ss_status status = public_key_parse(value, owner->public_key, error);

    if (!status || !equals)
        return status;
    snprintf(name, sizeof name, "%.*s", (int)(equals - value), value);
    if (check_user_name(name, error))
        return error->status;
    memcpy(owner->name, name, strlen(name) + 1);
    return public_key_parse(equals + 1, owner->public_key, error);
}

static ss_status take_owner(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    if (settings->owner_count == FIRST_OWNERS_MAX)
        return ss_fail(error, SS_INVALID, "name %d owners at most; they can add others", FIRST_OWNERS_MAX);

    struct user_info *owner = &settings->owners[settings->owner_count++];

    if (read_owner(value, settings->owner_count, owner, error))
        return error->status;
    for (const struct user_info *earlier = settings->owners; earlier < owner; earlier++)
        if (strcasecmp(earlier->name, owner->name) == 0 ||
            memcmp(earlier->public_key, owner->public_key, PUBLIC_KEY_BYTES) == 0)
            return ss_fail(error, SS_INVALID, "two owners have the name or the key of %s", earlier->name);
    return SS_OK;
}

static ss_status take_keeper(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return keeper_urls_add(&settings->keeper.urls, value, error);
}

static ss_status take_keeper_key(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return keeper_flags_take_key(&settings->keeper, value, error);
}

static ss_status take_keeper_name(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return keeper_flags_take_name(&settings->keeper, value, error);
}

static ss_status take_ecall(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    settings->enters_for_each = true;
    if (*value && !parse_switch(value, &settings->enters_for_each))
        return ss_fail(error, SS_INVALID, "'%.40s' is neither on nor off", value);
    return SS_OK;
}

static ss_status take_workers(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_count_of(value, "workers", WORKERS_MIN, WORKERS_MAX, &settings->limits.workers, error);
}

static ss_status take_connections(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_count_of(value, "connections", 1, CONNECTIONS_MAX, &settings->limits.connections, error);
}

static ss_status take_message(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_size(value, "message size", 4 * KIB, WIRE_PAYLOAD_MAX, &settings->limits.message_bytes,
                      error);
}

static ss_status take_memory(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_size(value, "session memory", HEAP_SIZE_MIN, HEAP_SIZE_MAX,
                      &settings->limits.session_memory_bytes, error);
}

static ss_status take_handshake(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_duration(value, &settings->limits.handshake_time, error);
}

static ss_status take_statement(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_duration(value, &settings->limits.statement_time, error);
}

static ss_status take_idle(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_duration(value, &settings->limits.idle_transaction_time, error);
}

static ss_status take_kv_size(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_size(value, "key-value pool size", MIB, KV_POOL_BYTES_MAX, &settings->limits.kv_pool_bytes,
                      error);
}

static ss_status take_vme_mode(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_vme_mode(value, &settings->database.vme_mode, error);
}

static ss_status take_warm_size(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_warm_size(value, &settings->database.warm_size, error);
}

static ss_status take_heap_size(struct serve_settings *settings, const char *value, struct ss_error *error)
{
    return parse_size(value, "heap size", HEAP_SIZE_MIN, HEAP_SIZE_MAX, &settings->database.heap_size, error);
}

const struct serve_setting serve_setting_table[SERVE_SETTING_COUNT] = {
    { { "--listen", "URL", "tcp://HOST:PORT, rdma://HOST:PORT or shm://NAME; may be repeated" },
      take_listen,
      .may_repeat = true },
    { { "--owner", "[NAME=]PUBLIC_KEY", "Make DATABASE for this absent owner; may be repeated" },
      take_owner,
      .may_repeat = true },
    { KEEPER_URL_FLAG, take_keeper, .may_repeat = true },
    { KEEPER_KEY_FLAG, .take = take_keeper_key },
    { KEEPER_NAME_FLAG, .take = take_keeper_name },
    { { "--metrics", "HOST:PORT", "Offer counters to Prometheus" }, .take = take_metrics },
    { { "--workers", "N", "Threads that run SQL (the cores + 2, from 4 to 8)" }, .take = take_workers },
    { { "--ecall", "", "Enter the enclave for each request, for comparison" }, .take = take_ecall },
    { { "--max-connections", "N", "Sessions at once (256)" }, .take = take_connections },
    { { "--max-message", "SIZE", "A statement with its values (64MiB)" }, .take = take_message },
    { { "--session-memory", "SIZE", "Of the enclave's heap, for each session (256MiB)" },
      .take = take_memory },
    { { "--handshake-time", "TIME", "To connect and log in (10s)" }, .take = take_handshake },
    { { "--statement-time", "TIME", "For one statement (5min)" }, .take = take_statement },
    { { "--idle-transaction-time", "TIME", "Of silence in a transaction (5min)" }, .take = take_idle },
    { { "--vme-mode", "MODE", "CFI, C-I or --I encrypt; CFi, C-i or --i only authenticate" },
      .take = take_vme_mode },
    { { "--warm-size", "SIZE", "Plain pages to keep in the enclave, such as 80MiB" },
      .take = take_warm_size },
    { { "--heap-size", "SIZE", "Cap on the enclave's heap, beside the warm store" }, .take = take_heap_size },
    { { "--kv-size", "SIZE", "Cap on the pool of the key-value store (1GiB)" }, .take = take_kv_size },
};
