/* maintenance.c (untrusted): the requests that are not SQL. */
#include "client/maintenance.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/backup_file.h"
#include "client/internal.h"
#include "host/disk.h"
#include "host/key_files.h"

ss_status client_list_keys(struct client *client, struct key_slots *keys)
{
    keys->count = 0;
    return client_request(client, frame_begin(&client->requests, FRAME_LIST_KEYS),
                          (struct answer){ .keys = keys });
}

ss_status client_add_key(struct client *client, const struct secret *secret, const char *label,
                         uint32_t *number)
{
    struct key_slots added = { 0 };
    size_t start = frame_begin(&client->requests, FRAME_ADD_KEY);

    client_write_secret(client, secret, strlen(label));
    write_text(&client->requests, label);

    ss_status status = client_request(client, start, (struct answer){ .keys = &added });

    *number = added.slots[0].number;
    return status;
}

ss_status client_rotate_key(struct client *client, uint32_t removed)
{
    size_t start = frame_begin(&client->requests, FRAME_ROTATE_KEY);

    write_u32(&client->requests, removed);
    return client_request(client, start, (struct answer){ 0 });
}

bool home_holds_key(const struct key_slot *slot, char path[PATH_MAX])
{
    struct ss_error ignored;

    return slot->kind == SLOT_KEY_FILE && !key_file_path(slot->name, path, &ignored) &&
           access(path, F_OK) == 0;
}

bool home_holds_any_key(const struct key_slots *keys)
{
    char path[PATH_MAX];

    for (size_t i = 0; i < keys->count; i++)
        if (home_holds_key(&keys->slots[i], path))
            return true;
    return false;
}

static int by_first_page(const void *one, const void *other)
{
    const struct damage *a = one, *b = other;

    return (a->first_page > b->first_page) - (a->first_page < b->first_page);
}

ss_status client_verify_step(struct client *client, struct verification *verification)
{
    size_t start = frame_begin(&client->requests, FRAME_VERIFY);

    verification->has_more = false;

    ss_status status = client_request(client, start, (struct answer){ .verification = verification });

    if (status && client->database.is_backup)
        advise_another_backup(&client->error);
    if (verification->damage_count)
        qsort(verification->damage, verification->damage_count, sizeof(struct damage), by_first_page);
    return status;
}

void verification_free(struct verification *verification)
{
    for (size_t i = 0; i < verification->damage_count; i++)
        free(verification->damage[i].owner);
    free(verification->damage);
}

/* Both paths are real ones. The log need not exist yet: the next writer would take the file for it. */
static bool is_log_of(const char *path, const char *database)
{
    return strncmp(path, database, strlen(database)) == 0 && strcmp(path + strlen(database), LOG_SUFFIX) == 0;
}

ss_status client_begin_copy(const struct client *client, struct new_file *file, const char *destination,
                            struct ss_error *error)
{
    if (new_file_begin(file, destination, error))
        return error->status;
    if (is_log_of(file->destination, client->path) || is_log_of(client->path, file->destination))
        return ss_fail(error, SS_INVALID,
                       "%s and %s are the names of a database and its log: choose another name", client->path,
                       destination);
    if (client->key.path && is_same_file(client->key.path, destination))
        return ss_fail(error, SS_INVALID, "%s holds the secret that opens the database: choose another name",
                       destination);
    return SS_OK;
}

static ss_status download_backup(struct client *client, const struct new_file *file,
                                 struct database_info *copy)
{
    struct image image = { .file = file };
    ss_status status = SS_OK;

    client_start_afresh(client);
    do {
        size_t start = frame_begin(&client->requests, FRAME_READ_BACKUP);

        write_u64(&client->requests, image.written);
        status = client_request(client, start, (struct answer){ .database = copy, .image = &image });
    } while (!status && image.written < image.size);
    return status;
}

ss_status client_copy(struct client *client, const struct new_file *file, struct database_info *copy)
{
    if (client_server(client))
        return download_backup(client, file, copy);

    size_t start = frame_begin(&client->requests, FRAME_COPY);

    write_text(&client->requests, file->temporary);
    write_anchor_choice(&client->requests, &client->anchor);

    ss_status status = client_request(client, start, (struct answer){ .database = copy });

    if (status && client->database.is_backup)
        advise_another_backup(&client->error);
    if (status)
        name_the_destination(&client->error, file);
    return status || copy->is_backup ? status : set_stray_log_aside(client, file->destination);
}
