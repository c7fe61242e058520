#include "shell/violations.h"

#include <inttypes.h>
#include <string.h>

#include "shell/commands.h"
#include "shell/mode.h"

static void print_json_number(FILE *out, const char *name, uint64_t number)
{
    if (number)
        fprintf(out, ",\"%s\":%" PRIu64, name, number);
    else
        fprintf(out, ",\"%s\":null", name);
}

static void print_json_event(const struct output *output, const struct event_entry *entry)
{
    static const uint8_t unknown_id[DATABASE_ID_BYTES];
    FILE *out = output->file;
    char time[EVENT_TIME_TEXT_MAX], last_time[EVENT_TIME_TEXT_MAX];

    event_time_text(entry->time, time);
    event_time_text(entry->last_time, last_time);
    fprintf(out, "{\"number\":%" PRIu64 ",\"time\":\"%s\",\"database\":", entry->number, time);
    write_json_string(output, text_of(entry->database));
    fprintf(out, ",\"kind\":\"%s\"", event_kind_name(entry->event.kind));
    print_json_number(out, "first_page", entry->event.first_page);
    print_json_number(out, "last_page", entry->event.last_page);
    print_json_number(out, "commit_found", entry->event.commit_found);
    print_json_number(out, "commit_expected", entry->event.commit_expected);
    fprintf(out, ",\"count\":%" PRIu64 ",\"last_time\":\"%s\"", entry->count, last_time);
    if (memcmp(entry->id, unknown_id, sizeof unknown_id) == 0)
        fputs(",\"id\":null", out);
    else
        fprintf(out, ",\"id\":\"%s\"", hex_text(entry->id, sizeof entry->id).text);
    fprintf(out, ",\"digest\":\"%s\"}\n", hex_text(entry->digest, sizeof entry->digest).text);
}

static void print_details(FILE *out, const struct event_entry *entry)
{
    const struct event *event = &entry->event;
    char last_time[EVENT_TIME_TEXT_MAX];

    if (event->last_page > event->first_page)
        fprintf(out, ", pages %" PRIu64 "-%" PRIu64, event->first_page, event->last_page);
    else if (event->first_page)
        fprintf(out, ", page %" PRIu64, event->first_page);
    if (event->commit_found)
        fprintf(out, ", at commit %" PRIu64, event->commit_found);
    if (event->commit_expected)
        fprintf(out, ", expected commit %" PRIu64, event->commit_expected);
    event_time_text(entry->last_time, last_time);
    if (entry->count > 1)
        fprintf(out, ", %" PRIu64 " times until %s", entry->count, last_time);
}

/* Wherever it goes, lest a line feed in a file's name forge an entry. */
static void print_escaped(const struct output *output, struct text text)
{
    while (text.size) {
        struct glyph glyph = first_glyph(text, output->terminal);

        output_data(output,
                    glyph.escape[0] ? text_of(glyph.escape) : (struct text){ text.bytes, glyph.size });
        text = text_after(text, glyph.size);
    }
}

void print_event(const struct output *output, bool json, const struct event_entry *entry)
{
    char time[EVENT_TIME_TEXT_MAX];

    if (json) {
        print_json_event(output, entry);
        return;
    }
    event_time_text(entry->time, time);
    fprintf(output->file, "%s  ", time);
    print_escaped(output, text_of(entry->database[0] ? entry->database : "(any database)"));
    fprintf(output->file, "  %s", event_kind_name(entry->event.kind));
    print_details(output->file, entry);
    output_literal(output, "\n");
}

ss_status print_events(const struct output *output, bool json, const char *path, int64_t since)
{
    struct event_list list = { 0 };
    struct ss_error error;
    ss_status status = event_log_read(path, since, &list, &error);

    for (size_t i = 0; i < list.count; i++)
        print_event(output, json, &list.entries[i]);
    if (status)
        report_error(&error);
    else if (!list.count && !json)
        report("The violation log has nothing on %s%s.", path, since ? " since then" : "");
    event_list_free(&list);
    return status;
}

ss_status command_violations(struct shell *shell, char **arguments)
{
    const char *path = client_path(shell->client);

    (void)arguments;
    if (path)
        return print_events(&shell->output, shell->output.mode->print == print_json, path, 0);
    report(client_server(shell->client)
               ? "The violation log is on the server's host. An owner can query it as sqlshield_violations."
               : "The violation log is about files, and this database is in memory.");
    return SS_OK;
}
