/* maintenance.c (untrusted): the requests that are not SQL, and the items of their replies. */
#include "client/maintenance.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/internal.h"
#include "host/disk.h"
#include "host/key_files.h"

static void read_database(struct reader *items, struct database_info *database)
{
    read_into(items, database->id, sizeof database->id);
    database->commit = read_u64(items);
    database->encrypted = read_u8(items);
    database->is_backup = read_u8(items);
    database->read_only = read_u8(items);
}

static void read_key(struct reader *items, struct key_slot *slot)
{
    slot->number = read_u32(items);
    slot->kind = read_u8(items);
    read_into(items, slot->name, sizeof slot->name);
    slot->added = (int64_t)read_u64(items);
    slot->opened_session = read_u8(items);
    snprintf(slot->label, sizeof slot->label, "%s", read_string(items, NULL));
}

static bool read_damage(struct reader *items, struct verification *verification)
{
    struct damage *grown = reallocarray(verification->damage, verification->damage_count + 1, sizeof *grown);

    if (!grown)
        return false;
    verification->damage = grown;

    struct damage *damage = &grown[verification->damage_count++];
    damage->first_page = read_u64(items);
    damage->last_page = read_u64(items);
    damage->owner = strdup(read_string(items, NULL));
    verification->damage_count -= !damage->owner;
    return damage->owner;
}

static bool write_image(struct reader *items, struct image *image)
{
    image->size = read_u64(items);

    size_t size = read_u32(items);
    const uint8_t *bytes = read_bytes(items, size);

    items->failed |= !size && image->written < image->size;
    if (!items->failed && !write_at(image->file->descriptor, bytes, size, image->written))
        return false;
    image->written += size;
    return true;
}

/* An item that `answer` has no place for ends the loop, and is then found malformed. */
static ss_status read_answer(struct client *client, struct reader *items, const struct answer *answer)
{
    struct verification *verification = answer->verification;

    for (;;) {
        enum reply_item item = read_u8(items);

        if (item == ITEM_DATABASE && answer->database) {
            read_database(items, answer->database);
        } else if (item == ITEM_KEY && answer->keys && answer->keys->count < KEY_SLOTS_MAX) {
            read_key(items, &answer->keys->slots[answer->keys->count++]);
        } else if (item == ITEM_PROGRESS && verification) {
            verification->pages_checked = read_u64(items);
            verification->page_count = read_u64(items);
        } else if (item == ITEM_DAMAGE && verification) {
            if (!read_damage(items, verification))
                return client_out_of_memory(client);
        } else if (item == ITEM_IMAGE && answer->image) {
            if (!write_image(items, answer->image))
                return disk_fail(&client->error, "write", answer->image->file->destination);
        } else if (item == ITEM_MORE && verification) {
            verification->has_more = true;
        } else {
            return client_end_reply(client, item, items);
        }
    }
}

ss_status client_request(struct client *client, size_t start, struct answer answer)
{
    struct writer reply = { 0 };
    struct reader items;
    ss_status status = client_send(client, start, &reply, &items);

    if (!status)
        status = read_answer(client, &items, &answer);
    writer_free(&reply);
    return status;
}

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

ss_status client_copy(struct client *client, const struct new_file *file, struct database_info *copy)
{
    size_t start = frame_begin(&client->requests, FRAME_COPY);

    write_text(&client->requests, file->temporary);

    ss_status status = client_request(client, start, (struct answer){ .database = copy });

    if (status)
        name_the_destination(&client->error, file);
    return status || copy->is_backup ? status : set_stray_log_aside(client, file->destination);
}
