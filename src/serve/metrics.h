/* metrics.h (untrusted): a server's counters, in Prometheus's text format. The host could count all of them
 * itself, and none is derived from data. */
#pragma once

#include <stdio.h>

#include "hub/hub.h"

void write_metrics(FILE *out, struct hub *hub);
