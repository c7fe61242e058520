/* user_list.c (untrusted): `user list`, for people and as JSON. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/user.h"
#include "host/event_log.h"
#include "shell/mode.h"

#define ROW "%-*s  %-6s  %-20s  %s\n"

enum {
    JSON
};

static void print_object(const struct user_info *user)
{
    char added[EVENT_TIME_TEXT_MAX];

    event_time_text(user->added, added);
    fputs("{\"name\":", stdout);
    write_json_string(&(struct output){ .file = stdout }, text_of(user->name));
    printf(",\"role\":\"%s\",\"added\":\"%s\",", role_name(user->role), added);
    if (user->kind == CREDENTIAL_KEY)
        printf("\"login\":\"key\",\"key\":\"%s\"}", public_key_format(user->public_key).text);
    else
        fputs("\"login\":\"password\",\"key\":null}", stdout);
}

static void print_array(const struct user_list *list)
{
    putchar('[');
    for (size_t i = 0; i < list->count; i++) {
        fputs(i ? ",\n" : "", stdout);
        print_object(&list->users[i]);
    }
    puts("]");
}

void print_user_table(FILE *out, const struct user_list *list)
{
    size_t width = strlen("NAME");

    for (size_t i = 0; i < list->count; i++)
        width = MAX(width, strlen(list->users[i].name));
    fprintf(out, ROW, (int)width, "NAME", "ROLE", "ADDED", "LOGS IN WITH");
    for (const struct user_info *user = list->users; user < list->users + list->count; user++)
        fprintf(out, ROW, (int)width, user->name, role_name(user->role), format_second(user->added).text,
                user->kind == CREDENTIAL_KEY ? public_key_format(user->public_key).text : "a password");
}

static int list_users(const struct command_line *line)
{
    struct client *client = NULL;
    struct user_list list = { 0 };
    ss_status status = open_to_manage(line, PURPOSE_READ, &client);

    if (!status)
        status = close_database(client, report_outcome(client, client_list_users(client, &list)));
    if (!status && line->values[JSON])
        print_array(&list);
    else if (!status && list.count)
        print_user_table(stdout, &list);
    else if (!status)
        report("%s has no users yet. Whoever first serves it becomes an owner.", line->operands[0]);
    free(list.users);
    return exit_status_of(status);
}

const struct operation user_list_operation = {
    .syntax = { .synopsis = "user list DATABASE|URL [OPTIONS]",
                .description = "Lists the users, with their roles and public keys.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [JSON] = { "--json", "", "Print a JSON array" } } },
    .run = list_users,
};
