/* tui.h (untrusted): the `tui` command. docs/tui.md describes it, and docs/architecture.md its parts. */
#pragma once

#include "arguments/dispatch.h"

extern const struct operation tui_operation;
