#include "serve/new_owner.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "client/shell_word.h"
#include "console/report.h"
#include "host/disk.h"

struct owner_watch watch_for_owner(const char *database)
{
    struct owner_watch watch = { .database = database };
    struct timespec now = { 0 };

    stat(database, &watch.file);
    clock_gettime(CLOCK_REALTIME, &now);
    watch.since = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    return watch;
}

void report_owner(const char *name)
{
    report("Added you as the owner %s, who logs in with the identity in SQLSHIELD_HOME.", name);
}

static void report_owners(const char *database, const struct user_list *list, const struct user_info *added)
{
    report_owner(added->name);
    for (const struct user_info *user = list->users; user < list->users + list->count; user++)
        if (user != added && user->role == ROLE_OWNER)
            report("  %s is an owner too. If that login is lost, run: sqlshield user remove %s %s",
                   user->name, shell_word(database).text, user->name);
}

void report_new_owner(const struct owner_watch *watch, const struct key_source *key,
                      const struct user_info *own)
{
    const struct client_options options = { .purpose = PURPOSE_READ, .key = *key, .opens_file_itself = true };
    struct user_list list = { 0 };
    struct client *client = NULL;
    struct ss_error error;
    struct stat now;

    if (stat(watch->database, &now) == 0 && is_unchanged(&watch->file, &now))
        return;
    if (client_open(watch->database, &options, &client, &error) || client_list_users(client, &list))
        report("You may have been added as an owner: see `sqlshield user list`.");
    for (size_t i = 0; i < list.count; i++)
        if (list.users[i].added >= watch->since &&
            memcmp(list.users[i].public_key, own->public_key, PUBLIC_KEY_BYTES) == 0)
            report_owners(watch->database, &list, &list.users[i]);
    client_close(client);
    free(list.users);
}
