/* banner.h (untrusted): what the interactive shell says is in force. It never implies more. */
#pragma once

#include "shell/state.h"

ss_status print_banner(struct shell *shell);
/* The part of it that .open changes. */
ss_status describe_database(struct shell *shell);
