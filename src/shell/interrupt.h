/* interrupt.h (untrusted): Ctrl-C. It cancels the running statement and stays pending until cleared. */
#pragma once

#include "client/client.h"

/* NULL gives the signal its default action back; do that before the client is closed. */
void interrupt_watch(struct client *client);
bool interrupt_pending(void);
void interrupt_clear(void);
