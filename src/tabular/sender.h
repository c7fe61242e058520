/* sender.h (untrusted): runs a statement's queued batch on a second thread, while the first fills the queue
 * of another. Between sender_start and sender_wait, statement_queue on that other is all that the client
 * allows. */
#pragma once

#include <pthread.h>

#include "client/client.h"

struct sender {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct statement *statement; /* NULL while idle */
    bool is_closing;
    size_t done;
    ss_status status;
};

ss_status sender_open(struct sender *sender, struct ss_error *error);
void sender_start(struct sender *sender, struct statement *statement);
/* The outcome of statement_run_batch. */
ss_status sender_wait(struct sender *sender, size_t *done);
/* Lets a running batch end. */
void sender_close(struct sender *sender);
