/* dump.h (untrusted): the shell's side of SQL dumps, out and in. */
#pragma once

#include "dump/filter.h"
#include "shell/commands.h"

command_handler command_dump;

/* Passes a statement through dump_filter_pass, and reports what that decided or why it failed. */
ss_status translate_statement(struct dump_filter *filter, struct client *client, struct text *sql);
