/* schema.h (untrusted): copies all that a plain SQLite file holds, in one transaction. */
#pragma once

#include "import/transfer.h"

/* A failure leaves the transaction open, for client_close to roll back. */
ss_status copy_database(struct transfer *transfer);
