#include "host/places.h"

#include <errno.h>
#include <string.h>

#include <openssl/sha.h>

#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/real_path.h"
#include "host/record.h"

#define PLACE_MAGIC "sqlshield place\0"

enum {
    PLACE_NAME_BYTES = 16,
    PLACE_BYTES_MAX = 2 * PATH_MAX
};

struct place {
    char database[PATH_MAX];
    char file[PATH_MAX];
};

static ss_status locate(const char *path, struct place *place, struct ss_error *error)
{
    uint8_t digest[CHECKSUM_BYTES];
    char name[sizeof "places/" + 2 * PLACE_NAME_BYTES] = "places/";
    ss_status status = real_path(path, place->database, error);

    if (status != SS_OK)
        return status;
    if (!SHA256((const uint8_t *)place->database, strlen(place->database), digest))
        return ss_fail(error, SS_NOMEM, "out of memory");
    hex_encode(digest, PLACE_NAME_BYTES, name + strlen(name));
    return home_path(name, place->file, error);
}

static bool load(const struct place *place, uint8_t id[DATABASE_ID_BYTES])
{
    struct writer record = { 0 };
    struct reader fields;
    bool known = read_file(place->file, PLACE_BYTES_MAX, &record) &&
                 record_open(record.bytes, record.size, PLACE_MAGIC, &fields) == RECORD_SOUND;

    if (known) {
        const uint8_t *stored = read_bytes(&fields, DATABASE_ID_BYTES);

        known = strcmp(read_string(&fields, NULL), place->database) == 0 && reader_finished(&fields);
        if (known)
            memcpy(id, stored, DATABASE_ID_BYTES);
    }
    writer_free(&record);
    return known;
}

static ss_status store(const struct place *place, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error)
{
    struct writer record = { 0 };
    char folder[PATH_MAX];

    if (home_make_folder("places", folder, error) != SS_OK)
        return SS_HOST;
    record_begin(&record, PLACE_MAGIC);
    write_bytes(&record, id, DATABASE_ID_BYTES);
    write_text(&record, place->database);

    ss_status status = record_end(&record) ? replace_with_bytes(place->file, record.bytes, record.size, error)
                                           : disk_fail(error, "write", place->file);
    writer_free(&record);
    return status;
}

bool place_recall(const char *path, uint8_t id[DATABASE_ID_BYTES])
{
    struct place place;
    struct ss_error ignored;

    return locate(path, &place, &ignored) == SS_OK && load(&place, id);
}

ss_status place_remember(const char *path, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error)
{
    struct place place;
    uint8_t known[DATABASE_ID_BYTES];
    ss_status status = locate(path, &place, error);

    if (status != SS_OK || (load(&place, known) && memcmp(known, id, sizeof known) == 0))
        return status;
    status = store(&place, id, error);
    return status == SS_HOST && (errno == EROFS || errno == EACCES || errno == EPERM) ? SS_OK : status;
}
