/* answer.c (untrusted): the replies to requests that are not SQL. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/internal.h"
#include "host/disk.h"

static void read_name(const struct client *client, struct reader *items, char *name, size_t capacity)
{
    snprintf(name, capacity, "%s", read_string(items, NULL));
    client_disarm_text(client, name);
}

/* Callers look names up by these numbers. */
static uint8_t read_choice(struct reader *items, uint8_t least, uint8_t most)
{
    uint8_t choice = read_u8(items);

    items->failed |= choice < least || choice > most;
    return items->failed ? least : choice;
}

static void read_session(const struct client *client, struct reader *items, struct server_info *session)
{
    session->session_id = read_u64(items);
    read_name(client, items, session->user, sizeof session->user);
    session->role = read_choice(items, ROLE_NONE, ROLE_LAST);
    session->message_bytes = read_u64(items);
    if (session->message_bytes > WIRE_PAYLOAD_MAX)
        session->message_bytes = WIRE_PAYLOAD_MAX;
    read_name(client, items, session->backend, sizeof session->backend);
    session->awaits_claim = read_u8(items);
}

static bool read_user(const struct client *client, struct reader *items, struct user_list *list)
{
    struct user_info *grown = reallocarray(list->users, list->count + 1, sizeof *grown);

    if (!grown)
        return false;
    list->users = grown;

    struct user_info *user = &grown[list->count++];
    read_name(client, items, user->name, sizeof user->name);
    user->role = read_choice(items, ROLE_READER, ROLE_LAST);
    user->kind = read_choice(items, CREDENTIAL_KEY, CREDENTIAL_PASSWORD);
    read_into(items, user->public_key, sizeof user->public_key);
    user->added = (int64_t)read_u64(items);
    return true;
}

static void read_database(struct reader *items, struct database_info *database)
{
    read_into(items, database->id, sizeof database->id);
    database->commit = read_u64(items);
    database->encrypted = read_u8(items);
    database->is_backup = read_u8(items);
    database->read_only = read_u8(items);
}

