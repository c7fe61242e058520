/* ocall_key.c (untrusted): the OCALL that finds a key file in the home. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/host_calls.h"
#include "host/failure.h"
#include "host/key_files.h"
#include "sqlshield_u.h"

static int64_t find_key(const uint8_t *name, struct secret *key, struct ss_error *error)
{
    char path[PATH_MAX];
    uint8_t found_name[KEY_NAME_BYTES];

    if (key_file_path(name, path, error) != SS_OK)
        return HOST_MISSING;
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        ss_fail(error, SS_REFUSED, "the key file %s is missing", path);
        return HOST_MISSING;
    }
    if (key_file_read(path, key, error) != SS_OK)
        return HOST_FAILED;
    if (name_key(key->bytes, found_name) && memcmp(found_name, name, KEY_NAME_BYTES) == 0)
        return 0;
    ss_fail(error, SS_REFUSED, "the key file %s holds another key than its name says", path);
    return HOST_FAILED;
}

void ocall_key_file(const uint8_t *name, uint8_t *key, int64_t *result)
{
    struct secret found;

    *result = find_key(name, &found, last_failure());
    if (*result == 0)
        memcpy(key, found.bytes, SECRET_KEY_BYTES);
    else
        memset(key, 0, SECRET_KEY_BYTES);
    explicit_bzero(&found, sizeof found);
}
