/* served.h (trusted): the one database that this enclave serves, and the sessions that have logged in to it.
 */
#pragma once

#include "access/roster.h"
#include "common/board.h"
#include "sql/listing.h"
#include "sql/turn.h"
#include "store/kept.h"

/* All but the atomic fields, the claims and the turns stay as they are from served_begin to served_end. */
struct served {
    struct database *database;
    struct keeper *keeper; /* the database's, or NULL */
    struct server_limits limits;
    uint8_t server_seed[SERVER_SEED_BYTES];
    _Atomic bool awaits_claim; /* only ever for a database that this very enclave has made afresh */
    _Atomic bool is_locked;
    /* Under the turn for writing: a bit for each owner who has claimed it as locked, and on what terms. */
    uint32_t claims;
    uint8_t claimed_threshold;
    struct turn writing, checking_password;
    _Atomic uint64_t roster_changes;
    _Atomic uint64_t revoked_at; /* the last commit that took rights away; set under the turn for writing */
};

enum visit_state {
    VISIT_IDLE,
    VISIT_IN_TRANSACTION,
    VISIT_RUNNING,
    VISIT_WAITING,
};

enum parcel_state {
    PARCEL_NONE,
    PARCEL_AWAITED,  /* a put is parked until its payload is in the entry's place */
    PARCEL_ARRIVED,  /* and is then to be tried again */
    PARCEL_OUTGOING, /* its payload is to follow the last reply */
};

/* A held entry of the key-value store, whose payload the host has to move. */
struct parcel {
    struct kv_entry *entry;
    enum parcel_state state;
};

/* A server's session, as others see it. Once it is listed, only the atomic fields change, and those that are
 * its own. */
struct visit {
    struct served *served;
    struct waiter waiter;
    uint64_t id;
    enum link_kind kind;
    char peer[PEER_BYTES];
    bool has_key; /* it has shown that it holds the private half of `key` */
    uint8_t key[PUBLIC_KEY_BYTES];
    char user[USER_NAME_BYTES_MAX + 1];
    enum role role;
    int64_t since;
    _Atomic enum visit_state state;
    _Atomic uint64_t requests;
    _Atomic uint64_t milliseconds; /* that its requests have run or waited */
    const char *_Atomic dismissal; /* why it is to end */
    bool is_listed;
    struct visit *next;

    /* Its own. */
    struct parcel parcel;
    bool may_report_payload;
    struct {
        bool is_known;
        uint64_t commit;
        unsigned rights;
    } kv_grants;
};

/* Takes over the database, unless another is being served. */
bool served_begin(struct database *database, const struct server_limits *limits, const struct roster *roster);
/* NULL if there is none. */
struct served *served_now(void);
/* After its sessions. Hands the database back. */
struct database *served_end(void);

/* SS_BUSY past the limit on connections. SS_REFUSED if users have changed since `roster_changes` was read. */
ss_status visit_begin(struct visit *visit, uint64_t roster_changes, struct ss_error *error);
/* Harmless if it never began. */
void visit_end(struct visit *visit);
uint64_t visit_count(void);
/* After a user has been changed or removed: ends their sessions. "" stands for the recovery keys. */
void visits_revoke(const char *user);

/* sqlshield_sessions and sqlshield_end_session. `visit` is NULL within one process. Returns SQLite's code. */
int register_visits(sqlite3 *db, struct visit *visit);
