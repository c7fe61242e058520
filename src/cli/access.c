#include "cli/access.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/key.h"
#include "client/users.h"

#define REPEAT_REMOVALS "Any that were removed after this copy was made are back: remove them again."

static void list_access(const char *database, const struct key_slots *keys, const struct user_list *users)
{
    report("These keys and users of %s are now in force. " REPEAT_REMOVALS, database);
    for (const struct key_slot *slot = keys->slots; slot < keys->slots + keys->count; slot++)
        report("  key %" PRIu32 ": %s%s%s", slot->number, slot_kind_name(slot->kind),
               *slot->label ? ", " : "", slot->label);
    for (size_t i = 0; i < users->count; i++)
        report("  user %s: %s", users->users[i].name, role_name(users->users[i].role));
}

/* The sessions that restore and adopt may not list users. */
void report_access(const char *database, const struct key_source *key, struct key_slots *keys)
{
    const struct client_options options = { .purpose = PURPOSE_READ, .key = *key, .opens_file_itself = true };
    struct user_list users = { 0 };
    struct client *client = NULL;
    struct ss_error ignored;

    if (client_open(database, &options, &client, &ignored) || client_list_keys(client, keys) ||
        client_list_users(client, &users)) {
        keys->count = 0;
        report(
            "Check its keys and users with `sqlshield key list` and `sqlshield user list`. " REPEAT_REMOVALS);
    } else if (users.count || keys->count > 1 || keys->slots[0].kind != SLOT_KEY_FILE) {
        list_access(database, keys, &users);
    }
    client_close(client);
    free(users.users);
}
