#include "arguments/key_flags.h"

struct key_flag {
    struct flag flag;
    enum slot_kind kind;
    enum key_flags level;
};

static const struct key_flag key_flags[] = {
    { { "--key-file", "FILE", "Use this key file, not those in SQLSHIELD_HOME" },
      SLOT_KEY_FILE,
      OWNER_KEY_FLAGS },
    { { "--passphrase", "", "Ask for the passphrase" }, SLOT_PASSPHRASE, PASSPHRASE_FLAGS },
    { { "--passphrase-file", "FILE", "Read the passphrase from the first line of FILE" },
      SLOT_PASSPHRASE,
      PASSPHRASE_FLAGS },
    { { "--recovery-key", "", "Ask for the recovery key" }, SLOT_RECOVERY, OWNER_KEY_FLAGS },
    { { "--recovery-key-file", "FILE", "Read the recovery key from FILE" }, SLOT_RECOVERY, OWNER_KEY_FLAGS },
    { { "--sealed", "", "Use the key that is sealed to this processor" }, SLOT_SEALED, ALL_KEY_FLAGS },
};

static const struct key_flag *find_key_flag(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(key_flags); i++)
        if (flag_matches(&key_flags[i].flag, word))
            return &key_flags[i];
    return NULL;
}

bool is_key_flag(enum key_flags allowed, const char *word)
{
    const struct key_flag *found = find_key_flag(word);

    return found && found->level <= allowed;
}

ss_status take_key_flag(struct key_source *source, char ***next, struct ss_error *error)
{
    const struct key_flag *found = find_key_flag(**next);
    char *path = NULL;

    if (source->kind != SLOT_NONE)
        return ss_fail(error, SS_INVALID, "%s names a second key, and one is enough", found->flag.spelling);
    if (flag_take_value(&found->flag, next, &path, error))
        return error->status;
    if (path && !*path)
        return ss_fail(error, SS_INVALID, "%s needs a value: FILE", found->flag.spelling);
    *source = (struct key_source){ .kind = found->kind, .path = path };
    return SS_OK;
}

void print_key_flags(FILE *out, enum key_flags allowed)
{
    for (size_t i = 0; i < COUNT_OF(key_flags); i++)
        if (key_flags[i].level <= allowed)
            flag_print(out, &key_flags[i].flag);
}
