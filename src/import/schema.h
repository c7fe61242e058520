/* schema.h (untrusted): copies all that a plain SQLite file holds. */
#pragma once

#include "import/transfer.h"

/* Within the caller's transaction, with foreign keys off. */
ss_status copy_contents(struct transfer *transfer);
