#include "serve/handover.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "console/report.h"
#include "host/about.h"
#include "host/anchor_file.h"
#include "host/disk.h"
#include "host/key_files.h"
#include "serve/new_owner.h"

static bool can_seal(void)
{
    return backend_identity() != NULL;
}

/* Nobody has to be there for a sealed slot. If there is none, the first refusal says more. */
static ss_status open_with_any_key(const char *database, struct client_options options,
                                   struct client **client, struct ss_error *error)
{
    struct ss_error second;
    ss_status status = client_open(database, &options, client, error);

    if (status != SS_REFUSED || options.key.kind != SLOT_NONE || !can_seal() || is_missing_or_empty(database))
        return status;
    options.key.kind = SLOT_SEALED;
    options.creates = false;
    status = client_open(database, &options, client, &second);
    if (status && status != SS_REFUSED)
        *error = second;
    return status;
}

/* The key is never stored, and the enclave replaces it before any data comes. */
static ss_status create_under_throwaway_key(const char *database, struct client_options options,
                                            struct client **client, struct ss_error *error)
{
    struct secret key = { 0 };
    ss_status status = key_generate(SLOT_KEY_FILE, &key, error);

    options.key = (struct key_source){ .secret = &key };
    if (!status)
        status = client_open(database, &options, client, error);
    secret_wipe(&key);
    return status;
}

/* Nothing would open it again. */
static void remove_unsealed(const char *database, const uint8_t id[DATABASE_ID_BYTES], const char *path)
{
    struct ss_error ignored;

    unlink(path);
    remove_log_of_replaced(path);
    anchor_file_remove(id);
    expect_no_database(database, &ignored);
}

/* The flags make a new database's keeper. Of one that exists they can only tell the address. */
static ss_status find_keeper(const char *database, struct keeper_flags flags, struct anchor_choice *anchor,
                             struct ss_error *error)
{
    struct keeping own;

    if (!keeper_flags_are_given(&flags))
        return SS_OK;
    if (is_missing_or_empty(database))
        return keeper_flags_choose(&flags, anchor, error) ? error->status
                                                          : keeper_flags_remember(&flags, error);
    if (!keeping_of_file(database, &own))
        return ss_fail(error, SS_INVALID,
                       "%.700s has no keeper: an owner gives it one with `sqlshield keeper attach`",
                       database);
    if (!flags.has_key)
        memcpy(flags.keeping.fingerprint, own.fingerprint, sizeof own.fingerprint);
    if (!*flags.keeping.name)
        memcpy(flags.keeping.name, own.name, sizeof own.name);
    if (!is_same_keeping(&flags.keeping, &own))
        return ss_fail(error, SS_REFUSED,
                       "%.600s is '%s' at the keeper %s, and no flag changes that: an owner can, with "
                       "`sqlshield keeper attach`",
                       database, own.name, fingerprint_format(own.fingerprint).text);
    return keeper_flags_remember(&flags, error);
}

static ss_status find_own_user(struct user_info *owner, struct ss_error *error)
{
    const struct passwd *account = getpwuid(geteuid());
    bool is_new = false;

    snprintf(owner->name, sizeof owner->name, "%s",
             account && !check_user_name(account->pw_name, error) ? account->pw_name : "owner");
    return identity_public_key(NULL, owner->public_key, &is_new, error);
}

static ss_status note_keys(struct client *client, struct handover *handover)
{
    struct key_slots keys;

    if (report_outcome(client, client_list_keys(client, &keys)) ||
        report_outcome(client, client_describe_keeper(client, &handover->keeper)))
        return client_error(client)->status;
    for (const struct key_slot *slot = keys.slots; slot < keys.slots + keys.count; slot++) {
        char path[PATH_MAX];

        handover->was_unsealed |= slot->opened_session && is_unattended(slot->kind);
        if (home_holds_key(slot, path))
            format_path(handover->home_key, "%s", path);
    }
    return SS_OK;
}

static ss_status request_serving(struct client *client, const struct serve_settings *settings,
                                 struct user_info *own, struct handover *handover)
{
    struct serve_request request = { settings->limits, .owners = own, .owner_count = 1 };
    struct ss_error error;

    if (note_keys(client, handover))
        return client_error(client)->status;
    if (settings->owner_count)
        request = (struct serve_request){ settings->limits, true, settings->owners, settings->owner_count };
    else if (handover->was_unsealed) /* which gives no right to name an owner */
        request.owner_count = 0;
    else if (find_own_user(own, &error))
        return report_error(&error);
    if (report_outcome(client, client_serve(client, &request, &handover->served)))
        return client_error(client)->status;
    if (settings->owner_count && handover->served.awaits_claim &&
        (can_seal() || *handover->keeper.keeping.name))
        handover->home_key[0] = '\0'; /* its only slot is sealed now, or the keeper's */
    else if (settings->database.key.kind != SLOT_SEALED)
        handover->given_secret = settings->database.key.kind;
    return SS_OK;
}

/* The key of a database that exists may serve twice, and is asked for once. */
static ss_status hold_key(const char *database, struct key_source *key, struct secret *secret,
                          struct ss_error *error)
{
    if (key->kind == SLOT_NONE || is_missing_or_empty(database))
        return SS_OK;

    ss_status status = key_source_read(key, database, false, secret, error);

    key->secret = secret;
    return status;
}

static ss_status open_and_serve(const char *database, const struct serve_settings *settings,
                                struct secret *secret, struct handover *handover)
{
    bool is_new = is_missing_or_empty(database), is_for_absent_owners = settings->owner_count && is_new;
    bool names_keeper = keeper_flags_are_given(&settings->keeper);
    bool is_throwaway = is_for_absent_owners && (can_seal() || names_keeper);
    struct client_options options = settings->database;
    struct client *client = NULL;
    struct ss_error error;

    if (check_file_name(database, &error) || check_not_served(database, "serve", &error) ||
        find_keeper(database, settings->keeper, &options.anchor, &error) ||
        hold_key(database, &options.key, secret, &error) ||
        (is_throwaway ? create_under_throwaway_key : open_with_any_key)(database, options, &client, &error))
        return report_error(&error);
    if (is_for_absent_owners) {
        client_take_notice(client); /* its advice is for an owner who is here */
        report(names_keeper
                   ? "Created %s. Its key is made in the enclave, and only the keeper's slot opens it."
               : is_throwaway ? "Created %s. Its key is made in the enclave, and sealed."
                              : "Created %s. Warning: this back end cannot seal, so its key is on this host.",
               database);
    }
    report_notice(client);

    struct user_info own = { 0 }; /* has a name only if it is offered as an owner */
    struct owner_watch watch = watch_for_owner(database);
    ss_status status = server_record_take(&handover->record, client_path(client), &error)
                           ? report_error(&error)
                           : request_serving(client, settings, &own, handover);

    if (!status && *own.name && is_new)
        report_owner(own.name);
    else if (!status && *own.name)
        report_new_owner(&watch, &options.key, &own);
    if (status && is_throwaway && !names_keeper)
        remove_unsealed(database, client_database(client)->id, client_path(client));
    return close_database(client, status);
}

ss_status hand_over(const char *database, const struct serve_settings *settings, struct handover *handover)
{
    struct secret secret = { 0 };
    ss_status status = open_and_serve(database, settings, &secret, handover);

    secret_wipe(&secret);
    return status;
}
