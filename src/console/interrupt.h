/* interrupt.h (untrusted): the signals that cut work short. Ctrl-C cancels the running statement and stays
 * pending until cleared. */
#pragma once

#include "client/client.h"

/* NULL gives the signal its default action back; do that before the client is closed. */
void interrupt_watch(struct client *client);
/* Ctrl-C only becomes pending: for work without a client, or that must not be cut short. */
void interrupt_catch(void);
bool interrupt_pending(void);
void interrupt_clear(void);

/* A reader that leaves, as `head` does, must not end the process before its database is closed. Between these
 * two, SIGPIPE only fails the write. */
void broken_pipe_defer(void);
void broken_pipe_deliver(void);
/* For a pipe that was not standard output. */
void broken_pipe_forget(void);
