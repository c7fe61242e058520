#include "arguments/keeper_flags.h"

#include <string.h>

#include "channel/identity.h"

enum {
    URL,
    KEY,
    NAME,
    NO_KEEPER
};

ss_status keeper_flags_take_key(struct keeper_flags *flags, const char *text, struct ss_error *error)
{
    flags->has_key = true;
    if (!fingerprint_parse(text, flags->keeping.fingerprint, error))
        return SS_OK;
    return ss_fail(
        error, SS_INVALID,
        "that is not a keeper's fingerprint, which is sha256: and 64 hexadecimal digits, as `sqlshield "
        "keeper allow` prints it");
}

ss_status keeper_flags_take_name(struct keeper_flags *flags, const char *text, struct ss_error *error)
{
    if (!is_kept_name(text))
        return ss_fail(
            error, SS_INVALID,
            "'%.80s' is not a name for a database: use 1 to %d letters, digits and ._-, and start with a "
            "letter or a digit",
            text, KEPT_NAME_BYTES_MAX);
    memcpy(flags->keeping.name, text, strlen(text) + 1);
    return SS_OK;
}

bool keeper_flags_are_given(const struct keeper_flags *flags)
{
    return flags->urls.count || flags->has_key || *flags->keeping.name;
}

ss_status keeper_flags_choose(const struct keeper_flags *flags, struct anchor_choice *choice,
                              struct ss_error *error)
{
    *choice = (struct anchor_choice){ 0 };
    if (!keeper_flags_are_given(flags))
        return SS_OK;
    if (!flags->has_key || !*flags->keeping.name)
        return ss_fail(error, SS_INVALID,
                       "a new keeper takes both --keeper-key and --keeper-name, which its operator gets from "
                       "`sqlshield keeper allow`");
    *choice = (struct anchor_choice){ .kind = ANCHOR_AT_A_KEEPER, .keeping = flags->keeping };
    return SS_OK;
}

ss_status keeper_flags_read(const struct command_line *line, size_t first, struct keeper_flags *flags,
                            struct anchor_choice *choice, struct ss_error *error)
{
    const char *const *values = line->values + first;

    *flags = (struct keeper_flags){ 0 };
    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++)
        if (use->flag == first + URL && keeper_urls_add(&flags->urls, use->value, error))
            return error->status;
    if ((values[KEY] && keeper_flags_take_key(flags, values[KEY], error)) ||
        (values[NAME] && keeper_flags_take_name(flags, values[NAME], error)))
        return error->status;
    if (!values[NO_KEEPER])
        return keeper_flags_choose(flags, choice, error);
    *choice = (struct anchor_choice){ .kind = ANCHOR_IN_A_FILE };
    return keeper_flags_are_given(flags)
               ? ss_fail(error, SS_INVALID, "--no-keeper goes with no flag that names one")
               : SS_OK;
}

ss_status keeper_flags_remember(const struct keeper_flags *flags, struct ss_error *error)
{
    return flags->urls.count ? keeper_urls_remember(flags->keeping.fingerprint, &flags->urls, error) : SS_OK;
}
