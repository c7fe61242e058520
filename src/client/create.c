/* create.c (untrusted): a new database file. Its key is durable before the database is, and the database
 * appears whole or not at all, so no crash leaves a file that nothing opens. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/backup_file.h"
#include "client/internal.h"
#include "client/maintenance.h"
#include "client/shell_word.h"
#include "host/anchor_file.h"
#include "host/disk.h"
#include "host/places.h"

struct creation {
    const char *target;
    const struct client_options *options;
    struct new_file file;
    struct key_file key_file; /* its path is "" if the secret is of another kind */
};

void name_the_destination(struct ss_error *error, const struct new_file *file)
{
    struct ss_error original = *error;
    const char *found = *file->temporary ? strstr(original.message, file->temporary) : NULL;

    if (found)
        ss_fail(error, original.status, "%.*s%s%s", (int)(found - original.message), original.message,
                file->destination, found + strlen(file->temporary));
}

static ss_status obtain_secret(struct client *client, struct creation *creation, struct secret *secret)
{
    const struct key_source *source = &client->key;
    bool uses_home = source->secret && source->secret->kind == SLOT_NONE;
    bool is_key_file = source->kind == SLOT_NONE || source->kind == SLOT_KEY_FILE;

    if (uses_home || (!source->secret && is_key_file))
        return key_file_obtain(source->path, secret, &creation->key_file, &client->error);
    return client_read_key(client, creation->target, true, secret);
}

/* A key in the home is this process's alone. A named one may also serve whoever won the race, and either may
 * serve a file that was renamed before the failure. */
static void remove_unused_key(const struct creation *creation, bool lost_race)
{
    struct stat file;
    bool exists = stat(creation->file.destination, &file) == 0 && file.st_size > 0;

    if (creation->key_file.is_new && (!exists || (lost_race && !creation->options->key.path)))
        unlink(creation->key_file.path);
}

static void announce(struct client *client, const struct creation *creation, const struct secret *secret)
{
    const char *target = creation->target;

    if (creation->key_file.path[0])
        client_add_notice(client, "Created %s. Its key is in %s", target, creation->key_file.path);
    else
        client_add_notice(client, "Created %s. Only the %s opens it.", target,
                          secret->kind == SLOT_PASSPHRASE ? "passphrase"
                          : secret->kind == SLOT_KEY_FILE ? "key file"
                                                          : "recovery key");
    client_add_notice(client,
                      "If you lose that, the data is lost. For a spare, run: sqlshield key add %s recovery%s",
                      shell_word(target).text, key_source_option(&creation->options->key).text);
}

static bool is_a_log(const char *path)
{
    struct stat file;

    return lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           file_starts_with(path, LOG_MAGIC, sizeof LOG_MAGIC);
}

/* The log is looked for first: else one that the winner of a race has just begun could be taken for it. */
ss_status set_stray_log_aside(struct client *client, const char *database)
{
    char log[PATH_MAX], aside[PATH_MAX];
    struct stat file;

    if (!format_path(log, "%s" LOG_SUFFIX, database) || (access(log, F_OK) != 0 && errno == ENAMETOOLONG))
        return ss_fail(&client->error, SS_INVALID,
                       "the name of %s is too long to have -log added: choose a shorter one", database);
    if (!is_a_log(log) || (stat(database, &file) == 0 && file.st_size))
        return SS_OK;
    for (unsigned number = 1; format_path(aside, "%s.%u", log, number) && lstat(aside, &file) == 0;)
        number++;
    if (rename(log, aside) != 0)
        return errno == ENOENT ? SS_OK : disk_fail(&client->error, "rename", log);
    client_add_notice(
        client,
        "Note: %s held the last commits of an earlier database, and is now %s. If you moved that "
        "database, give this file its new name with -log added; if not, delete it.",
        log, aside);
    return SS_OK;
}

void remove_log_of_replaced(const char *database)
{
    char log[PATH_MAX];

    if (format_path(log, "%s" LOG_SUFFIX, database) && is_a_log(log))
        unlink(log);
}

