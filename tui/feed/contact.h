/* contact.h (untrusted): opens the TUI's database, and connects to its server again. */
#pragma once

#include "tui/state/model.h"

/* Before the screen is taken, since it may ask for a secret. Fills in the target and the runner's client. */
ss_status contact_open(struct model *model, struct ss_error *error);
/* Another client of the same server. Never the file itself, which would keep its server from starting. */
ss_status contact_again(const struct target *target, struct client **client, struct ss_error *error);
/* With the lock. A violation ends all use of the database. */
void contact_note_failure(struct model *model, const struct ss_error *failure);
