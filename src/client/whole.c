#include "client/whole.h"

#include <string.h>

#include "client/backup_file.h"
#include "client/internal.h"
#include "client/local_server.h"
#include "host/anchor_file.h"
#include "host/disk.h"
#include "host/key_files.h"

enum file_kind guess_file_kind(const char *path)
{
    uint8_t id[DATABASE_ID_BYTES];
    struct stat file;

    if (stat(path, &file) != 0)
        return FILE_NONE;
    if (!S_ISREG(file.st_mode) || recall_database(path, id))
        return FILE_DATABASE;
    if (!file.st_size)
        return FILE_NONE;
    if (file_starts_with(path, SQLITE_MAGIC, sizeof SQLITE_MAGIC))
        return FILE_PLAIN;
    return looks_like_a_backup(path) ? FILE_BACKUP : FILE_DATABASE;
}

ss_status client_transfer(struct client *client, const char *schema, const struct other_file *other)
{
    size_t start = frame_begin(&client->requests, FRAME_TRANSFER);

    write_text(&client->requests, schema);
    write_text(&client->requests, other->path);
    write_u8(&client->requests, (uint8_t)other->purpose);
    write_bytes(&client->requests, other->id, DATABASE_ID_BYTES);
    client_write_secret(client, other->secret, 0);
    return client_request(client, start, (struct answer){ 0 });
}

/* A client of its own makes the checks of the path, and learns the id that the enclave is to insist on. NULL
 * after a failure. */
static struct client *open_other(struct client *client, const char *path, enum purpose purpose,
                                 struct secret *secret)
{
    struct client_options options = { .purpose = purpose,
                                      .key = { .secret = secret },
                                      .opens_file_itself = true };
    struct client *other = NULL;
    struct ss_error second;

    if (check_file_name(path, &client->error) || client_read_key(client, path, false, secret))
        return NULL;
    if (client_open(path, &options, &other, &client->error) == SS_REFUSED && secret->kind != SLOT_NONE) {
        secret_wipe(secret);
        if (client_open(path, &options, &other, &second) && second.status != SS_REFUSED)
            client->error = second;
    }
    if (other)
        client_pass_notice(other, client);
    return other;
}

static ss_status transfer_with(struct client *client, const char *schema, const struct client *other,
                               enum purpose purpose, const struct secret *secret)
{
    return client_transfer(client, schema,
                           &(struct other_file){ other->path, purpose, other->database.id, secret });
}

/* A `cp` of the open database shares its anchor, so a commit there would make the open one an old copy. */
static ss_status save_over(struct client *client, const char *schema, const char *target,
                           const uint8_t *open_id)
{
    struct secret secret = { 0 };
    struct client *other = open_other(client, target, PURPOSE_WRITE, &secret);
    ss_status status = SS_OK;

    if (!other)
        status = client->error.status;
    else if (other->database.read_only)
        status = ss_fail(&client->error, SS_HOST, "%s cannot be written: check its permissions", target);
    else if (memcmp(other->database.id, open_id, DATABASE_ID_BYTES) == 0)
        status = client_create_copy(client, schema, target, &client->key, true, open_id);
    else
        status = transfer_with(client, schema, other, PURPOSE_WRITE, &secret);
    client_close(other);
    secret_wipe(&secret);
    return status;
}

ss_status client_check_save(struct client *client, const char *target)
{
    if (check_file_name(target, &client->error))
        return client->error.status;
    if (is_same_file(client->path, target))
        return ss_fail(&client->error, SS_INVALID,
                       "%s is the open database, where every commit is saved already: choose another name",
                       target);
    return check_not_served(target, "overwrite", &client->error);
}

static ss_status save(struct client *client, const char *schema, const char *target, const uint8_t *open_id)
{
    enum file_kind kind = guess_file_kind(target);

    return kind == FILE_DATABASE
               ? save_over(client, schema, target, open_id)
               : client_create_copy(client, schema, target, &client->key, kind != FILE_NONE, open_id);
}

