#include "access/roster.h"

#include <string.h>

#include <openssl/crypto.h>
#include <sqlite3.h>

#include "common/heap.h"

enum {
    AWAITS_CLAIM = 1,
    IS_LOCKED = 2
};

struct editor {
    struct annex_editor base;
    roster_edit *edit;
    const void *context;
};

static ss_status no_memory(struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM, "out of trusted memory for the list of users");
}

static void write_roster(struct writer *writer, const struct roster *roster)
{
    const struct quorum *quorum = &roster->quorum;

    write_u8(writer, (quorum->threshold ? IS_LOCKED : 0) | (roster->awaits_claim ? AWAITS_CLAIM : 0));
    write_bytes(writer, roster->database_id, DATABASE_ID_BYTES);
    write_bytes(writer, roster->server_seed, SERVER_SEED_BYTES);
    if (quorum->threshold) {
        write_u8(writer, quorum->threshold);
        write_builds(writer, &quorum->builds);
        write_bytes(writer, &quorum->polynomial, quorum->threshold * sizeof *quorum->polynomial.coefficients);
    }
    for (size_t i = 0; i < roster->count; i++)
        write_user(writer, &roster->users[i]);
}

static bool append(struct roster *roster, const struct user *user)
{
    struct user *users = heap_resize(roster->users, (roster->count + 1) * sizeof *user);

    if (users) {
        roster->users = users;
        users[roster->count++] = *user;
    }
    return users != NULL;
}

static void read_quorum(struct reader *annex, struct quorum *quorum)
{
    quorum->threshold = read_u8(annex);
    read_builds(annex, &quorum->builds);
    annex->failed |= quorum->threshold < THRESHOLD_MIN || quorum->threshold > THRESHOLD_MAX;
    if (!annex->failed)
        read_into(annex, &quorum->polynomial, quorum->threshold * sizeof *quorum->polynomial.coefficients);
}

static ss_status parse(struct reader annex, struct roster *roster, struct ss_error *error)
{
    if (!annex.left)
        return SS_OK;

    uint8_t state = read_u8(&annex);
    annex.failed |= state > (IS_LOCKED | AWAITS_CLAIM);
    roster->awaits_claim = state & AWAITS_CLAIM;
    read_into(&annex, roster->database_id, DATABASE_ID_BYTES);
    read_into(&annex, roster->server_seed, SERVER_SEED_BYTES);
    if (state & IS_LOCKED)
        read_quorum(&annex, &roster->quorum);
    while (annex.left && !annex.failed && roster->count < USERS_MAX) {
        struct user user = read_user(&annex);

        if (!append(roster, &user))
            return no_memory(error);
    }
    return reader_finished(&annex) ? SS_OK : ss_fail(error, SS_INVALID, "the list of users is malformed");
}

ss_status roster_read(struct database *database, struct roster *roster, struct ss_error *error)
{
    struct writer annex = { 0 };
    ss_status status = vme_read_annex(database->file, &annex, error);

    *roster = (struct roster){ 0 };
    if (!status)
        status = parse(reader_of(annex.bytes, annex.size), roster, error);
    if (annex.bytes)
        OPENSSL_cleanse(annex.bytes, annex.size);
    writer_free(&annex);
    return status;
}

void roster_wipe(struct roster *roster)
{
    heap_free(roster->users);
    OPENSSL_cleanse(roster, sizeof *roster);
}

static size_t count_owners(const struct roster *roster, bool only_with_a_key)
{
    size_t count = 0;

    for (size_t i = 0; i < roster->count; i++)
        count += roster->users[i].role == ROLE_OWNER &&
                 (!only_with_a_key || roster->users[i].kind == CREDENTIAL_KEY);
    return count;
}

ss_status roster_check(const struct roster *roster, struct ss_error *error)
{
    unsigned threshold = roster->quorum.threshold;

    if (!threshold ||
        (count_owners(roster, true) >= threshold && count_owners(roster, false) <= THRESHOLD_MAX))
        return SS_OK;
    return ss_fail(error, SS_INVALID,
                   "the lock needs at least %u owners who have a key pair, and takes %d at most", threshold,
                   THRESHOLD_MAX);
}

static ss_status edit_annex(struct annex_editor *base, struct reader current, struct writer *next,
                            struct ss_error *error)
{
    const struct editor *editor = (const struct editor *)base;
    struct roster roster = { 0 };
    ss_status status = parse(current, &roster, error);
    bool had_owner = count_owners(&roster, false);

    if (!status && !(status = editor->edit(&roster, editor->context, error)) &&
        !(status = roster_check(&roster, error)))
        write_roster(next, &roster);
    if (!status && had_owner && !count_owners(&roster, false))
        status = ss_fail(error, SS_INVALID, "that would leave no owner: add another first");
    roster_wipe(&roster);
    return !status && next->failed ? no_memory(error) : status;
}

ss_status roster_change(struct database *database, struct key_change change, roster_edit *edit,
                        const void *context, struct ss_error *error)
{
    struct editor editor = { { edit_annex }, edit, context };

    change.annex = &editor.base;
    return database_change_keys(database, &change, error);
}

struct user *roster_find(const struct roster *roster, const char *name)
{
    for (size_t i = 0; i < roster->count; i++)
        if (sqlite3_stricmp(roster->users[i].name, name) == 0)
            return &roster->users[i];
    return NULL;
}

struct user *roster_find_key(const struct roster *roster, const uint8_t key[PUBLIC_KEY_BYTES])
{
    for (size_t i = 0; i < roster->count; i++)
        if (roster->users[i].kind == CREDENTIAL_KEY &&
            memcmp(roster->users[i].verifier, key, PUBLIC_KEY_BYTES) == 0)
            return &roster->users[i];
    return NULL;
}

ss_status roster_add(struct roster *roster, const struct user *user, struct ss_error *error)
{
    const struct user *twin = user->kind == CREDENTIAL_KEY ? roster_find_key(roster, user->verifier) : NULL;

    if (roster_find(roster, user->name))
        return ss_fail(error, SS_INVALID,
                       "there is a user %s already: choose another name, or change that user with --replace",
                       user->name);
    if (twin)
        return ss_fail(error, SS_INVALID, "that is the key of user %s: each user needs a key of their own",
                       twin->name);
    if (roster->count == USERS_MAX)
        return ss_fail(error, SS_INVALID, "a database can have %d users: remove one", USERS_MAX);
    return append(roster, user) ? SS_OK : no_memory(error);
}

ss_status roster_remove(struct roster *roster, const char *name, struct ss_error *error)
{
    struct user *user = roster_find(roster, name);

    if (!user)
        return ss_fail(error, SS_INVALID, "there is no such user: `sqlshield user list` shows them");
    memmove(user, user + 1, (size_t)(roster->users + --roster->count - user) * sizeof *user);
    return SS_OK;
}
