/* event_values.h (untrusted): an entry of the violation log as a row of sqlshield_violations. */
#pragma once

#include "common/wire.h"
#include "host/event_log.h"

/* The values point into `entry` and `time`. */
void event_values(const struct event_entry *entry, char time[EVENT_TIME_TEXT_MAX],
                  struct value values[EVENT_COLUMN_COUNT]);
