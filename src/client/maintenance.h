/* maintenance.h (untrusted): what a client can ask of a database file beside SQL. The purpose that the file
 * was opened for decides which of these it may (docs/protocol.md). */
#pragma once

#include "client/client.h"
#include "host/new_file.h"

struct key_slot {
    uint32_t number;
    enum slot_kind kind;
    uint8_t name[KEY_NAME_BYTES];
    int64_t added; /* in milliseconds since 1970 */
    bool opened_session;
    char label[KEY_LABEL_BYTES_MAX + 1];
};

struct key_slots {
    struct key_slot slots[KEY_SLOTS_MAX];
    size_t count;
};

ss_status client_list_keys(struct client *client, struct key_slots *keys);
ss_status client_add_key(struct client *client, const struct secret *secret, const char *label,
                         uint32_t *number);
/* Encrypts everything under a new data key, which the slot `removed`, unless that is 0, does not get. */
ss_status client_rotate_key(struct client *client, uint32_t removed);

/* Whether the home has a key file that opens the slot, and where. */
bool home_holds_key(const struct key_slot *slot, char path[PATH_MAX]);
bool home_holds_any_key(const struct key_slots *keys);

struct user_info {
    char name[USER_NAME_BYTES_MAX + 1];
    enum role role;
    enum credential_kind kind;
    uint8_t public_key[PUBLIC_KEY_BYTES]; /* zeroes with a password */
    int64_t added;                        /* in milliseconds since 1970 */
};

/* All zeroes is an empty one. `users` is the caller's to free. */
struct user_list {
    struct user_info *users;
    size_t count;
};

struct served {
    uint8_t server_key[PUBLIC_KEY_BYTES];
    bool awaits_claim;
};

struct damage {
    uint64_t first_page, last_page;
    char *owner; /* the table or index, or "" */
};

/* All zeroes is one that has not begun. */
struct verification {
    uint64_t pages_checked, page_count;
    bool has_more;
    struct damage *damage; /* in the order of the pages */
    size_t damage_count;
};

/* Checks some more pages. Repeat it while `has_more`; the last step fails if anything is wrong. */
ss_status client_verify_step(struct client *client, struct verification *verification);
void verification_free(struct verification *verification);

/* Takes the bytes of an image in order. */
struct image_sink {
    ss_status (*take)(void *context, const void *bytes, size_t size, struct ss_error *error);
    void *context;
};

/* new_file_begin, for a copy of the client's database: neither may have the name of the other's log, and the
 * copy may not take the place of the client's secret. */
ss_status client_begin_copy(const struct client *client, struct new_file *file, const char *destination,
                            struct ss_error *error);
/* Fills a file that has just been begun with a backup of a database, or a database from a backup. */
ss_status client_copy(struct client *client, const struct new_file *file, struct database_info *copy);

/* After a restore over a database: its log would only keep the new one from having any. */
void remove_log_of_replaced(const char *database);
