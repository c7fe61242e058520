/* keeper_flags.h (untrusted): the flags that name a database's keeper. */
#pragma once

#include "arguments/command_line.h"
#include "keeper/whereabouts.h"

#define KEEPER_URL_FLAG                                                                                      \
    {                                                                                                        \
        "--keeper", "URL", "Where the keeper listens; may be repeated"                                       \
    }
#define KEEPER_KEY_FLAG                                                                                      \
    {                                                                                                        \
        "--keeper-key", "FINGERPRINT", "The keeper's key, as `keeper allow` prints it"                       \
    }
#define KEEPER_NAME_FLAG                                                                                     \
    {                                                                                                        \
        "--keeper-name", "NAME", "The name that `keeper allow` was given"                                    \
    }
#define NO_KEEPER_FLAG                                                                                       \
    {                                                                                                        \
        "--no-keeper", "", "Give up its keeper, for an anchor in SQLSHIELD_HOME"                             \
    }

/* All zeroes stands for none of them. */
struct keeper_flags {
    struct keeper_urls urls;
    struct keeping keeping;
    bool has_key;
};

ss_status keeper_flags_take_key(struct keeper_flags *flags, const char *text, struct ss_error *error);
ss_status keeper_flags_take_name(struct keeper_flags *flags, const char *text, struct ss_error *error);
bool keeper_flags_are_given(const struct keeper_flags *flags);

/* For a database that gets a new anchor. Any failure is a usage error. */
ss_status keeper_flags_choose(const struct keeper_flags *flags, struct anchor_choice *choice,
                              struct ss_error *error);
/* The same from a command line whose syntax has the four flags above, or the first three, from `first` on. */
ss_status keeper_flags_read(const struct command_line *line, size_t first, struct keeper_flags *flags,
                            struct anchor_choice *choice, struct ss_error *error);
/* Keeps the URLs, if there are any, in the home. */
ss_status keeper_flags_remember(const struct keeper_flags *flags, struct ss_error *error);
