#include "client/key_source.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/passphrase.h"
#include "client/shell_word.h"
#include "host/key_files.h"

enum {
    PREFIX_REACH = 16 /* SQLSHIELD1, with some space or dashes */
};

void secret_wipe(struct secret *secret)
{
    explicit_bzero(secret, sizeof *secret);
}

/* Makes a key of the line in `secret` if it is one, or has to be. */
static ss_status take_recovery_key(struct secret *secret, bool required, struct ss_error *error)
{
    char text[PASSPHRASE_BYTES_MAX + 1] = "";
    ss_status status = SS_OK;

    memcpy(text, secret->bytes, secret->size);
    /* A passphrase may begin with the program's name, and an I or an L is read as a 1. */
    if (required ||
        (is_recovery_key(text) && text[strcspn(text, "1")] && strcspn(text, "1") <= PREFIX_REACH)) {
        secret_wipe(secret);
        status = recovery_key_parse(text, secret, error);
    }
    explicit_bzero(text, sizeof text);
    return status;
}

ss_status key_source_read(const struct key_source *source, const char *subject, bool is_new,
                          struct secret *secret, struct ss_error *error)
{
    bool is_recovery = source->kind == SLOT_RECOVERY;
    struct question question = {
        .noun = is_recovery ? "recovery key" : "passphrase",
        .subject = subject,
        .file_flag = is_recovery ? "--recovery-key-file" : "--passphrase-file",
        .twice = is_new && !is_recovery,
    };

    *secret = source->secret ? *source->secret : (struct secret){ .kind = source->kind };
    if (source->secret || source->kind == SLOT_NONE || source->kind == SLOT_SEALED)
        return SS_OK;
    if (source->path && source->kind != SLOT_PASSPHRASE)
        return key_file_read(source->path, secret, error);
    if (passphrase_read(source->path, &question, secret, error))
        return error->status;
    return take_recovery_key(secret, is_recovery, error);
}

ss_status new_passphrase_read(const char *path, const char *subject, struct secret *secret,
                              struct ss_error *error)
{
    struct question question = { "passphrase", subject, "--new-passphrase-file", .twice = true };

    *secret = (struct secret){ .kind = SLOT_PASSPHRASE };
    if (passphrase_read(path, &question, secret, error) || take_recovery_key(secret, false, error))
        return error->status;
    if (secret->kind != SLOT_PASSPHRASE)
        return ss_fail(error, SS_INVALID, "that is a recovery key: choose a passphrase of your own");
    return SS_OK;
}

struct key_option key_source_option(const struct key_source *source)
{
    struct key_option option = { "" };
    struct stat file;
    bool can_be_read_again = source->path && lstat(source->path, &file) == 0 && S_ISREG(file.st_mode);

    if (source->kind == SLOT_KEY_FILE && source->path)
        snprintf(option.text, sizeof option.text, " --key-file %s", shell_word(source->path).text);
    else if (source->kind == SLOT_PASSPHRASE || source->kind == SLOT_RECOVERY)
        snprintf(option.text, sizeof option.text, "%s%s%s",
                 source->kind == SLOT_PASSPHRASE ? " --passphrase" : " --recovery-key",
                 can_be_read_again ? "-file " : "", can_be_read_again ? shell_word(source->path).text : "");
    return option;
}

ss_status key_file_obtain(const char *path, struct secret *key, struct key_file *file, struct ss_error *error)
{
    *file = (struct key_file){ 0 };
    if (path)
        snprintf(file->path, sizeof file->path, "%s", path);
    if (path && access(path, F_OK) == 0)
        return key_file_read(path, key, error);
    if (key_generate(SLOT_KEY_FILE, key, error))
        return error->status;

    ss_status status = path ? key_file_write(path, key, error) : key_file_store(key, file->path, error);

    file->is_new = status == SS_OK;
    if (path && status == SS_BUSY) /* another process has just made it */
        return key_file_read(path, key, error);
    return status;
}
