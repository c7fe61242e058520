/* tools.h: the operator's commands. Each is a process of its own, from opening a file to closing it. */
#pragma once

#include "simulation/world.h"
#include "sql/backup.h"

/* Checks every page against the state that it finds, whichever that is. */
ss_status tool_read(const char *path, const struct secret *secret, const struct state **state);
ss_status tool_verify(const char *path);
ss_status tool_adopt(const char *path);
/* Backs up or restores, and then syncs, as the client does before it gives the copy its name. */
ss_status tool_copy(const char *from, enum purpose purpose, const char *to, const struct state **state);
/* As a client does that is sent one. */
ss_status tool_save_backup(struct backup *backup, const char *path);
