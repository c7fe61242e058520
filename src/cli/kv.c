#include "cli/kv.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/family.h"
#include "client/kv.h"
#include "client/local_server.h"
#include "text/display.h"

typedef ss_status kv_action(struct client *client, const char *key);

static ss_status report_missing(void)
{
    return report_failure(SS_SQL,
                          "no such key. Keys are case-sensitive, and last only until the server stops");
}

/* One byte past the limit is enough to be refused. */
static ss_status put(struct client *client, const char *key)
{
    static uint8_t value[KV_VALUE_BYTES_MAX + 1];

    if (isatty(STDIN_FILENO))
        report("Type the value, and end it with Ctrl-D.");

    size_t size = fread(value, 1, sizeof value, stdin);
    if (ferror(stdin))
        return report_failure(SS_HOST, "cannot read the value from standard input: %s", strerror(errno));
    return report_outcome(client, client_kv_put(client, key, value, size));
}

static ss_status get(struct client *client, const char *key)
{
    struct kv_value value;
    bool is_terminal = isatty(STDOUT_FILENO);
    ss_status status = report_outcome(client, client_kv_get(client, key, &value));

    if (status || !value.bytes)
        return status ? status : report_missing();
    display_write(stdout, (struct text){ (const char *)value.bytes, value.size }, is_terminal);
    if (is_terminal && value.size && value.bytes[value.size - 1] != '\n')
        putchar('\n');
    return SS_OK;
}

static ss_status delete_key(struct client *client, const char *key)
{
    bool was_there = false;
    ss_status status = report_outcome(client, client_kv_delete(client, key, &was_there));

    return status || was_there ? status : report_missing();
}

static int act(const struct command_line *line, enum purpose purpose, kv_action *action)
{
    const char *target = line->operands[0];
    struct client *client = NULL;

    if (!is_url(target) && !is_served(target))
        return exit_status_of(report_failure(
            SS_INVALID,
            "the key-value store lives in a server's memory: run `sqlshield serve`, and give its URL"));

    ss_status status = open_target(line, purpose, &client);
    return exit_status_of(status ? status : close_database(client, action(client, line->operands[1])));
}

static int run_put(const struct command_line *line)
{
    return act(line, PURPOSE_WRITE, put);
}

static int run_get(const struct command_line *line)
{
    return act(line, PURPOSE_READ, get);
}

static int run_delete(const struct command_line *line)
{
    return act(line, PURPOSE_WRITE, delete_key);
}

#define KV_OPERATION(name, what, function)                                                                   \
    &(const struct operation)                                                                                \
    {                                                                                                        \
        { "kv " name " URL KEY [OPTIONS]", what, 2, 2, .takes_login = true }, function                       \
    }

static const struct member members[] = {
    { "put", KV_OPERATION("put", "Stores standard input, up to 1 MiB, until the server stops.\n", run_put) },
    { "get", KV_OPERATION("get", "Writes the value to standard output.\n", run_get) },
    { "del", KV_OPERATION("del", "Deletes the key.\n", run_delete) },
};

static const struct family family = {
    .syntax.synopsis = "kv put|get|del URL KEY",
    .name = "kv",
    .topic = "keys and values",
    .members = members,
    .count = COUNT_OF(members),
};

void kv_command_usage(FILE *out)
{
    family_usage(&family, out);
}

int kv_main(int argc, char **argv)
{
    return family_main(&family, argc, argv);
}