ss_status client_save(struct client *client, const char *schema, const char *target)
{
    client_start_afresh(client);
    return client_check_save(client, target) ? client->error.status
                                             : save(client, schema, target, client->database.id);
}

ss_status client_save_new(struct client *client, const char *schema, const char *target,
                          const struct secret *secret, bool replaces)
{
    client_start_afresh(client);
    return client_create_copy(client, schema, target, &(struct key_source){ .secret = secret }, replaces,
                              NULL);
}

ss_status client_load(struct client *client, const char *schema, const char *source,
                      struct database_info *source_info)
{
    client_start_afresh(client);

    enum purpose purpose = guess_file_kind(source) == FILE_BACKUP ? PURPOSE_RESTORE : PURPOSE_READ;
    struct secret secret = { 0 };
    struct client *other = open_other(client, source, purpose, &secret);
    ss_status status = client->error.status;

    if (other) {
        *source_info = other->database;
        status = transfer_with(client, schema, other, purpose, &secret);
    }
    if (status && purpose == PURPOSE_RESTORE && strstr(client->error.message, basename(source)))
        advise_another_backup(&client->error); /* and not for damage to the open database */
    client_close(other);
    secret_wipe(&secret);
    return status;
}

/* The home gets no key and no place for it, and its anchor only while it lasts. */
ss_status stage_open(struct stage *stage, struct ss_error *error)
{
    const struct client_options options = { .warm_size = 4 * MIB };
    char never_made[PATH_MAX];

    *stage = (struct stage){ 0 };
    format_path(never_made, "%s/sqlshield-stage", scratch_folder());
    if (new_file_begin(&stage->file, never_made, error) || key_generate(SLOT_KEY_FILE, &stage->key, error) ||
        client_connect(0, &stage->client, error))
        return error->status;

    struct client *client = stage->client;

    format_path(client->path, "%s", stage->file.temporary);
    if (client_request_file(client, client->path, &options, PURPOSE_CREATE, &stage->key) ||
        client_request_file(client, client->path, &options, PURPOSE_WRITE, &stage->key))
        return (*error = client->error).status;
    client->must_close = true;
    return SS_OK;
}

ss_status client_load_stage(struct client *client, const char *schema, const struct stage *stage)
{
    return transfer_with(client, schema, stage->client, PURPOSE_READ, &stage->key);
}

ss_status client_save_stage(const struct client *client, struct stage *stage, const char *target)
{
    stage->client->key = client->key;
    return save(stage->client, "main", target, client->database.id);
}

ss_status client_fill_stage(const struct client *client, struct stage *stage, const char *source,
                            struct database_info *source_info)
{
    stage->client->key = client->key;
    return client_load(stage->client, "main", source, source_info);
}

void stage_close(struct stage *stage)
{
    if (stage->client) {
        client_close_database(stage->client);
        anchor_file_remove(stage->client->database.id);
    }
    client_close(stage->client);
    new_file_discard(&stage->file);
    secret_wipe(&stage->key);
}

ss_status client_rebuild(struct client *client, const char *schema, const char *name)
{
    size_t start = frame_begin(&client->requests, FRAME_REBUILD);

    client_start_afresh(client);
    write_text(&client->requests, schema);
    write_text(&client->requests, name);
    return client_request(client, start, (struct answer){ 0 });
}

static ss_status receive_image(struct client *client, const char *name, struct image image)
{
    ss_status status = SS_OK;

    do {
        size_t start = frame_begin(&client->requests, FRAME_READ_IMAGE);

        write_text(&client->requests, name);
        write_u64(&client->requests, image.written);
        status = client_request(client, start, (struct answer){ .image = &image });
    } while (!status && image.written < image.size);
    return status;
}

ss_status client_read_image(struct client *client, const char *name, struct image_sink sink)
{
    return receive_image(client, name, (struct image){ .sink = sink });
}

ss_status client_write_image(struct client *client, const char *name, const struct new_file *file)
{
    return receive_image(client, name, (struct image){ .file = file });
}
