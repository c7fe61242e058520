/* stats.c (trusted): the sqlshield_stats table. A scan shows one moment; docs/sql.md explains each row. */
#include "platform/backend.h"
#include "platform/epc.h"
#include "platform/heap.h"
#include "platform/untrusted.h"
#include "sql/listing.h"

#define UNKNOWN UINT64_MAX

struct stat_row {
    const char *name;
    uint64_t number;
    const char *text; /* in place of the number */
};

static void list_first(struct database *database, struct writer *rows, size_t count)
{
    struct vme_stats vme = vme_stats(database->vme);
    struct heap_usage heap = heap_usage();
    struct enclave_facts enclave = enclave_facts();
    struct kv_usage kv = kv_usage(database->kv);
    const struct stat_row stats[] = {
        { "backend", .text = enclave.backend },
        { "vme_mode", .text = vme.mode.name },
        { "warm_size_bytes", .number = vme.warm_size },
        { "warm_bytes", .number = vme.warm_bytes },
        { "warm_footprint_bytes", .number = vme.warm_footprint },
        { "warm_hits", .number = vme.counters.warm_hits },
        { "warm_misses", .number = vme.counters.warm_misses },
        { "evictions", .number = vme.counters.evictions },
        { "pinned_pages", .number = vme.pinned_pages },
        { "pages_sealed", .number = vme.counters.pages_sealed },
        { "pages_unsealed", .number = vme.counters.pages_unsealed },
        { "cold_bytes", .number = vme.cold_bytes },
        { "heap_bytes", .number = heap.bytes },
        { "heap_peak_bytes", .number = heap.peak_bytes },
        { "heap_limit_bytes", .number = heap.limit_bytes },
        { "code_bytes", .number = enclave.code_bytes ? enclave.code_bytes : UNKNOWN },
        { "epc_bytes", .number = epc_size() ? epc_size() : UNKNOWN },
        { "ecalls", .number = transitions().ecalls },
        { "ocalls", .number = transitions().ocalls },
        { "bytes_in", .number = transitions().bytes_in },
        { "bytes_out", .number = transitions().bytes_out },
        { "kv_keys", .number = kv.keys },
        { "kv_trusted_bytes", .number = kv.trusted_bytes },
        { "kv_pool_bytes", .number = kv.pool_bytes },
        { "kv_pool_limit_bytes", .number = kv.pool_limit },
    };

    for (const struct stat_row *row = stats; row < stats + COUNT_OF(stats) && count--; row++) {
        list_text(rows, row->name);
        if (row->text)
            list_text(rows, row->text);
        else
            write_value(rows, &(struct value){ .type = row->number == UNKNOWN ? VALUE_NULL : VALUE_INTEGER,
                                               .integer = (int64_t)row->number });
    }
}

static ss_status list_stats(void *database, struct writer *rows, struct ss_error *error)
{
    (void)error;
    list_first(database, rows, SIZE_MAX);
    return SS_OK;
}

/* The counters would tell how many pages a view or a procedure has read. */
static ss_status list_settings(void *database, struct writer *rows, struct ss_error *error)
{
    (void)error;
    list_first(database, rows, 3);
    return SS_OK;
}

const struct listing stats_listing = { "sqlshield_stats", "CREATE TABLE x(name TEXT, value)", 2, list_stats };
const struct listing members_stats_listing = { "sqlshield_stats", "CREATE TABLE x(name TEXT, value)", 2,
                                               list_settings };
