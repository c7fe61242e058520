/* settings.h (untrusted): what a server is told. One table drives its flags, its configuration file and the
 * help. */
#pragma once

#include "arguments/keeper_flags.h"
#include "client/users.h"
#include "link/url.h"

enum {
    LISTEN_URLS_MAX = 15,
    FIRST_OWNERS_MAX = 16,
    SERVE_SETTING_COUNT = 18
};

struct serve_settings {
    struct client_options database;
    struct server_limits limits;
    bool enters_for_each;
    struct url urls[LISTEN_URLS_MAX];
    size_t url_count;
    struct url metrics; /* its host is "" if there are to be none */
    struct user_info owners[FIRST_OWNERS_MAX];
    size_t owner_count;
    struct keeper_flags keeper;
    /* NULL, or a benchmark's: it returns what the hub is to call in place of the enclave's engine. */
    struct hub_engine *(*wrap_engine)(struct hub_engine *engine);
};

struct serve_setting {
    struct flag flag; /* without the dashes, its name in the file */
    /* A flag that takes no value gives "". */
    ss_status (*take)(struct serve_settings *settings, const char *value, struct ss_error *error);
    bool may_repeat;
};

extern const struct serve_setting serve_setting_table[SERVE_SETTING_COUNT];

/* Those that need no flag. It has no URL yet. */
struct serve_settings serve_defaults(void);

/* `what` is a plural, for the complaint. */
ss_status parse_count_of(const char *text, const char *what, size_t least, size_t most, uint64_t *number,
                         struct ss_error *error);
ss_status parse_duration(const char *text, uint64_t *milliseconds, struct ss_error *error);