static ss_status fill_and_publish(struct client *client, struct creation *creation,
                                  const struct secret *secret)
{
    if (client_request_file(client, creation->file.temporary, creation->options, PURPOSE_CREATE, secret) ||
        set_stray_log_aside(client, creation->file.destination)) {
        remove_unused_key(creation, false);
        name_the_destination(&client->error, &creation->file);
        return client->error.status;
    }

    ss_status status = new_file_publish(&creation->file, &client->error);

    if (status) {
        remove_unused_key(creation, status == SS_BUSY);
        return status == SS_BUSY ? SS_OK : status;
    }
    announce(client, creation, secret);
    return SS_OK;
}

ss_status client_create_file(struct client *client, const char *target, const struct client_options *options,
                             struct secret *secret)
{
    struct creation creation = { .target = target, .options = options };
    ss_status status = new_file_begin(&creation.file, target, &client->error);

    if (!status)
        status = obtain_secret(client, &creation, secret);
    if (!status)
        status = fill_and_publish(client, &creation, secret);
    new_file_discard(&creation.file);
    if (options->key.kind == SLOT_NONE && !options->key.secret)
        secret_wipe(secret); /* whichever process made the file, the home has its key */
    return status;
}

/* A copy takes its name without its log, so one whose commit could not be merged is not whole. */
static ss_status check_merged(struct client *client, const struct new_file *file)
{
    char log[PATH_MAX];

    if (format_path(log, "%s" LOG_SUFFIX, file->temporary) && access(log, F_OK) != 0 && errno == ENOENT)
        return SS_OK;
    client_take_notice(client); /* that the commit is safe in the log */
    return ss_fail(&client->error, SS_HOST,
                   "cannot write all of %s: check the disk, its free space and `ulimit -f`",
                   file->destination);
}

/* The client's own session is taken, so another makes the empty database. */
static ss_status fill_copy(struct client *client, const char *schema, const struct creation *creation,
                           const struct secret *secret, uint8_t id[DATABASE_ID_BYTES])
{
    const char *path = creation->file.temporary;
    struct client *maker = NULL;
    ss_status status = client_connect(0, &maker, &client->error);

    if (status)
        return status;
    if ((status = client_request_file(maker, path, creation->options, PURPOSE_CREATE, secret)))
        client->error = maker->error;
    memcpy(id, maker->database.id, DATABASE_ID_BYTES);
    client_close(maker);
    if (!status)
        status = client_transfer(client, schema, &(struct other_file){ path, PURPOSE_WRITE, id, secret });
    if (status)
        name_the_destination(&client->error, &creation->file);
    else
        status = check_merged(client, &creation->file);
    return status ? status : set_stray_log_aside(client, creation->file.destination);
}

/* The database that the home last saw at the path is superseded, so that to put it back is a rollback. */
static ss_status publish_copy(struct client *client, struct creation *creation, const uint8_t *id,
                              bool replaces)
{
    if ((replaces ? new_file_replace : new_file_publish)(&creation->file, &client->error))
        return client->error.status;
    if (replaces)
        remove_log_of_replaced(creation->file.destination);
    return place_supersede(creation->target, id, &client->error);
}

ss_status client_create_copy(struct client *client, const char *schema, const char *target,
                             const struct key_source *key, bool replaces, const uint8_t *source_id)
{
    struct creation creation = { .target = target, .options = &(struct client_options){ .key = *key } };
    struct secret secret = { 0 };
    uint8_t id[DATABASE_ID_BYTES] = { 0 };
    bool has_own_key = key == &client->key;
    ss_status status = client_begin_copy(client, &creation.file, target, &client->error);

    if (!status)
        status = has_own_key ? obtain_secret(client, &creation, &secret)
                             : key_source_read(key, target, true, &secret, &client->error);
    if (!status && (status = fill_copy(client, schema, &creation, &secret, id))) {
        anchor_file_remove(id);
        if (creation.key_file.is_new && !key->path)
            unlink(creation.key_file.path);
    }
    if (!status && source_id)
        status = keep_other_backup(client, creation.file.destination, source_id);
    if (!status && !(status = publish_copy(client, &creation, id, replaces)) && has_own_key)
        announce(client, &creation, &secret);
    new_file_discard(&creation.file);
    secret_wipe(&secret);
    return status;
}
