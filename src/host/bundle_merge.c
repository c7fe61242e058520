#include "host/bundle_merge.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include <openssl/sha.h>

#include "host/anchor_file.h"
#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/record.h"

enum {
    MARK_BYTES = 8
};

struct member {
    const char *name;
    const char *bytes; /* NULL for a file that the bundle lacks */
    size_t size;
};

struct merge {
    struct reader files;
    struct bundle_report *report;
    struct ss_error *error;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void bundle_count_file(struct bundle_report *report, const char *name)
{
    report->files++;
    report->keys += starts_with(name, "keys/");
    report->anchors += starts_with(name, "anchors/");
}

static bool stays_inside(const char *name)
{
    char framed[PATH_MAX];

    return format_path(framed, "/%s/", name) && !strstr(framed, "//") && !strstr(framed, "/./") &&
           !strstr(framed, "/../");
}

/* False at the end; a malformed member fails the reader. */
static bool next_member(struct reader *files, struct member *member)
{
    size_t length;

    if (!files->left)
        return false;
    member->name = read_string(files, &length);
    member->bytes = read_string(files, &member->size);
    if (strlen(member->name) != length || !stays_inside(member->name))
        files->failed = true;
    return !files->failed;
}

static struct member find_member(struct reader files, const char *name)
{
    struct member member;

    while (next_member(&files, &member))
        if (strcmp(member.name, name) == 0)
            return member;
    return (struct member){ .name = name };
}

enum presence {
    ABSENT,
    SAME,
    DIFFERENT
};

static enum presence presence_in_home(const char *name, const struct member *member)
{
    char path[PATH_MAX];
    struct writer contents = { 0 };
    struct ss_error ignored;
    enum presence presence = DIFFERENT;

    if (home_path(name, path, &ignored) != SS_OK)
        return ABSENT; /* writing it will say why */
    if (!read_file(path, member->size, &contents))
        presence = errno == ENOENT ? ABSENT : DIFFERENT;
    else if (member->bytes && contents.size == member->size &&
             memcmp(contents.bytes, member->bytes, member->size) == 0)
        presence = SAME;
    if (contents.bytes)
        explicit_bzero(contents.bytes, contents.size);
    writer_free(&contents);
    return presence;
}

/* Counts the file in `written`, unless it is there already. */
static ss_status put(struct merge *merge, const char *name, const struct member *member, size_t *written)
{
    char folder[PATH_MAX], path[PATH_MAX];

    if (!member->bytes)
        return SS_OK;
    if (presence_in_home(name, member) == SAME) {
        merge->report->unchanged++;
        return SS_OK;
    }
    ++*written;
    folder_of(name, folder);
    if (home_make_folder(strchr(name, '/') ? folder : "", path, merge->error) != SS_OK ||
        home_path(name, path, merge->error) != SS_OK)
        return SS_HOST;
    return publish_bytes(path, member->bytes, member->size, merge->error);
}

/* Made from the contents, so that importing twice adds nothing. */
static ss_status mark_of(const struct member *members, size_t count, char mark[2 * MARK_BYTES + 1],
                         struct ss_error *error)
{
    uint8_t digests[2 * CHECKSUM_BYTES] = { 0 };