static void read_key(const struct client *client, struct reader *items, struct key_slot *slot)
{
    slot->number = read_u32(items);
    slot->kind = read_choice(items, SLOT_KEY_FILE, SLOT_KEEPER);
    read_into(items, slot->name, sizeof slot->name);
    slot->added = (int64_t)read_u64(items);
    slot->opened_session = read_u8(items);
    read_name(client, items, slot->label, sizeof slot->label);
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

static ss_status write_image(struct reader *items, struct image *image, struct ss_error *error)
{
    image->size = read_u64(items);

    size_t size = read_u32(items);
    const uint8_t *bytes = read_bytes(items, size);

    items->failed |= size ? image->written + size > image->size : image->written < image->size;
    if (items->failed)
        return SS_OK;
    if (image->file && !write_at(image->file->descriptor, bytes, size, image->written))
        return disk_fail(error, "write", image->file->destination);
    image->written += size;
    return image->file ? SS_OK : image->sink.take(image->sink.context, bytes, size, error);
}

static bool copy_string(struct reader *items, struct writer *copy)
{
    size_t size = 0;
    const char *bytes = read_string(items, &size);

    write_bytes(copy, bytes, size);
    return !copy->failed;
}

static bool has_place_for(const struct answer *answer, enum reply_item item)
{
    return (item == ITEM_SESSION && answer->session) || (item == ITEM_DATABASE && answer->database) ||
           (item == ITEM_KEY && answer->keys && answer->keys->count < KEY_SLOTS_MAX) ||
           (item == ITEM_USER && answer->users && answer->users->count < USERS_MAX) ||
           (item == ITEM_RECOVERY_KEY && answer->recovery_key) || (item == ITEM_SERVER && answer->served) ||
           ((item == ITEM_PROGRESS || item == ITEM_DAMAGE || item == ITEM_MORE) && answer->verification) ||
           (item == ITEM_IMAGE && answer->image) || (item == ITEM_KEEPER && answer->keeper) ||
           (item == ITEM_NOTES && answer->notes) || (item == ITEM_POLICY && answer->policy) ||
           (item == ITEM_SHARE && answer->share);
}

/* The item without which a reply cannot be a success; ITEM_END if there is none. */
static enum reply_item essential_item(const struct answer *answer)
{
    return answer->session        ? ITEM_SESSION
           : answer->recovery_key ? ITEM_RECOVERY_KEY
           : answer->served       ? ITEM_SERVER
           : answer->policy       ? ITEM_POLICY
           : answer->share        ? ITEM_SHARE
           : answer->image        ? ITEM_IMAGE
                                  : ITEM_END;
}

static ss_status read_item(struct client *client, enum reply_item item, struct reader *items,
                           const struct answer *answer)
{
    switch (item) {
    case ITEM_SESSION:
        read_session(client, items, answer->session);
        return SS_OK;
    case ITEM_DATABASE:
        read_database(items, answer->database);
        return SS_OK;
    case ITEM_KEY:
        read_key(client, items, &answer->keys->slots[answer->keys->count++]);
        return SS_OK;
    case ITEM_USER:
        return read_user(client, items, answer->users) ? SS_OK : client_out_of_memory(client);
    case ITEM_RECOVERY_KEY:
        *answer->recovery_key = (struct secret){ .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
        read_into(items, answer->recovery_key->bytes, SECRET_KEY_BYTES);
        return SS_OK;
    case ITEM_SERVER:
        read_into(items, answer->served->server_key, PUBLIC_KEY_BYTES);
        answer->served->awaits_claim = read_u8(items);
        return SS_OK;
    case ITEM_KEEPER:
        read_keeping(items, &answer->keeper->keeping);
        answer->keeper->attests = read_u8(items);
        return SS_OK;
    case ITEM_NOTES:
    case ITEM_POLICY:
        return copy_string(items, item == ITEM_NOTES ? answer->notes : answer->policy)
                   ? SS_OK
                   : client_out_of_memory(client);
    case ITEM_SHARE:
        read_into(items, answer->share, sizeof *answer->share);
        return SS_OK;
    case ITEM_PROGRESS:
        answer->verification->pages_checked = read_u64(items);
        answer->verification->page_count = read_u64(items);
        return SS_OK;
    case ITEM_DAMAGE:
        return read_damage(items, answer->verification) ? SS_OK : client_out_of_memory(client);
    case ITEM_IMAGE:
        return write_image(items, answer->image, &client->error);
    default:
        answer->verification->has_more = true;
        return SS_OK;
    }
}

/* An item that `answer` has no place for ends the loop, and is then found malformed. */
static ss_status read_answer(struct client *client, struct reader *items, const struct answer *answer)
{
    enum reply_item item = read_u8(items), lacking = essential_item(answer);

    for (; has_place_for(answer, item); item = read_u8(items)) {
        if (read_item(client, item, items, answer))
            return client->error.status;
        if (item == lacking)
            lacking = ITEM_END;
    }

    ss_status status = client_end_reply(client, item, items);

    return status || lacking == ITEM_END ? status : client_reject_reply(client);
}

static void wipe_spare_room(struct writer *buffer)
{
    if (buffer->bytes)
        explicit_bzero(buffer->bytes + buffer->size, buffer->capacity - buffer->size);
}

ss_status client_request(struct client *client, size_t start, struct answer answer)
{
    struct writer reply = { 0 };
    struct reader items;

    /* A server would take an old cancel for any request. Only those that come in steps are meant. */
    if (client_server(client) && !answer.verification && !answer.image)
        client_start_afresh(client);

    ss_status status = client_call(client, start, false, &reply, &items);

    if (!status)
        status = read_answer(client, &items, &answer);
    if (answer.recovery_key || answer.share) {
        writer_rewind(&reply, 0);
        wipe_spare_room(&reply);
        wipe_spare_room(&client->inbox.frames);
    }
    writer_free(&reply);
    return status;
}
