/* ledger.c (keeper): the checks that both stores share, and the choice between them. */
#include <inttypes.h>
#include <string.h>

#include "keeper/ledger_store.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:/"

bool is_ledger_name(const char *name)
{
    size_t size = strspn(name, NAME_CHARACTERS);

    return size > 0 && size <= LEDGER_NAME_MAX && name[size] == '\0' && name[0] != '.';
}

ss_status ledger_lacks_memory(struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "the keeper is out of memory; free some on its machine and try again");
}

/* The name is not repeated: it may hold bytes that a terminal would act on. */
static ss_status refuse_name(struct ss_error *error)
{
    return ss_fail(
        error, SS_INVALID,
        "a record's name is 1 to %d letters, digits and characters of \"._-:/\", with no dot first",
        LEDGER_NAME_MAX);
}

ss_status ledger_open(const struct ledger_settings *settings, struct ledger **ledger, struct ss_error *error)
{
    ss_status status;

    *ledger = NULL;
    if (settings->etcd_url_count)
        status = ledger_open_etcd(settings, ledger, error);
    else if (settings->etcd_prefix || settings->etcd_ca || settings->etcd_certificate || settings->etcd_key)
        status = ss_fail(error, SS_INVALID, "the options for etcd need a member's URL; add --etcd URL");
    else if (!settings->folder || !*settings->folder)
        status = ss_fail(error, SS_INVALID, "the keeper has no place for its state; name a folder or --etcd");
    else
        status = ledger_open_folder(settings->folder, ledger, error);
    if (status != SS_OK) {
        ledger_close(*ledger);
        *ledger = NULL;
    }
    return status;
}

void ledger_close(struct ledger *ledger)
{
    if (ledger)
        ledger->store->close(ledger);
}

ss_status ledger_read(struct ledger *ledger, const char *name, struct ledger_record *record,
                      struct ss_error *error)
{
    *record = (struct ledger_record){ 0 };

    ss_status status =
        is_ledger_name(name) ? ledger->store->read(ledger, name, record, error) : refuse_name(error);
    if (status != SS_OK)
        explicit_bzero(record, sizeof *record);
    return status;
}

ss_status ledger_swap(struct ledger *ledger, const char *name, uint64_t expected, const void *bytes,
                      size_t size, uint64_t *revision, struct ss_error *error)
{
    struct ledger_record next = { .revision = expected, .size = size };

    if (!is_ledger_name(name))
        return refuse_name(error);
    if (size > LEDGER_RECORD_MAX)
        return ss_fail(error, SS_INVALID, "the record %s has %zu bytes, and the limit is %d", name, size,
                       LEDGER_RECORD_MAX);
    if (size)
        memcpy(next.bytes, bytes, size);

    /* etcd's revisions are signed, and no folder gets that far. */
    ss_status status = expected > INT64_MAX ? SS_BUSY : ledger->store->swap(ledger, name, &next, error);
    if (status == SS_OK)
        *revision = next.revision;
    else if (status == SS_BUSY)
        ss_fail(error, SS_BUSY, "the record %s is not at revision %" PRIu64 "; read it again", name,
                expected);
    explicit_bzero(&next, sizeof next);
    return status;
}

ss_status ledger_list(struct ledger *ledger, const char *prefix, ledger_visitor *visit, void *context,
                      struct ss_error *error)
{
    if (*prefix && !is_ledger_name(prefix))
        return refuse_name(error);
    return ledger->store->list(ledger, prefix, visit, context, error);
}
