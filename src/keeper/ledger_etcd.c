/* ledger_etcd.c (keeper): a ledger as a key in etcd for each record, whose revision is the key's
 * mod_revision.
 *
 * A swap is a transaction that compares that revision, so however often it is sent it takes effect once at
 * most. When the comparison fails it returns the entry that is there, and a random stamp in each entry tells
 * a swap whether that is its own, from a sending whose reply was lost. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include <openssl/evp.h>

#include "keeper/ledger_cluster.h"
#include "keeper/ledger_entry.h"
#include "keeper/ledger_store.h"

#define DEFAULT_PREFIX "/sqlshield/"
#define BASE64_BYTES(size) (((size) + 2) / 3 * 4 + 1)
#define FOUND_INSTEAD "$.responses[0].response_range.kvs[0]"

enum {
    KEY_BYTES = 2 * LEDGER_NAME_MAX + 3, /* the prefix, a name, a byte that bounds a range, and a NUL */
    REQUEST_BYTES = 3 * BASE64_BYTES(KEY_BYTES) + BASE64_BYTES(LEDGER_ENTRY_MAX) + 256,
    JSON_PATH_BYTES = 64,
    NAMES_A_PAGE = 64,
};

struct etcd {
    struct ledger ledger;
    struct cluster *cluster;
    char prefix[LEDGER_NAME_MAX + 2];
};

struct key {
    char text[KEY_BYTES];
    char base64[BASE64_BYTES(KEY_BYTES)];
};

static struct key key_of(const struct etcd *etcd, const char *name, const char *ending)
{
    struct key key;

    snprintf(key.text, sizeof key.text, "%s%s%s", etcd->prefix, name, ending);
    EVP_EncodeBlock((uint8_t *)key.base64, (const uint8_t *)key.text, (int)strlen(key.text));
    return key;
}

/* 0 if it is absent, malformed or too long. Padding takes up to two bytes of the capacity. */
static size_t decode_base64(const char *text, void *bytes, size_t capacity)
{
    size_t length = text ? strlen(text) : 0;

    if (length == 0 || length % 4 != 0 || length / 4 * 3 > capacity)
        return 0;
    int size = EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)length);
    return size < 3 ? 0 : (size_t)size - (text[length - 1] == '=') - (text[length - 2] == '=');
}

static const char *field_under(struct cluster_reply *reply, const char *parent, const char *name)
{
    char path[2 * JSON_PATH_BYTES];

    snprintf(path, sizeof path, "%s.%s", parent, name);
    return cluster_reply_field(reply, path);
}

static uint64_t number_of(const char *text)
{
    return text ? strtoull(text, NULL, 10) : 0;
}

/* What could not be looked up must not pass for absence or a conflict. */
static ss_status finish(struct cluster_reply *reply, ss_status status, struct ss_error *error)
{
    return cluster_reply_finish(reply) ? status : ledger_lacks_memory(error);
}

/* Fills an empty record from the key and value at `pair`, if there are any. */
static ss_status decode_pair(const struct etcd *etcd, struct cluster_reply *reply, const char *pair,
                             const char *name, uint64_t *stamp, struct ledger_record *record,
                             struct ss_error *error)
{
    uint8_t entry[LEDGER_ENTRY_MAX + 2];
    char place[KEY_BYTES + sizeof " in etcd"];

    record->revision = number_of(field_under(reply, pair, "mod_revision"));
    if (!record->revision)
        return SS_OK;
    size_t size = decode_base64(field_under(reply, pair, "value"), entry, sizeof entry);
    enum record_state state = ledger_entry_decode(name, entry, size, stamp, record);

    explicit_bzero(entry, sizeof entry);
    if (state == RECORD_SOUND)
        return SS_OK;
    snprintf(place, sizeof place, "%s%s in etcd", etcd->prefix, name);
    return ledger_entry_refuse(state, place, error);
}

/* A range is linearizable unless it asks not to be. */
static ss_status etcd_read(struct ledger *ledger, const char *name, struct ledger_record *record,
                           struct ss_error *error)
{
    const struct etcd *etcd = (struct etcd *)ledger;
    char request[REQUEST_BYTES];
    uint64_t stamp;

    snprintf(request, sizeof request, "{\"key\":\"%s\"}", key_of(etcd, name, "").base64);

    struct cluster_reply *reply = cluster_call(etcd->cluster, "kv/range", request, error);
    return reply ? finish(reply, decode_pair(etcd, reply, "$.kvs[0]", name, &stamp, record, error), error)
                 : SS_HOST;
}

static bool encode_swap(const struct etcd *etcd, const char *name, uint64_t stamp,
                        const struct ledger_record *next, char request[REQUEST_BYTES])
{
    uint8_t entry[LEDGER_ENTRY_MAX];
    char value[BASE64_BYTES(LEDGER_ENTRY_MAX)];
    struct key key = key_of(etcd, name, "");
    size_t size = ledger_entry_encode(name, stamp, next, entry);

    EVP_EncodeBlock((uint8_t *)value, entry, (int)size);
    snprintf(
        request, REQUEST_BYTES,
        "{\"compare\":[{\"key\":\"%s\",\"target\":\"MOD\",\"result\":\"EQUAL\",\"mod_revision\":\"%" PRIu64
        "\"}],\"success\":[{\"request_put\":{\"key\":\"%s\",\"value\":\"%s\"}}],"
        "\"failure\":[{\"request_range\":{\"key\":\"%s\"}}]}",
        key.base64, next->revision, key.base64, value, key.base64);
    explicit_bzero(entry, sizeof entry);
    explicit_bzero(value, sizeof value);
    return size > 0;
}

