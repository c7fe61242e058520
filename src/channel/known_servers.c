/* known_servers.c (untrusted): lines of a URL and a fingerprint. A writer locks the home, keeps every line
 * that is not about its server, and replaces the file whole, so readers need no lock. */
#include "channel/known_servers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"

#define FILE_NAME "known_servers"
#define HEADING "# The servers that sqlshield accepts: on each line a URL and the fingerprint of its key.\n"
#define BLANKS " \t\r"

enum {
    FILE_BYTES_MAX = 16 << 20
};

struct line {
    const char *start;
    size_t size; /* without the line feed */
    size_t number;
};

static const char *const this_machine[] = { "127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "*" };

static struct url_text name_of(const struct url *url)
{
    struct url usual = *url;

    for (size_t i = 0; url->kind != LINK_SHM && i < COUNT_OF(this_machine); i++)
        if (strcmp(url->host, this_machine[i]) == 0)
            snprintf(usual.host, sizeof usual.host, "localhost");
    return url_format(&usual);
}

/* A missing file is an empty one. */
static ss_status load(char path[PATH_MAX], struct writer *text, struct ss_error *error)
{
    if (home_path(FILE_NAME, path, error))
        return error->status;
    return read_file(path, FILE_BYTES_MAX, text) || errno == ENOENT ? SS_OK : disk_fail(error, "read", path);
}

static bool next_line(struct reader *text, struct line *line)
{
    if (!text->left)
        return false;

    const uint8_t *end = memchr(text->next, '\n', text->left);

    line->start = (const char *)text->next;
    line->size = end ? (size_t)(end - text->next) : text->left;
    line->number++;
    read_bytes(text, line->size + (end != NULL));
    return true;
}

/* What follows the URL on a line about the server `name`; else NULL. */
static const char *after_url(const struct line *line, const struct url_text *name)
{
    const char *word = line->start + strspn(line->start, BLANKS);
    size_t size = strcspn(word, BLANKS "\n");
    struct url_text text;
    struct url url;
    struct ss_error ignored;

    snprintf(text.text, sizeof text.text, "%.*s", (int)size, word);
    if (url_parse(text.text, &url, &ignored) || strcmp(name_of(&url).text, name->text) != 0)
        return NULL;
    return word + size;
}

static ss_status parse_pin(const char *text, const char *path, const struct line *line,
                           uint8_t fingerprint[FINGERPRINT_BYTES], struct ss_error *error)
{
    char word[2 * sizeof(struct key_text)];
    struct ss_error cause;

    text += strspn(text, BLANKS);
    snprintf(word, sizeof word, "%.*s", (int)strcspn(text, "#\n"), text);
    if (fingerprint_parse(word, fingerprint, &cause))
        return ss_fail(error, SS_REFUSED, "%.700s, line %zu: %s", path, line->number, cause.message);
    return SS_OK;
}

ss_status known_server_recall(const struct url *url, uint8_t fingerprint[FINGERPRINT_BYTES], bool *is_known,
                              struct ss_error *error)
{
    char path[PATH_MAX];
    struct writer text = { 0 };
    struct url_text name = name_of(url);
    struct line line = { 0 };
    const char *pin = NULL;
    ss_status status = load(path, &text, error);

    for (struct reader lines = reader_of(text.bytes, text.size); !pin && next_line(&lines, &line);)
        pin = after_url(&line, &name);
    if (pin)
        status = parse_pin(pin, path, &line, fingerprint, error);
    *is_known = pin && !status;
    writer_free(&text);
    return status;
}

static void write_entry(struct writer *text, const struct url_text *name, const uint8_t *fingerprint)
{
    char entry[sizeof *name + sizeof(struct key_text) + 1];
    int size = snprintf(entry, sizeof entry, "%s %s\n", name->text, fingerprint_format(fingerprint).text);

    write_bytes(text, entry, (size_t)size);
}

static void edit(const struct writer *before, const struct url *url, const uint8_t *fingerprint,
                 struct writer *after)
{
    struct url_text name = name_of(url);
    struct line line = { 0 };

    if (!before->size && fingerprint)
        write_bytes(after, HEADING, strlen(HEADING));
    for (struct reader lines = reader_of(before->bytes, before->size); next_line(&lines, &line);) {
        if (!after_url(&line, &name)) {
            write_bytes(after, line.start, line.size);
            write_u8(after, '\n');
        } else if (fingerprint) {
            write_entry(after, &name, fingerprint);
            fingerprint = NULL;
        }
    }
    if (fingerprint)
        write_entry(after, &name, fingerprint);
}

/* With no fingerprint, the server's lines go. */
static ss_status rewrite(const struct url *url, const uint8_t *fingerprint, struct ss_error *error)
{
    char path[PATH_MAX];
    struct writer before = { 0 }, after = { 0 };

    if (home_make_folder("", path, error))
        return error->status;

    int lock = lock_folder(path, LOCK_EX);
    ss_status status = lock < 0 ? disk_fail(error, "lock", path) : load(path, &before, error);

    edit(&before, url, fingerprint, &after);
    if (!status && after.failed)
        status = ss_fail(error, SS_NOMEM, "out of memory");
    if (!status &&
        (after.size != before.size || (after.size && memcmp(after.bytes, before.bytes, after.size) != 0)))
        status = replace_with_bytes(path, after.bytes, after.size, error);
    close_quietly(lock);
    writer_free(&before);
    writer_free(&after);
    return status;
}

ss_status known_server_remember(const struct url *url, const uint8_t fingerprint[FINGERPRINT_BYTES],
                                struct ss_error *error)
{
    return rewrite(url, fingerprint, error);
}

ss_status known_server_forget(const struct url *url, struct ss_error *error)
{
    return rewrite(url, NULL, error);
}
