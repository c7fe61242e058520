/* import_rejects.h (untrusted): the command that imports a file of rejects, once it is mended. */
#pragma once

#include "arguments/command_line.h"
#include "import/plan.h"

/* One for each file that the plan has made. */
void report_rejects_commands(const struct command_line *line, const struct plan *plan);
