/* login_flags.h (untrusted): the flags that say who logs in to a server, and which server will do. None takes
 * a secret itself. */
#pragma once

#include "arguments/flags.h"
#include "client/login.h"

bool is_login_flag(const char *word);
/* `*next` points at a login flag in argv, and is moved as by flag_take_value. */
ss_status take_login_flag(struct login *login, char ***next, struct ss_error *error);
/* Once all are taken. `target` may be NULL. */
ss_status check_login_flags(const struct login *login, const char *target, struct ss_error *error);
void print_login_flags(FILE *out);
