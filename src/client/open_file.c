/* open_file.c (untrusted): from a path to an open database. The enclave judges the file that it is shown.
 * What it cannot know is that the path held another database before, so that is judged here, by the home's
 * places.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "client/backup_file.h"
#include "client/internal.h"
#include "client/shell_word.h"
#include "host/event_log.h"
#include "host/places.h"

#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-"

struct opening {
    const char *target;
    const struct client_options *options;
    enum purpose purpose;
    bool is_known; /* the home has seen a database there */
    bool was_missing;
    uint8_t known_id[DATABASE_ID_BYTES];
};

ss_status check_file_name(const char *target, struct ss_error *error)
{
    if (!names_a_file(target))
        return ss_fail(error, SS_INVALID, "this needs a database file, not a database in memory");

    size_t scheme_size = strspn(target, SCHEME_CHARACTERS);

    if (strncmp(target, "file:", strlen("file:")) == 0)
        return ss_fail(error, SS_INVALID,
                       "%s is a URI: give the file's path instead, with -readonly for mode=ro. A file of "
                       "that very name is ./%s",
                       target, target);
    if (scheme_size && strncmp(target + scheme_size, "://", strlen("://")) == 0)
        return ss_fail(error, SS_INVALID, "%s is a URL, and this needs a file", target);
    return SS_OK;
}

ss_status client_request_file(struct client *client, const char *path, const struct client_options *options,
                              enum purpose purpose, const struct secret *secret)
{
    size_t start = client_begin_open(client, FRAME_OPEN_FILE, options);

    write_text(&client->requests, path);
    write_u8(&client->requests, (uint8_t)purpose);
    client_write_secret(client, secret, sizeof options->anchor);
    if (purpose == PURPOSE_CREATE || purpose == PURPOSE_ADOPT)
        write_anchor_choice(&client->requests, &options->anchor);
    return client_request(client, start, (struct answer){ .database = &client->database });
}

static const uint8_t no_database[DATABASE_ID_BYTES];

bool recall_database(const char *path, uint8_t id[DATABASE_ID_BYTES])
{
    return place_recall(path, id) && memcmp(id, no_database, DATABASE_ID_BYTES) != 0;
}

ss_status expect_no_database(const char *path, struct ss_error *error)
{
    uint8_t id[DATABASE_ID_BYTES];

    return recall_database(path, id) ? place_remember(path, no_database, error) : SS_OK;
}

ss_status retire_database(const char *path, struct ss_error *error)
{
    return place_supersede(path, no_database, error);
}

/* The log is evidence, and its failure must not hide what it was to record. */
static void log_event(struct client *client, const struct opening *opening, enum event_kind kind)
{
    struct ss_error error;

    if (event_log_add(opening->target, opening->known_id, &(struct event){ .kind = kind }, &error))
        client_add_notice(client, "Warning: the violation log lacks this event: %s", error.message);
}

/* Makes a violation of the client's error, which says what is at the path now. */
static ss_status refuse_loss(struct client *client, const struct opening *opening, enum event_kind kind)
{
    struct ss_error found = client->error;

    log_event(client, opening, kind);
    return ss_fail(&client->error, SS_VIOLATION,
                   "integrity violation: the database that was at this path has been %s: %s\n"
                   "If you did that yourself, move the file away or delete it, and go on. If not, put the "
                   "database back, or run: sqlshield restore --replace BACKUP %s",
                   event_kind_name(kind), found.message, shell_word(opening->target).text);
}

static ss_status refuse_return(struct client *client, const struct opening *opening)
{
    log_event(client, opening, EVENT_ROLLED_BACK);
    return ss_fail(
        &client->error, SS_VIOLATION,
        "freshness violation: %s was rolled back: it is the database that an adoption or a restore "
        "superseded at this path. If you put it there, give it another name, or run: sqlshield adopt %s",
        opening->target, shell_word(opening->target).text);
}

static bool looks_like_host_and_port(const char *target)
{
    const char *colon = strrchr(target, ':');

    return colon && colon > target && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] &&
           !strchr(target, '/');
}

