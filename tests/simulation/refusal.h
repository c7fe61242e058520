/* refusal.h: what must happen to a database that is not the one that its anchor names. */
#pragma once

#include "simulation/script.h"

#define COPY "/copy"

/* The database and its log, if it has one, to a place aside and back. */
void keep_a_copy(void);
void put_the_copy_back(void);

/* Since the last call: an event of this kind, and no other. */
void require_event(enum event_kind kind);
/* Reading it and opening it to write both fail with SS_VIOLATION, log that event and change nothing. */
void require_refusal(enum event_kind kind);
