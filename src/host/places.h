/* places.h (untrusted): which database was last seen at each path, so that a replaced file is noticed. Paths
 * may be given in any form; both that form and the real one count. */
#pragma once

#include <stdbool.h>

#include "common/host_calls.h"
#include "common/status.h"

/* False if the home knows of none. Changes nothing. */
bool place_recall(const char *path, uint8_t id[DATABASE_ID_BYTES]);

/* Writes only if the id is new there. A home that is read-only is not an error. */
ss_status place_remember(const char *path, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error);

/* The same after an adoption or a restore. The database that was there keeps its anchor, since a copy of it
 * may live on elsewhere; so only this tells that to find it at this path again is a rollback. */
ss_status place_supersede(const char *path, const uint8_t id[DATABASE_ID_BYTES], struct ss_error *error);
bool place_has_superseded(const char *path, const uint8_t id[DATABASE_ID_BYTES]);
