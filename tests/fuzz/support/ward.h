/* ward.h: a database with a user of each role, grants, views and procedures, and sessions on it without TLS.
 */
#pragma once

#include "fuzz/support/machine.h"
#include "session/session.h"

/* No member has a grant on the first; nobody has one on the second, which is in an encrypted column. */
#define UNGRANTED_VALUE "Qx7Ungranted"
#define ENCRYPTED_VALUE "Zk3Encrypted"

struct caller {
    struct cancel cancel;
    unsigned polls; /* since the last request; a statement that takes too many is cancelled */
    struct visit visit;
    struct session *session; /* NULL until it has come */
    struct writer replies;   /* to the last call */
};

void ward_prepare(void);
/* Both begin an input. */
void ward_restore(void);
void ward_serve(void);
/* After its callers have left. */
void ward_close(void);

/* A caller is local unless the ward is served. */
void caller_come(struct caller *caller);
void caller_leave(struct caller *caller);
void caller_send(struct caller *caller, struct reader bytes);
/* False if the reply is an error. */
bool caller_ask(struct caller *caller, enum frame_type type, struct reader fields);
bool caller_run(struct caller *caller, const char *sql);
void caller_open_file(struct caller *caller, enum purpose purpose);
void caller_log_in(struct caller *caller, enum role role, enum purpose purpose);

/* Adds a whole frame. A user's name and password are their role's name. */
void write_frame(struct writer *frames, enum frame_type type, struct reader fields);
void write_log_in(struct writer *frames, enum role role, enum purpose purpose);
