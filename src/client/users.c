#include "client/users.h"

#include <string.h>

#include "client/internal.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@-"

ss_status check_user_name(const char *name, struct ss_error *error)
{
    size_t size = strspn(name, NAME_CHARACTERS);

    if (size && size <= USER_NAME_BYTES_MAX && !name[size])
        return SS_OK;
    return ss_fail(error, SS_INVALID, "'%.80s' is not a user's name: use 1 to %d letters, digits and _.@-",
                   name, USER_NAME_BYTES_MAX);
}

const char *role_name(enum role role)
{
    static const char *const names[] = { [ROLE_NONE] = "none",
                                         [ROLE_READER] = "reader",
                                         [ROLE_WRITER] = "writer",
                                         [ROLE_OWNER] = "owner",
                                         [ROLE_MEMBER] = "member" };

    return names[role];
}

ss_status client_list_users(struct client *client, struct user_list *list)
{
    return client_request(client, frame_begin(&client->requests, FRAME_LIST_USERS),
                          (struct answer){ .users = list });
}

ss_status client_add_user(struct client *client, const struct user_info *user, const struct secret *password,
                          bool replaces)
{
    size_t start = frame_begin(&client->requests, FRAME_ADD_USER);

    write_text(&client->requests, user->name);
    write_u8(&client->requests, (uint8_t)user->role);
    if (user->kind == CREDENTIAL_PASSWORD)
        client_write_credential(client, user->kind, password->bytes, password->size);
    else
        client_write_credential(client, user->kind, user->public_key, PUBLIC_KEY_BYTES);
    write_u8(&client->requests, replaces);
    return client_request(client, start, (struct answer){ 0 });
}

ss_status client_remove_user(struct client *client, const char *name)
{
    size_t start = frame_begin(&client->requests, FRAME_REMOVE_USER);

    write_text(&client->requests, name);
    return client_request(client, start, (struct answer){ 0 });
}

ss_status client_claim(struct client *client, struct secret *recovery_key)
{
    return client_request(client, frame_begin(&client->requests, FRAME_CLAIM),
                          (struct answer){ .recovery_key = recovery_key });
}
