#include "host/places.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <openssl/sha.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/real_path.h"
#include "host/record.h"

#define PLACE_MAGIC "sqlshield place\0"

enum {
    PLACE_NAME_BYTES = 16,
    PLACE_BYTES_MAX = 2 * PATH_MAX,
    SUPERSEDED_MAX = 128
};

struct place {
    char database[PATH_MAX];
    char file[PATH_MAX];
    uint8_t id[DATABASE_ID_BYTES];
    uint8_t superseded[SUPERSEDED_MAX][DATABASE_ID_BYTES]; /* the latest first */
    size_t superseded_count;
};

/* Whoever controls the disk can put a link anywhere in a path, so it has a place as it was typed, beside that
 * of the file that it leads to. Mostly the two are one. */
enum spelling {
    AS_TYPED,
    REAL,
    SPELLINGS
};

static ss_status typed_path(const char *path, char typed[PATH_MAX], struct ss_error *error)
{
    char *folder = *path == '/' ? NULL : get_current_dir_name(), whole[PATH_MAX], *rest = whole;
    bool known = (*path == '/' || folder) && format_path(whole, "%s/%s", folder ? folder : "", path);
    char *end = typed;

    free(folder);
    *end = '\0';
    for (const char *name = NULL; known && (name = strsep(&rest, "/"));)
        if (*name && strcmp(name, ".") != 0)
            end = stpcpy(stpcpy(end, "/"), name);
    return known ? SS_OK : disk_fail(error, "find", path);
}

static ss_status locate(const char *path, enum spelling spelling, struct place *place, struct ss_error *error)
{
    uint8_t digest[CHECKSUM_BYTES];
    char name[sizeof "places/" + 2 * PLACE_NAME_BYTES] = "places/";
    ss_status status = (spelling == REAL ? real_path : typed_path)(path, place->database, error);

    if (status != SS_OK)
        return status;
    if (!SHA256((const uint8_t *)place->database, strlen(place->database), digest))
        return ss_fail(error, SS_NOMEM, "out of memory");
    hex_encode(digest, PLACE_NAME_BYTES, name + strlen(name));
    return home_path(name, place->file, error);
}

static bool load(struct place *place)
{
    struct writer record = { 0 };
    struct reader fields;
    bool known = read_file(place->file, PLACE_BYTES_MAX, &record) &&
                 record_open(record.bytes, record.size, PLACE_MAGIC, &fields) == RECORD_SOUND;

    place->superseded_count = 0;
    if (known) {
        read_into(&fields, place->id, DATABASE_ID_BYTES);
        known = strcmp(read_string(&fields, NULL), place->database) == 0;
        while (known && fields.left >= DATABASE_ID_BYTES && place->superseded_count < SUPERSEDED_MAX)
            read_into(&fields, place->superseded[place->superseded_count++], DATABASE_ID_BYTES);
        known = known && reader_finished(&fields);
    }
    writer_free(&record);
    return known;
}

static ss_status store(const struct place *place, struct ss_error *error)
{
    struct writer record = { 0 };
    char folder[PATH_MAX];

    if (home_make_folder("places", folder, error) != SS_OK)
        return SS_HOST;
    record_begin(&record, PLACE_MAGIC);
    write_bytes(&record, place->id, DATABASE_ID_BYTES);
    write_text(&record, place->database);
    write_bytes(&record, place->superseded, place->superseded_count * DATABASE_ID_BYTES);

    ss_status status = record_end(&record) ? replace_with_bytes(place->file, record.bytes, record.size, error)
                                           : disk_fail(error, "write", place->file);
    writer_free(&record);
    return status;
}

static bool find(const char *path, enum spelling spelling, struct place *place)
{
    struct ss_error ignored;

    return locate(path, spelling, place, &ignored) == SS_OK && load(place);
}

bool place_recall(const char *path, uint8_t id[DATABASE_ID_BYTES])
{
    struct place place;
    bool known = find(path, AS_TYPED, &place) || find(path, REAL, &place);

    if (known)
        memcpy(id, place.id, DATABASE_ID_BYTES);
    return known;
}

bool place_has_superseded(const char *path, const uint8_t id[DATABASE_ID_BYTES])
{
    struct place place;

    for (enum spelling spelling = 0; spelling < SPELLINGS; spelling++)
        for (size_t left = find(path, spelling, &place) ? place.superseded_count : 0; left; left--)
            if (memcmp(place.superseded[left - 1], id, DATABASE_ID_BYTES) == 0)
                return true;
    return false;
}

static ss_status update(const char *path, enum spelling spelling, const uint8_t id[DATABASE_ID_BYTES],
                        bool supersedes, struct ss_error *error)
{
    struct place place;
    ss_status status = locate(path, spelling, &place, error);
    bool known = status == SS_OK && load(&place);

    if (status != SS_OK || (known && memcmp(place.id, id, DATABASE_ID_BYTES) == 0))
        return status;
    if (known && supersedes) {
        memmove(place.superseded + 1, place.superseded, sizeof place.superseded - DATABASE_ID_BYTES);
        memcpy(place.superseded[0], place.id, DATABASE_ID_BYTES);
        place.superseded_count += place.superseded_count < SUPERSEDED_MAX;
    }
    memcpy(place.id, id, DATABASE_ID_BYTES);
    status = store(&place, error);
    return status == SS_HOST && (errno == EROFS || errno == EACCES || errno == EPERM) ? SS_OK : status;
}

ss_status place_remember(const char *path, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error)
{
    return update(path, AS_TYPED, id, false, error) ? error->status : update(path, REAL, id, false, error);
}

ss_status place_supersede(const char *path, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error)
{
    return update(path, AS_TYPED, id, true, error) ? error->status : update(path, REAL, id, true, error);
}
