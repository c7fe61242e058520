#include "keeper/whereabouts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "channel/identity.h"
#include "common/host_calls.h"
#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/record.h"

enum {
    FILE_BYTES_MAX = 64 * 1024
};

ss_status keeper_urls_add(struct keeper_urls *urls, const char *text, struct ss_error *error)
{
    if (urls->count == KEEPER_URLS_MAX)
        return ss_fail(error, SS_INVALID, "a keeper has %d URLs at most", KEEPER_URLS_MAX);
    if (url_parse(text, &urls->urls[urls->count], error))
        return error->status;
    if (urls->urls[urls->count].kind != LINK_TCP)
        return ss_fail(error, SS_INVALID, "a keeper's URL is tcp://HOST:PORT");
    urls->count++;
    return SS_OK;
}

static ss_status path_of(const uint8_t *fingerprint, char path[PATH_MAX], struct ss_error *error)
{
    char name[sizeof "keepers/" + 2 * (size_t)KEEPER_FINGERPRINT_BYTES];

    hex_encode(fingerprint, KEEPER_FINGERPRINT_BYTES, stpcpy(name, "keepers/"));
    return home_path(name, path, error);
}

ss_status keeper_urls_remember(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES],
                               const struct keeper_urls *urls, struct ss_error *error)
{
    char path[PATH_MAX], text[KEEPER_URLS_MAX * (URL_BYTES + 1)], *end = text;

    for (size_t i = 0; i < urls->count; i++)
        end = stpcpy(stpcpy(end, url_format(&urls->urls[i]).text), "\n");
    if (home_make_folder("keepers", path, error) || path_of(fingerprint, path, error))
        return error->status;
    return replace_with_bytes(path, text, (size_t)(end - text), error);
}

ss_status keeper_urls_recall(const uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES], struct keeper_urls *urls,
                             struct ss_error *error)
{
    char path[PATH_MAX];
    struct writer text = { 0 };

    urls->count = 0;
    if (path_of(fingerprint, path, error))
        return error->status;
    if (!read_file(path, FILE_BYTES_MAX, &text) && errno != ENOENT) {
        writer_free(&text);
        return disk_fail(error, "read", path);
    }
    for (char *rest = (char *)text.bytes, *word = NULL; (word = strsep(&rest, " \t\r\n"));)
        if (*word)
            keeper_urls_add(urls, word, error);
    writer_free(&text);
    if (urls->count)
        return SS_OK;
    return ss_fail(error, SS_HOST,
                   "SQLSHIELD_HOME has no address for it. Run: sqlshield keeper locate %s URL",
                   fingerprint_format(fingerprint).text);
}

bool keeping_of_file(const char *path, struct keeping *keeping)
{
    uint8_t start[HEADER_ANCHOR_AT + 2 * sizeof *keeping];
    int file = open_regular(path, O_RDONLY);
    bool is_named = false;

    for (uint64_t place = 0; file >= 0 && place < 2 && !is_named; place++) {
        struct reader reader = reader_of(start + HEADER_ANCHOR_AT, sizeof start - HEADER_ANCHOR_AT);

        if (read_at(file, start, sizeof start, place * HEADER_BYTES) != sizeof start ||
            memcmp(start, FILE_MAGIC, sizeof FILE_MAGIC) != 0 || read_u8(&reader) != ANCHOR_AT_A_KEEPER)
            continue;
        read_u8(&reader);
        read_keeping(&reader, keeping);
        is_named = !reader.failed;
    }
    close_quietly(file);
    return is_named;
}
