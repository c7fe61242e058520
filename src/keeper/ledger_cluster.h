/* ledger_cluster.h (keeper): calls to the JSON gateway of whichever member of an etcd cluster answers.
 * Threads share a cluster, and each call has connections to itself. */
#pragma once

#include <stdbool.h>

#include "keeper/ledger.h"

struct cluster;
struct cluster_reply;

/* Checks the URLs and files, and asks each member which cluster it is of. It may leave a cluster to be closed
 * after a failure. */
ss_status cluster_open(const struct ledger_settings *settings, struct cluster **cluster,
                       struct ss_error *error);
void cluster_close(struct cluster *cluster);

/* Posts `request` to a method such as "kv/range". It may reach the cluster several times, even after the call
 * has returned, so repeating it must be harmless. NULL is SS_HOST. */
struct cluster_reply *cluster_call(struct cluster *cluster, const char *method, const char *request,
                                   struct ss_error *error);

/* The value at a path such as "$.kvs[0].key", until the next use of the reply. NULL if there is none, as for
 * every false, zero and empty value. */
const char *cluster_reply_field(struct cluster_reply *reply, const char *path);
/* Whether the request was also sent before the time that this answers. */
bool cluster_reply_is_to_repeat(const struct cluster_reply *reply);
/* Whether every field that was asked for could be looked up. Ends the reply. */
bool cluster_reply_finish(struct cluster_reply *reply);