static ss_status judge_swap(const struct etcd *etcd, struct cluster_reply *reply, const char *name,
                            uint64_t stamp, uint64_t *revision, struct ss_error *error)
{
    struct ledger_record found = { 0 };
    uint64_t found_stamp = ~stamp;

    if (cluster_reply_field(reply, "$.succeeded")) {
        *revision = number_of(cluster_reply_field(reply, "$.header.revision"));
        return SS_OK;
    }
    ss_status status = decode_pair(etcd, reply, FOUND_INSTEAD, name, &found_stamp, &found, error);

    *revision = found.revision;
    explicit_bzero(&found, sizeof found);
    if (status != SS_OK || found_stamp == stamp)
        return status;
    if (!cluster_reply_is_to_repeat(reply))
        return SS_BUSY;
    /* An earlier sending may have won, and been replaced since. */
    return ss_fail(error, SS_HOST, "a reply from etcd was lost while the record %s changed; read it again",
                   name);
}

static ss_status etcd_swap(struct ledger *ledger, const char *name, struct ledger_record *next,
                           struct ss_error *error)
{
    const struct etcd *etcd = (struct etcd *)ledger;
    char request[REQUEST_BYTES];
    struct cluster_reply *reply = NULL;
    uint64_t stamp;

    if (getrandom(&stamp, sizeof stamp, 0) != sizeof stamp)
        return ss_fail(error, SS_HOST,
                       "the system gives no random bytes; allow the keeper to call getrandom");
    if (encode_swap(etcd, name, stamp, next, request))
        reply = cluster_call(etcd->cluster, "kv/txn", request, error);
    else
        ledger_lacks_memory(error);
    explicit_bzero(request, sizeof request);
    return reply ? finish(reply, judge_swap(etcd, reply, name, stamp, &next->revision, error), error)
                 : SS_HOST;
}

struct page {
    char from[BASE64_BYTES(KEY_BYTES)]; /* the first key of the next page; empty after the last */
    size_t count;
    char keys[NAMES_A_PAGE][KEY_BYTES];
};

/* One key more than a page holds is fetched, to start the next. */
static ss_status fetch_page(const struct etcd *etcd, const struct key *end, struct page *page,
                            struct ss_error *error)
{
    char request[REQUEST_BYTES], path[JSON_PATH_BYTES];

    snprintf(request, sizeof request, "{\"key\":\"%s\",\"range_end\":\"%s\",\"keys_only\":true,\"limit\":%d}",
             page->from, end->base64, NAMES_A_PAGE + 1);

    struct cluster_reply *reply = cluster_call(etcd->cluster, "kv/range", request, error);
    if (!reply)
        return SS_HOST;
    *page = (struct page){ 0 };
    for (size_t i = 0; i <= NAMES_A_PAGE; i++) {
        snprintf(path, sizeof path, "$.kvs[%zu].key", i);

        const char *key = cluster_reply_field(reply, path);
        if (!key)
            break;
        if (i == NAMES_A_PAGE)
            snprintf(page->from, sizeof page->from, "%s", key);
        else if (decode_base64(key, page->keys[page->count], KEY_BYTES - 1))
            page->count++;
    }
    return finish(reply, SS_OK, error);
}

static ss_status etcd_list(struct ledger *ledger, const char *prefix, ledger_visitor *visit, void *context,
                           struct ss_error *error)
{
    const struct etcd *etcd = (struct etcd *)ledger;
    struct key end = key_of(etcd, prefix, "\x7f"); /* past every character of a name */
    struct page page = { 0 };
    ss_status status = SS_OK;

    snprintf(page.from, sizeof page.from, "%s", key_of(etcd, prefix, "").base64);
    while (status == SS_OK && page.from[0]) {
        status = fetch_page(etcd, &end, &page, error);
        for (size_t i = 0; status == SS_OK && i < page.count; i++) {
            const char *name = page.keys[i] + strlen(etcd->prefix);

            if (is_ledger_name(name))
                status = visit(context, name, error);
        }
    }
    return status;
}

static void etcd_close(struct ledger *ledger)
{
    cluster_close(((struct etcd *)ledger)->cluster);
    free(ledger);
}

ss_status ledger_open_etcd(const struct ledger_settings *settings, struct ledger **ledger,
                           struct ss_error *error)
{
    static const struct ledger_store calls = { etcd_read, etcd_swap, etcd_list, etcd_close };
    const char *prefix = settings->etcd_prefix ? settings->etcd_prefix : DEFAULT_PREFIX;

    if (!is_ledger_name(prefix))
        return ss_fail(
            error, SS_INVALID,
            "--etcd-prefix is 1 to %d letters, digits and characters of \"._-:/\", as in " DEFAULT_PREFIX,
            LEDGER_NAME_MAX);
    struct etcd *etcd = calloc(1, sizeof *etcd);
    if (!etcd)
        return ledger_lacks_memory(error);
    etcd->ledger.store = &calls;
    *ledger = &etcd->ledger;
    /* The slash keeps /keeper1 from listing the records of /keeper10. */
    snprintf(etcd->prefix, sizeof etcd->prefix, "%s%s", prefix, prefix[strlen(prefix) - 1] == '/' ? "" : "/");

    /* Only a quorum can answer a read. No record has the empty name. */
    struct ledger_record none = { 0 };
    ss_status status = cluster_open(settings, &etcd->cluster, error);
    return status == SS_OK ? etcd_read(*ledger, "", &none, error) : status;
}