    for (size_t i = 0; i < count; i++)
        if (!SHA256((const uint8_t *)members[i].bytes, members[i].size, digests + CHECKSUM_BYTES) ||
            !SHA256(digests, sizeof digests, digests))
            return ss_fail(error, SS_NOMEM, "out of memory");
    hex_encode(digests, MARK_BYTES, mark);
    return SS_OK;
}

static ss_status set_aside(struct merge *merge, const struct member *member)
{
    char mark[2 * MARK_BYTES + 1], name[PATH_MAX];

    if (mark_of(member, 1, mark, merge->error) != SS_OK)
        return SS_NOMEM;
    if (!format_path(name, "%s.imported-%s", member->name, mark))
        return disk_fail(merge->error, "write", member->name);
    return put(merge, name, member, &merge->report->set_aside);
}

static ss_status merge_anchor(struct merge *merge, const struct member *member, const uint8_t *id,
                              const uint8_t *value)
{
    uint8_t current[ANCHOR_BYTES];
    int64_t result = HOST_CONFLICT;

    while (result == HOST_CONFLICT) {
        result = anchor_file_read(id, false, current, merge->error);
        if (result == HOST_FAILED)
            return set_aside(merge, member); /* the damaged one may have been ahead of it */
        if (memcmp(current, value, ANCHOR_BYTES) == 0 ||
            anchor_commit_number(current) > anchor_commit_number(value)) {
            merge->report->unchanged++;
            return SS_OK;
        }
        if (result == 0 && anchor_commit_number(current) == anchor_commit_number(value))
            return set_aside(merge, member);
        result = anchor_file_move(id, current, value, merge->error);
    }
    merge->report->added++;
    return result == 0 ? SS_OK : SS_HOST;
}

/* A log and its head go in together, under their own names if they can and otherwise as a chain of their own.
 */
static ss_status put_chain(struct merge *merge, const struct member pair[2])
{
    char mark[2 * MARK_BYTES + 1], name[PATH_MAX];
    bool fits = presence_in_home(pair[0].name, &pair[0]) != DIFFERENT &&
                presence_in_home(pair[1].name, &pair[1]) != DIFFERENT;
    ss_status status = mark_of(pair, 2, mark, merge->error);

    for (size_t i = 0; status == SS_OK && i < 2; i++) {
        format_path(name, "logs/imported-%s%s", mark, strrchr(pair[i].name, '.'));
        status = put(merge, fits ? pair[i].name : name, &pair[i], &merge->report->added);
    }
    return status;
}

static ss_status merge_chain(struct merge *merge, const struct member *member, const char *suffix)
{
    char log[PATH_MAX], head[PATH_MAX], folder[PATH_MAX];
    int stem = (int)(suffix - member->name);

    if (!format_path(log, "%.*s.log", stem, member->name) ||
        !format_path(head, "%.*s.head", stem, member->name))
        return disk_fail(merge->error, "write", member->name);
    const struct member pair[2] = { find_member(merge->files, log), find_member(merge->files, head) };
    if (pair[0].bytes && strcmp(suffix, ".head") == 0)
        return SS_OK; /* it goes with its log */

    if (home_make_folder("logs", folder, merge->error) != SS_OK)
        return SS_HOST;
    int lock = lock_folder(folder, LOCK_EX);
    ss_status status = lock < 0 ? disk_fail(merge->error, "lock", folder) : put_chain(merge, pair);
    close_quietly(lock);
    return status;
}

static ss_status merge_member(struct merge *merge, const struct member *member)
{
    uint8_t id[DATABASE_ID_BYTES], value[ANCHOR_BYTES];
    const char *suffix = strrchr(member->name, '.');

    if (anchor_file_parse(member->name, (const uint8_t *)member->bytes, member->size, id, value))
        return merge_anchor(merge, member, id, value);
    if (starts_with(member->name, "logs/") && suffix &&
        (strcmp(suffix, ".log") == 0 || strcmp(suffix, ".head") == 0))
        return merge_chain(merge, member, suffix);
    if (presence_in_home(member->name, member) != DIFFERENT)
        return put(merge, member->name, member, &merge->report->added);
    if (!starts_with(member->name, "places/"))
        return set_aside(merge, member);
    merge->report->unchanged++; /* this machine knows best what is at its own paths */
    return SS_OK;
}

ss_status bundle_merge(struct reader files, struct bundle_report *report, struct ss_error *error)
{
    struct merge merge = { .files = files, .report = report, .error = error };
    struct reader check = files;
    struct member member;
    ss_status status = SS_OK;

    while (next_member(&check, &member))
        bundle_count_file(report, member.name);
    if (!reader_finished(&check))
        return ss_fail(error, SS_INVALID, "the bundle is malformed, or names a file outside the home");
    while (status == SS_OK && next_member(&files, &member))
        status = merge_member(&merge, &member);
    return status;
}
