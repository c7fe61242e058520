/* keeper.h (trusted): a database's keeper, as one store sees it: its anchor, the root of its key slot, and
 * which store is the live incarnation (docs/keeper.md). Thread-safe.
 *
 * Every request may be repeated, and one that gets no answer is, unchanged, for a few seconds. After that the
 * keeper is out of reach until some request succeeds. A refusal counts as that too, since it may be the work
 * of the host. */
#pragma once

#include "common/keeping.h"
#include "common/secret.h"
#include "store/anchor.h"

struct keeper;

/* Connects only when it is first asked something. NULL if memory runs out. */
struct keeper *keeper_create(const struct keeping *keeping, const uint8_t id[DATABASE_ID_BYTES]);
/* NULL is allowed. */
void keeper_destroy(struct keeper *keeper);

const struct keeping *keeper_keeping(const struct keeper *keeper);
/* The first move enrols the database, and makes this its live incarnation. Only that one can move it. */
const struct anchor *keeper_anchor(const struct keeper *keeper);
/* Whether it has said that it admits only attested enclaves to this database. */
bool keeper_attests(const struct keeper *keeper);
/* False, or why it is out of reach. It does not wait for a request that is under way. */
bool keeper_is_out_of_reach(struct keeper *keeper, struct ss_error *cause);

/* SS_REFUSED unless the name is allowed, and no database has taken it. */
ss_status keeper_check_vacant(struct keeper *keeper, struct ss_error *error);
ss_status keeper_release(struct keeper *keeper, struct secret *secret, struct ss_error *error);

/* The pass shows the keeper that a store has opened the anchored header with the database's key. That of a
 * header which is yet to be anchored takes effect with the next move. */
void keeper_take_pass(struct keeper *keeper, const uint8_t pass[KEEPER_PASS_BYTES], bool is_anchored);

/* These three give SS_VIOLATION unless the anchor holds `value`. The first makes this the live incarnation.
 * The others give it too unless this is the live one. To confirm, `value` may be NULL if it is not known. */
ss_status keeper_raise(struct keeper *keeper, const struct anchor_value *value, struct ss_error *error);
ss_status keeper_confirm(struct keeper *keeper, const struct anchor_value *value, struct ss_error *error);
ss_status keeper_bind(struct keeper *keeper, const struct anchor_value *value, const struct builds *builds,
                      struct ss_error *error);

/* A ticket is honoured once a move or a confirmation that began after it was taken has succeeded. None of
 * these waits. */
uint64_t keeper_take_ticket(struct keeper *keeper);
bool keeper_honours(const struct keeper *keeper, uint64_t ticket);
bool keeper_has_tickets(const struct keeper *keeper);

/* Has it keep an event that was just logged, with the log's head. That is not tried while it is out of reach.
 */
void keeper_note(struct keeper *keeper, const struct event *event);
/* Appends what it has kept of them, as a string. */
ss_status keeper_list_notes(struct keeper *keeper, struct writer *notes, struct ss_error *error);

/* This enclave's MRENCLAVE: zeroes in the software back end. */
void own_measurement(uint8_t measurement[BUILD_BYTES]);
