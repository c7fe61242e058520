/* key_list.c (untrusted): `key list`, for people and as JSON. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/key.h"
#include "host/event_log.h"
#include "shell/mode.h"

#define ROW_START "%-6s  %-10s  %-20s  "

enum {
    JSON
};

static void print_object(const struct output *output, const struct key_slot *slot)
{
    char added[EVENT_TIME_TEXT_MAX], path[PATH_MAX];

    event_time_text(slot->added, added);
    printf("{\"number\":%" PRIu32 ",\"kind\":\"%s\",\"added\":\"%s\",\"in_use\":%s,\"label\":", slot->number,
           slot_kind_name(slot->kind), added, slot->opened_session ? "true" : "false");
    write_json_string(output, text_of(slot->label));
    fputs(",\"key_file\":", stdout);
    if (home_holds_key(slot, path))
        write_json_string(output, text_of(path));
    else
        fputs("null", stdout);
    putchar('}');
}

static void print_array(const struct output *output, const struct key_slots *keys)
{
    putchar('[');
    for (size_t i = 0; i < keys->count; i++) {
        fputs(i ? ",\n" : "", stdout);
        print_object(output, &keys->slots[i]);
    }
    puts("]");
}

static void print_row(const struct output *output, const struct key_slot *slot, size_t label_width)
{
    char number[sizeof "4294967295*"], path[PATH_MAX];

    snprintf(number, sizeof number, "%" PRIu32 "%s", slot->number, slot->opened_session ? "*" : "");
    printf(ROW_START, number, slot_kind_name(slot->kind), format_second(slot->added).text);
    output_padded(output, text_of(slot->label[0] ? slot->label : "-"), label_width + 2);
    if (home_holds_key(slot, path))
        output_data(output, text_of(path));
    else
        fputs(slot->kind == SLOT_KEY_FILE ? "not in SQLSHIELD_HOME" : "-", stdout);
    putchar('\n');
}

static void print_table(const struct output *output, const struct key_slots *keys)
{
    size_t label_width = strlen("LABEL");

    for (size_t i = 0; i < keys->count; i++) {
        size_t width = display_width(text_of(keys->slots[i].label), output->terminal);

        label_width = width > label_width ? width : label_width;
    }
    printf(ROW_START "%-*s  KEY FILE\n", "NUMBER", "KIND", "ADDED", (int)label_width, "LABEL");
    for (size_t i = 0; i < keys->count; i++)
        print_row(output, &keys->slots[i], label_width);
}

/* Opened as for verifying, the one purpose that takes a database or a backup. */
static int list_keys(const struct command_line *line)
{
    struct output output = { .file = stdout, .terminal = isatty(STDOUT_FILENO) };
    struct client *client = NULL;
    struct key_slots keys = { 0 };
    ss_status status = open_to_manage(line, PURPOSE_VERIFY, &client);

    if (!status)
        status = close_database(client, report_outcome(client, client_list_keys(client, &keys)));
    if (!status)
        (line->values[JSON] ? print_array : print_table)(&output, &keys);
    return exit_status_of(status);
}

const struct operation key_list_operation = {
    .syntax = { .synopsis = "key list DATABASE|URL [OPTIONS]",
                .description = "Lists the keys of a database or a backup. A star marks the one that has just "
                               "opened it.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS,
                .takes_login = true,
                .flags = { [JSON] = { "--json", "", "Print a JSON array" } } },
    .run = list_keys,
};
