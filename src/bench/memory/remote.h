/* remote.h (untrusted): micro through a server of its own. A client cannot seed random(), so engines choose
 * different rows. Each row is held to what was loaded instead, and the table's totals to native's. */
#pragma once

#include "bench/measure.h"

ss_status micro_through_server(const struct plan *plan, struct turn *turn, struct ss_error *error);
