/* violations.h (untrusted): the violation log's entries as lines of text or of JSON, for .violations and
 * `sqlshield log`. They come from the host, so the enclave has no say in it. */
#pragma once

#include "host/event_log.h"
#include "shell/output.h"

void print_event(const struct output *output, bool json, const struct event_entry *entry);
/* Those about the database at `path` since that time. Reports a broken chain, after what could be read. */
ss_status print_events(const struct output *output, bool json, const char *path, int64_t since);
