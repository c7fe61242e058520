#include "host/key_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "host/byte_order_mark.h"
#include "host/disk.h"
#include "host/home.h"
#include "host/new_file.h"
#include "host/record.h"

enum {
    KEY_TEXT_MAX = 4096
};

ss_status key_generate(enum slot_kind kind, struct secret *key, struct ss_error *error)
{
    *key = (struct secret){ .kind = kind, .size = SECRET_KEY_BYTES };
    if (RAND_priv_bytes(key->bytes, SECRET_KEY_BYTES) != 1)
        return ss_fail(error, SS_HOST, "the system gives no random numbers");
    return SS_OK;
}

ss_status key_file_path(const uint8_t name[KEY_NAME_BYTES], char path[PATH_MAX], struct ss_error *error)
{
    char digits[2 * KEY_NAME_BYTES + 1], relative[PATH_MAX];

    hex_encode(name, KEY_NAME_BYTES, digits);
    format_path(relative, "keys/%s.key", digits);
    return home_path(relative, path, error);
}

ss_status key_file_write(const char *path, const struct secret *key, struct ss_error *error)
{
    uint8_t name[KEY_NAME_BYTES];
    char key_digits[2 * SECRET_KEY_BYTES + 1], name_digits[2 * KEY_NAME_BYTES + 1], text[KEY_TEXT_MAX];

    if (!name_key(key->bytes, name))
        return ss_fail(error, SS_NOMEM, "out of memory");
    hex_encode(key->bytes, SECRET_KEY_BYTES, key_digits);
    hex_encode(name, KEY_NAME_BYTES, name_digits);
    snprintf(text, sizeof text,
             "# This key opens a sqlshield database. Keep it secret, and keep a copy in a safe place.\n"
             "sqlshield key file: 1\nkey: %s\nname: %s\n",
             key_digits, name_digits);

    ss_status status = publish_bytes(path, text, strlen(text), error);
    explicit_bzero(key_digits, sizeof key_digits);
    explicit_bzero(text, sizeof text);
    return status;
}

static bool holds_key(const char *path, const struct secret *key)
{
    struct secret found;
    struct ss_error ignored;
    bool same = key_file_read(path, &found, &ignored) == SS_OK &&
                CRYPTO_memcmp(found.bytes, key->bytes, SECRET_KEY_BYTES) == 0;

    explicit_bzero(&found, sizeof found);
    return same;
}

ss_status key_file_store(const struct secret *key, char path[PATH_MAX], struct ss_error *error)
{
    uint8_t name[KEY_NAME_BYTES];

    if (!name_key(key->bytes, name))
        return ss_fail(error, SS_NOMEM, "out of memory");
    if (home_make_folder("keys", path, error) != SS_OK || key_file_path(name, path, error) != SS_OK)
        return SS_HOST;

    ss_status status = key_file_write(path, key, error);
    if (status != SS_BUSY)
        return status;
    if (!holds_key(path, key))
        return ss_fail(error, SS_HOST, "%s exists and does not hold this key; move it away first", path);
    return sync_folder_of(path) ? SS_OK : disk_fail(error, "sync the folder of", path);
}

/* A pipe is read to its end, but one that nobody has opened for writing is not waited for. */
static ssize_t read_text(const char *path, char text[KEY_TEXT_MAX])
{
    int descriptor = open_without_waiting(path, O_RDONLY);
    ssize_t size = 0, count = descriptor < 0 || fcntl(descriptor, F_SETFL, 0) != 0 ? -1 : 1;

    while (count > 0 && size < KEY_TEXT_MAX - 1) {
        count = TEMP_FAILURE_RETRY(read(descriptor, text + size, (size_t)(KEY_TEXT_MAX - 1 - size)));
        size += count;
    }
    close_quietly(descriptor);
    return count < 0 ? -1 : size;
}

/* Leaves what matters, in lower case: no byte order mark, comments or white space. */
static void condense(char *text, size_t size)
{
    size_t kept = 0;
    bool in_comment = false;

    for (size_t i = byte_order_mark_size(text, size); i < size; i++) {
        unsigned char byte = (unsigned char)text[i];

        in_comment = byte == '#' || (in_comment && byte != '\n' && byte != '\r');
        if (!in_comment && !isspace(byte))
            text[kept++] = (char)(byte ? tolower(byte) : '?');
    }
    text[kept] = '\0';
}

/* Returns what is wrong, or NULL. */
static const char *parse_key_file(const char *text, struct secret *key)
{
    char version[10], key_digits[2 * SECRET_KEY_BYTES + 1], name_digits[2 * KEY_NAME_BYTES + 1], extra;
    uint8_t stated_name[KEY_NAME_BYTES], name[KEY_NAME_BYTES];
    int fields = sscanf(text, "sqlshieldkeyfile:%9[0-9]key:%64[0-9a-f]name:%16[0-9a-f]%c", version,
                        key_digits, name_digits, &extra);
    bool sound = fields == 3 && hex_decode(key_digits, key->bytes, SECRET_KEY_BYTES) &&
                 hex_decode(name_digits, stated_name, KEY_NAME_BYTES) && name_key(key->bytes, name) &&
                 memcmp(name, stated_name, KEY_NAME_BYTES) == 0;

    explicit_bzero(key_digits, sizeof key_digits);
    key->kind = SLOT_KEY_FILE;
    key->size = SECRET_KEY_BYTES;
    if (fields < 1)
        return "is not a sqlshield key file or a recovery key: check the name, and that it is saved as plain "
               "UTF-8 text";
    if (strcmp(version, "1") != 0)
        return "is a key file of a later release; upgrade sqlshield";
    return sound ? NULL : "is a damaged key file; use another copy of it";
}

static ss_status parse(const char *path, char *text, size_t size, struct secret *key, struct ss_error *error)
{
    condense(text, size);
    if (is_recovery_key(text))
        return recovery_key_parse(text, key, error);

    const char *fault = parse_key_file(text, key);
    return fault ? ss_fail(error, SS_REFUSED, "%s %s", path, fault) : SS_OK;
}

ss_status key_file_read(const char *path, struct secret *key, struct ss_error *error)
{
    char text[KEY_TEXT_MAX] = "";
    ssize_t size = read_text(path, text);

    *key = (struct secret){ .kind = SLOT_NONE };
    ss_status status =
        size < 0 ? disk_fail(error, "read the key file", path) : parse(path, text, (size_t)size, key, error);
    explicit_bzero(text, sizeof text);
    if (status == SS_OK)
        return SS_OK;
    explicit_bzero(key, sizeof *key);
    return error->status = SS_REFUSED;
}
