#include "tabular/sender.h"

#include <string.h>

enum {
    STACK_BYTES = 8 << 20 /* the software back end runs SQL on its caller's stack */
};

static void *serve(void *context)
{
    struct sender *sender = context;

    pthread_mutex_lock(&sender->lock);
    while (sender->statement || !sender->is_closing) {
        if (!sender->statement) {
            pthread_cond_wait(&sender->changed, &sender->lock);
            continue;
        }
        pthread_mutex_unlock(&sender->lock);
        sender->status = statement_run_batch(sender->statement, &sender->done);
        pthread_mutex_lock(&sender->lock);
        sender->statement = NULL;
        pthread_cond_signal(&sender->changed);
    }
    pthread_mutex_unlock(&sender->lock);
    return NULL;
}

ss_status sender_open(struct sender *sender, struct ss_error *error)
{
    pthread_attr_t attributes;

    *sender = (struct sender){ .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER };
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);

    int cause = pthread_create(&sender->thread, &attributes, serve, sender);
    pthread_attr_destroy(&attributes);
    return cause ? ss_fail(error, SS_HOST, "cannot start a thread: %s", strerror(cause)) : SS_OK;
}

void sender_start(struct sender *sender, struct statement *statement)
{
    pthread_mutex_lock(&sender->lock);
    sender->statement = statement;
    pthread_cond_signal(&sender->changed);
    pthread_mutex_unlock(&sender->lock);
}

ss_status sender_wait(struct sender *sender, size_t *done)
{
    pthread_mutex_lock(&sender->lock);
    while (sender->statement)
        pthread_cond_wait(&sender->changed, &sender->lock);
    pthread_mutex_unlock(&sender->lock);
    *done = sender->done;
    return sender->status;
}

void sender_close(struct sender *sender)
{
    pthread_mutex_lock(&sender->lock);
    sender->is_closing = true;
    pthread_cond_signal(&sender->changed);
    pthread_mutex_unlock(&sender->lock);
    pthread_join(sender->thread, NULL);
}
