/* acts.h: what a client or an operator does, on the simulated host. Each takes one text, or ignores it. */
#pragma once

#include "allocation/caller.h"

typedef ss_status act(const char *text);

/* These take a path. */
act create, open_to_write, verify, serve;
act back_up_to, restore_to; /* from DATABASE, and from BACKUP */

act open_in_memory, close_database, sql;
act is_refused; /* SQL that the session may not run */
act add_key, rotate_key, list_keys, add_member, list_users;
act log_in_as_owner, log_in_as_member, log_in_by_spare_key, read_backup, stop_server;
act add_password_user, log_in_by_password; /* the text is both name and password */
act put, put_payload, get, discard;        /* the text is both key and value */
/* Kills the process, and cuts the power. */
act crash;

#define DATABASE "/data"
#define BACKUP "/backup"

extern const char *last_opened; /* a path */

/* An empty disk, and no process. */
void start_machine(void);
