/* internal.h (untrusted): what the client's files share. */
#pragma once

#include "client/keeper.h"
#include "client/locked.h"
#include "client/maintenance.h"
#include "common/payload.h"
#include "link/url.h"
#include "transport/transport.h"

/* Replies that have come. Those from `taken` to `whole` are complete, and not yet handed out. */
struct inbox {
    struct writer frames;
    size_t taken, newest, whole;
};

struct pipeline {
    struct writer statements; /* a pointer for each execution that was sent */
    size_t taken;             /* bytes of those */
    bool is_chain_broken;     /* the enclave's last reply will not be that to the last statement_send */
};

struct kv_state {
    struct payload_cipher cipher;
    struct writer reply, value;
    bool has_greeted, server_encrypts;
};

struct client {
    struct transport *transport;
    struct writer requests;        /* not yet sent */
    struct reader payload_to_send; /* behind them */
    size_t unanswered;
    bool requests_hold_secret;
    _Atomic bool cancelled;
    bool has_sent_cancel; /* since the last request */
    bool awaits_commit;   /* one of the unanswered may be one */
    struct inbox inbox;
    struct pipeline pipeline;
    struct kv_state kv;
    struct ss_error error;
    struct client_state state;
    struct ss_error loss; /* what ended the session, if anything has */
    bool outcome_is_unknown;
    struct url_text url;       /* "" without a server */
    struct server_info server; /* all zeroes until it is logged in */
    bool has_notice;
    char notice[4 * SS_MESSAGE_MAX];
    char path[PATH_MAX]; /* "" for a database in memory or on a server */
    struct database_info database;
    bool must_close;
    struct anchor_choice anchor; /* of its opening, for a restore */
    /* The key flags of its opening, for other files. A secret is kept only if it cannot be read again. */
    struct key_source key;
    char key_path[PATH_MAX];
    struct secret kept_secret;
};

/* Without a transport. NULL if memory runs out. */
struct client *client_new(void);
/* A client of this process's enclave that has opened nothing yet. */
ss_status client_connect(uint64_t heap_size, struct client **client, struct ss_error *error);
/* Forgets an earlier client_cancel, unless a pipeline is under way. */
void client_start_afresh(struct client *client);
/* key_source_read, of the client's key flags. */
ss_status client_read_key(struct client *client, const char *subject, bool is_new, struct secret *secret);
void client_pass_notice(struct client *from, struct client *to);

struct credential {
    enum credential_kind kind;
    const void *bytes;
    size_t size;
};

/* The login's password if it has been read, and else its identity. */
struct credential credential_of(const struct login *login);
/* Gives a new client its server. */
ss_status client_log_in(struct client *client, const struct url *url, enum purpose purpose,
                        const struct login *login, const struct credential *credential);

/* The largest payload. */
size_t client_request_limit(const struct client *client);
/* Ends the request that frame_begin started at `start`, or drops it and fails. It is sent later. */
ss_status client_submit(struct client *client, size_t start, bool may_commit);
/* Both wait for the reply to a submitted request, store it in `reply` and point `items` at its items. */
ss_status client_take_oldest(struct client *client, struct writer *reply, struct reader *items);
ss_status client_take_newest(struct client *client, struct writer *reply, struct reader *items);
/* Submits a request and takes its reply. Refused while a pipeline has results pending. */
ss_status client_call(struct client *client, size_t start, bool may_commit, struct writer *reply,
                      struct reader *items);
/* After the reply that announces one of that size. Any other ends the session. */
ss_status client_await_payload(struct client *client, const struct arrival *arrival, size_t size);
void client_kv_free(struct client *client);
ss_status client_refuse_in_pipeline(struct client *client);
/* Ends the session, for a reply that is malformed. */
ss_status client_reject_reply(struct client *client);
/* With a server, puts a ? for each byte that a terminal might take for a command. */
void client_disarm_text(const struct client *client, char *text);
void client_read_error(struct client *client, struct reader *fields);
/* Reads the items that end every reply, of which `item` is the first, and returns the reply's status. */
ss_status client_end_reply(struct client *client, enum reply_item item, struct reader *items);
ss_status client_out_of_memory(struct client *client);
/* A line more for the notice that has not been taken yet. */
void client_add_notice(struct client *client, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Starts an OPEN or OPEN_FILE with the fields that they share. */
size_t client_begin_open(struct client *client, enum frame_type type, const struct client_options *options);
/* Adds a secret to the request, which is wiped once sent. One string of `text_size` bytes may follow. */
void client_write_secret(struct client *client, const struct secret *secret, size_t text_size);
/* The same for a credential, which a byte may follow. */
void client_write_credential(struct client *client, enum credential_kind kind, const void *bytes,
                             size_t size);

struct image {
    const struct new_file *file;
    struct image_sink sink; /* if there is no file */
    uint64_t written, size;
};

/* Where a reply's items go; NULL for those that it cannot hold. */
struct answer {
    struct server_info *session;
    struct database_info *database;
    struct key_slots *keys;
    struct user_list *users;
    struct secret *recovery_key;
    struct served *served;
    struct verification *verification;
    struct image *image;
    struct keeper_info *keeper;
    struct writer *notes, *policy;
    struct share *share;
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
 * With `source_id`, a backup of another database that it replaces is kept. */
ss_status client_create_copy(struct client *client, const char *schema, const char *target,
                             const struct key_source *key, bool replaces, const uint8_t *source_id);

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
