/* sandbox.h: an empty folder for each input, with a home in it. An input may name any file, command or host,
 * so the process can write only below the folder that it was started in, runs nothing, and has no sockets. */
#pragma once

#include "fuzz/support/fuzz.h"

void sandbox_prepare(void);
void sandbox_enter(void);
/* Requires that the input has left no descriptor open. */
void sandbox_leave(void);
void sandbox_put(const char *name, struct reader bytes);
/* As Ctrl-C, unless that would end the process. */
void sandbox_interrupt(void);
