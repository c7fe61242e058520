/* internal.h (untrusted): what the client's files share. */
#pragma once

#include "client/maintenance.h"
#include "transport/transport.h"

struct client {
    struct transport *transport;
    struct writer requests; /* not yet sent */
    bool requests_hold_secret;
    struct ss_error error;
    struct client_state state;
    bool lost; /* the transport failed, and `error` says how */
    bool has_notice;
    char notice[4 * SS_MESSAGE_MAX];
    char path[PATH_MAX]; /* "" for a database in memory */
    struct database_info database;
    bool must_close;
    /* The key flags of its opening, for other files. A secret is kept only if it cannot be read again. */
    struct key_source key;
    char key_path[PATH_MAX];
    struct secret kept_secret;
};

/* A client that has opened nothing yet. */
ss_status client_connect(uint64_t heap_size, struct client **client, struct ss_error *error);
/* Forgets an earlier client_cancel. */
void client_start_afresh(struct client *client);
/* key_source_read, of the client's key flags. */
ss_status client_read_key(struct client *client, const char *subject, bool is_new, struct secret *secret);
void client_pass_notice(struct client *from, struct client *to);

/* Sends the request that frame_begin started at `start`, with any before it. With `reply`, waits for the
 * answer, stores it there and points `items` at its items. */
ss_status client_send(struct client *client, size_t start, struct writer *reply, struct reader *items);
/* Reads the items that end every reply, of which `item` is the first, and returns the reply's status. */
ss_status client_end_reply(struct client *client, enum reply_item item, struct reader *items);
ss_status client_out_of_memory(struct client *client);
/* A line more for the notice that has not been taken yet. */
void client_add_notice(struct client *client, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Starts an OPEN or OPEN_FILE with the fields that they share. */
size_t client_begin_open(struct client *client, enum frame_type type, const struct client_options *options);
/* Adds a secret to the request, which is wiped once sent. One string of `text_size` bytes may follow. */
void client_write_secret(struct client *client, const struct secret *secret, size_t text_size);

struct image {
    const struct new_file *file;
    uint64_t written, size;
};

/* Where a reply's items go; NULL for those that it cannot hold. */
struct answer {
    struct database_info *database;
    struct key_slots *keys;
    struct verification *verification;
    struct image *image;
};

/* Sends a request that is not SQL, and reads all of its reply. */
ss_status client_request(struct client *client, size_t start, struct answer answer);
ss_status client_request_file(struct client *client, const char *path, const struct client_options *options,
                              enum purpose purpose, const struct secret *secret);

ss_status client_open_file(struct client *client, const char *target, const struct client_options *options);
/* Succeeds too if another process was quicker. Leaves in `secret` what to open the file with. */
ss_status client_create_file(struct client *client, const char *target, const struct client_options *options,
                             struct secret *secret);
/* A new database with the contents of the client's schema. Only one under the client's own key is announced.
 */
ss_status client_create_copy(struct client *client, const char *schema, const char *target,
                             const struct key_source *key, bool replaces);

struct other_file {
    const char *path;     /* the real one */
    enum purpose purpose; /* to write, the schema is copied to the file; else the file to the schema */
    const uint8_t *id;
    const struct secret *secret;
};

ss_status client_transfer(struct client *client, const char *schema, const struct other_file *other);

/* False unless the home expects a database at `path`. */
bool recall_database(const char *path, uint8_t id[DATABASE_ID_BYTES]);
/* Before a database is put where there is none: a log under its name may be all that holds another's commits.
 */
ss_status set_stray_log_aside(struct client *client, const char *database);
/* The enclave knows a new file by its temporary name, which means nothing to the user. */
void name_the_destination(struct ss_error *error, const struct new_file *file);
