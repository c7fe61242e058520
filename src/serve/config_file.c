#include "serve/config_file.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

#include "host/disk.h"

struct reading {
    FILE *file;
    int line;
    const char *const *flagged;
    struct serve_settings *settings;
    struct serve_settings overridden;
    bool seen[SERVE_SETTING_COUNT];
    struct ss_error error; /* about `line`, where the reading ends */
};

/* inih would take the rest of a long line for a new one, and an indented line for more of the last value. */
static char *next_line(char *line, int capacity, void *context)
{
    struct reading *reading = context;
    int size = 0, character = EOF;

    if (reading->error.status || feof(reading->file) || ferror(reading->file))
        return NULL;
    reading->line++;
    while ((character = getc(reading->file)) != EOF && character != '\n') {
        if (!character || size == capacity - 1) {
            ss_fail(&reading->error, SS_INVALID, "a line is text, of %d bytes at most", capacity - 1);
            return NULL;
        }
        if (size || !isblank(character))
            line[size++] = (char)character;
    }
    line[size] = '\0';
    return line;
}

static ss_status take_setting(struct reading *reading, const char *name, const char *value)
{
    for (size_t i = 0; i < SERVE_SETTING_COUNT; i++) {
        const struct serve_setting *setting = &serve_setting_table[i];

        if (strcmp(name, without_dashes(setting->flag.spelling)) != 0)
            continue;
        if (!*value)
            return ss_fail(&reading->error, SS_INVALID, "%s has no value", name);
        if (reading->seen[i] && !setting->may_repeat)
            return ss_fail(&reading->error, SS_INVALID, "%s is set a second time", name);
        reading->seen[i] = true;
        return setting->take(reading->flagged[i] ? &reading->overridden : reading->settings, value,
                             &reading->error);
    }
    return ss_fail(&reading->error, SS_INVALID, "there is no setting '%s'; `man sqlshield.ini` lists them",
                   name);
}

/* Always a success to inih, whose result then tells only of lines that it cannot parse. */
static int take_entry(void *context, const char *section, const char *name, const char *value)
{
    struct reading *reading = context;

    if (strcmp(section, "server") == 0)
        take_setting(reading, name, value);
    else
        ss_fail(&reading->error, SS_INVALID, "'%s' is not in the section [server], the only one", name);
    return 1;
}

ss_status read_config_file(const char *path, const char *const flagged[SERVE_SETTING_COUNT],
                           struct serve_settings *settings, struct ss_error *error)
{
    struct reading reading = { .file = fopen(path, "re"), .flagged = flagged, .settings = settings };

    if (!reading.file)
        return disk_fail(error, "read", path);

    int malformed = ini_parse_stream(next_line, &reading, take_entry, &reading);
    ss_status status = SS_OK;

    if (ferror(reading.file) || malformed < 0)
        status = disk_fail(error, "read", path);
    else if (malformed)
        status = ss_fail(error, SS_INVALID, "%s:%d: expected [server] or NAME = VALUE", path, malformed);
    else if (reading.error.status)
        status = ss_fail(error, SS_INVALID, "%s:%d: %s", path, reading.line, reading.error.message);
    fclose(reading.file);
    return status;
}
