/* leftovers.h (untrusted): temporary files that a fatal SIGINT, SIGTERM or SIGHUP must not leave behind. */
#pragma once

/* A signal that is ignored, or has a handler, stays as it is. */
void leftover_watch(const char *path);
void leftover_forget(const char *path);
/* Removes the file, and a database log beside it. Safe in a signal handler. */
void leftover_remove(const char *path);
