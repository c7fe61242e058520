/* kept.h (trusted): what a store that has a keeper offers beyond store.h. Any thread may call these at any
 * time once the store has been read, but none that waits for the keeper should hold the VME's lock. */
#pragma once

#include "store/keeper.h"
#include "store/store.h"

/* NULL, or the keeper that the authenticated header names: keeper_keeping gives its fingerprint, and
 * keeper_attests whether it asks for a quote. A backup, and a database that is yet to be adopted, have one
 * too, though it anchors neither. It stays the same until the id changes. */
struct keeper *store_keeper(const struct store *store);

/* For a store that is held, and so is the live incarnation. From now on the keeper admits to this database
 * only enclaves with one of these 1 to BUILDS_MAX measurements, whichever its policy names. No command of its
 * operator changes the list; only another such call does. own_measurement gives this enclave's, and a list
 * without it shuts this enclave out at once, so commit whatever goes with the change first.
 *
 * It may be repeated, and must be after SS_HOST, which leaves the outcome unknown. SS_VIOLATION, and the
 * store's death, if another incarnation has fenced this one. Unless the keeper attests, a measurement is
 * only the host's word. */
ss_status store_bind_builds(struct store *store, const struct builds *builds, struct ss_error *error);

/* For a store that is held: honours the keeper's tickets that are waiting or, `at_any_rate`, finds out
 * whether the keeper can be reached. It dies of a violation if another incarnation has fenced it. */
void store_confirm(struct store *store, bool at_any_rate);
