/* operation.h (untrusted): the commands that work on databases, keys and logs, and what they share. As in the
 * shell, whoever meets a failure prints it, once. */
#pragma once

#include "arguments/dispatch.h"
#include "client/maintenance.h"
#include "common/exit_status.h"
#include "console/report.h"
#include "host/event_log.h"
#include "link/url.h"

extern const struct operation adopt_operation, backup_operation, export_operation, import_operation,
    log_operation, proxy_operation, restore_operation, verify_operation;

#define NEW_PASSPHRASE_FLAG                                                                                  \
    {                                                                                                        \
        "--new-passphrase-file", "FILE", "Read the new passphrase from the first line of FILE"               \
    }

/* Opens a file that exists. */
ss_status open_database(const char *target, enum purpose purpose, const struct key_source *key,
                        struct client **client);
ss_status open_file_with(const char *target, const struct client_options *options, struct client **client);
/* The same for the first operand, which may also be a URL. */
ss_status open_target(const struct command_line *line, enum purpose purpose, struct client **client);
/* The same for work on keys or users. `purpose` is for a file that no server holds. */
ss_status open_to_manage(const struct command_line *line, enum purpose purpose, struct client **client);

/* After an opening, for a command that takes a new passphrase and was given no file for it. */
void explain_passphrase_flags(const struct command_line *line, ss_status opening);

struct second_text {
    char text[EVENT_TIME_TEXT_MAX];
};

/* "2026-01-31T09:30:00Z", of milliseconds since 1970. */
struct second_text format_second(int64_t time);
/* Adds the deliberate restore to the violation log: the database `id` goes on from `commit`. */
ss_status log_deliberate_restore(const char *path, const uint8_t id[DATABASE_ID_BYTES], uint64_t commit);
/* Says where a database that has just got a new id has its anchor, if that was chosen. */
void report_anchor(const struct anchor_choice *anchor);
