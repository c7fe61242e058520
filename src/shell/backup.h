/* backup.h (untrusted): .backup, .save and .restore. */
#pragma once

#include "shell/commands.h"

command_handler command_backup;
command_handler command_restore;
