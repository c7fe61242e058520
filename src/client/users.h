/* users.h (untrusted): the requests on a database's users. */
#pragma once

#include "client/maintenance.h"

/* SS_INVALID gives the rule. */
ss_status check_user_name(const char *name, struct ss_error *error);
const char *role_name(enum role role);

/* Into an empty list, whose `users` are the caller's to free whatever the result. */
ss_status client_list_users(struct client *client, struct user_list *list);
/* `password` is for a user of that kind. */
ss_status client_add_user(struct client *client, const struct user_info *user, const struct secret *password,
                          bool replaces);
ss_status client_remove_user(struct client *client, const char *name);
/* Confirms the owners of a database that was made in their absence. The caller wipes the key. */
ss_status client_claim(struct client *client, struct secret *recovery_key);