static ss_status examine(struct client *client, struct opening *opening, bool *is_wanting)
{
    const char *target = opening->target;
    bool creates =
        opening->options->creates && (opening->purpose == PURPOSE_WRITE || opening->purpose == PURPOSE_SERVE);
    struct stat file = { 0 };

    opening->was_missing = stat(target, &file) != 0;
    *is_wanting = file.st_size == 0;
    if (opening->was_missing && errno != ENOENT)
        return ss_fail(&client->error, SS_HOST, "cannot open %s: %s", target, strerror(errno));
    if (opening->was_missing && looks_like_host_and_port(target))
        client_add_notice(client, "Note: %s is taken for a file's name. For a server, write tcp://%s", target,
                          target);
    if (opening->was_missing)
        return creates ? SS_OK : ss_fail(&client->error, SS_INVALID, "%s does not exist", target);
    if (!S_ISREG(file.st_mode))
        return ss_fail(&client->error, SS_INVALID, "%s is %s, not a database file", target,
                       S_ISDIR(file.st_mode) ? "a folder" : "a device, pipe or socket");
    if (file.st_size > 0 || (creates && !opening->is_known))
        return SS_OK;
    ss_fail(&client->error, SS_INVALID, "%s is empty", target);
    return opening->is_known ? refuse_loss(client, opening, EVENT_TRUNCATED) : SS_INVALID;
}

static ss_status open_existing(struct client *client, const struct opening *opening,
                               const struct secret *secret)
{
    if (!realpath(opening->target, client->path))
        return ss_fail(&client->error, SS_HOST, "cannot open %s: %s", opening->target, strerror(errno));

    ss_status status = client_request_file(client, client->path, opening->options, opening->purpose, secret);

    if (status == SS_INVALID && client->error.sqlite_code == CODE_NOT_A_DATABASE && opening->is_known)
        return refuse_loss(client, opening, EVENT_REPLACED);
    if (status && !opening->is_known &&
        (opening->purpose == PURPOSE_RESTORE || looks_like_a_backup(client->path)))
        advise_another_backup(&client->error);
    client->must_close = !status && opening->purpose != PURPOSE_ADOPT;
    if (status || !client->database.is_backup || !opening->is_known)
        return status;
    /* Else an old backup in the database's place would pass verification. */
    ss_fail(&client->error, SS_INVALID, "%s is a backup", opening->target);
    return refuse_loss(client, opening, EVENT_REPLACED);
}

/* Another sound database at the path cannot be told from the owner's `mv`, so it is reported and used. */
static void note_place(struct client *client, const struct opening *opening)
{
    struct ss_error error;

    if (opening->is_known && opening->purpose != PURPOSE_ADOPT &&
        memcmp(opening->known_id, client->database.id, DATABASE_ID_BYTES) != 0) {
        client_add_notice(client, "Note: %s %s. That is in the violation log, in case it was not your doing.",
                          opening->target,
                          opening->was_missing ? "takes the place of a database that was moved or deleted"
                                               : "is another database than the one that was there last time");
        log_event(client, opening, EVENT_REPLACED);
    }
    if ((opening->purpose == PURPOSE_ADOPT ? place_supersede : place_remember)(opening->target,
                                                                               client->database.id, &error))
        client_add_notice(client, "Warning: another database at this path would go unnoticed: %s",
                          error.message);
}

static ss_status find_and_open(struct client *client, struct opening *opening)
{
    struct secret secret = { 0 };
    bool is_wanting = false;
    ss_status status = examine(client, opening, &is_wanting);

    if (!status && is_wanting)
        status = client_create_file(client, opening->target, opening->options, &secret);
    else if (!status)
        status = client_read_key(client, opening->target, false, &secret);
    if (!status)
        status = open_existing(client, opening, &secret);
    secret_wipe(&secret);
    return status;
}

ss_status client_open_file(struct client *client, const char *target, const struct client_options *options)
{
    struct opening opening = { .target = target,
                               .options = options,
                               .purpose = options->purpose ? options->purpose : PURPOSE_WRITE };

    if (check_file_name(target, &client->error))
        return client->error.status;
    /* Before the file is looked at: else one that another process is creating could seem to be emptied. */
    opening.is_known = opening.purpose != PURPOSE_RESTORE && recall_database(target, opening.known_id);
    if (find_and_open(client, &opening))
        return client->error.status;
    if (opening.is_known && place_has_superseded(target, client->database.id))
        return refuse_return(client, &opening);
    if (!client->database.is_backup)
        note_place(client, &opening);
    if (opening.purpose == PURPOSE_WRITE || opening.purpose == PURPOSE_READ)
        return client->transport->keep_settled(client->transport, &client->error);
    return SS_OK;
}
