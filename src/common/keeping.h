/* keeping.h (both sides): how a database names its keeper, and what an enclave asks of one (docs/keeper.md).
 * The numbers are stored or travel on the wire, so they never change. */
#pragma once

#include "common/cursor.h"
#include "common/serving.h"

enum {
    KEEPER_VERSION = 1,
    KEEPER_FINGERPRINT_BYTES = 32, /* SHA-256 of its Ed25519 key */
    KEPT_NAME_BYTES_MAX = 64,
    KEEPER_PASS_BYTES = 32,
    KEEPER_TOKEN_BYTES = 16,
    KEEPER_BINDING_BYTES = 64,
    KEEPER_EVIDENCE_BYTES_MAX = QUOTE_BYTES_MAX + 128,
    KEEPER_REQUEST_BYTES_MAX = KEEPER_EVIDENCE_BYTES_MAX + 256,
    KEEPER_REPLY_BYTES_MAX = 4096,
    BUILD_BYTES = 32, /* MRENCLAVE */
    BUILDS_MAX = 4,
    LOG_HEAD_BYTES = 32, /* the digest of the violation log's last entry */
};

/* The TLS exporter's label for the bytes that tie a host's signature and a quote to one connection. */
#define KEEPER_BINDING_LABEL "EXPERIMENTAL sqlshield keeper"

enum keeper_request {
    KEEPER_HELLO = 1,
    KEEPER_READ = 2,
    KEEPER_RELEASE = 3,
    KEEPER_RAISE = 4,
    KEEPER_MOVE = 5,
    KEEPER_NOTE = 6,
    KEEPER_LIST_NOTES = 7,
};

enum anchor_kind {
    ANCHOR_UNSTATED = 0, /* only as a choice: in a file, unless that would take a keeper away */
    ANCHOR_IN_A_FILE = 1,
    ANCHOR_AT_A_KEEPER = 2,
};

/* A keeper, and the name under which its operator has allowed the database. Without a keeper, all zeroes. */
struct keeping {
    uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES];
    char name[KEPT_NAME_BYTES_MAX + 1];
};

/* Where a new database, or one that gets a new id, is to have its anchor. */
struct anchor_choice {
    enum anchor_kind kind;
    struct keeping keeping;
    bool only_if_current; /* an adoption is refused unless the old anchor agrees */
};

struct builds {
    size_t count;
    uint8_t measurements[BUILDS_MAX][BUILD_BYTES];
};

/* 1 to KEPT_NAME_BYTES_MAX letters, digits and characters of "._-", the first a letter or a digit. */
bool is_kept_name(const char *name);
bool is_same_keeping(const struct keeping *one, const struct keeping *other);

/* Each reader fails the cursor if the field is malformed. */
void write_keeping(struct writer *writer, const struct keeping *keeping);
void read_keeping(struct reader *reader, struct keeping *keeping);
/* A request's last field. One that is unstated takes no bytes. */
void write_anchor_choice(struct writer *writer, const struct anchor_choice *choice);
void read_anchor_choice(struct reader *reader, struct anchor_choice *choice);
void write_builds(struct writer *writer, const struct builds *builds);
void read_builds(struct reader *reader, struct builds *builds);
