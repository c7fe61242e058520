/* interrupt.c (untrusted): the signal handlers, and the only file-level state of the shell. */
#include "console/interrupt.h"

#include <signal.h>

static struct client *_Atomic watched;
static _Atomic bool pending;
static _Atomic bool pipe_broke;

static void on_interrupt(int signal_number)
{
    struct client *client = watched;

    (void)signal_number;
    pending = true;
    if (client)
        client_cancel(client);
}

static void set_handler(struct client *client, void (*handler)(int))
{
    /* No SA_RESTART: a read that waits on a pipe has to end too. */
    struct sigaction action = { .sa_handler = handler };

    watched = client;
    sigaction(SIGINT, &action, NULL);
}

void interrupt_watch(struct client *client)
{
    set_handler(client, client ? on_interrupt : SIG_DFL);
}

void interrupt_catch(void)
{
    set_handler(NULL, on_interrupt);
}

bool interrupt_pending(void)
{
    return pending;
}

void interrupt_clear(void)
{
    pending = false;
}

static void on_broken_pipe(int signal_number)
{
    (void)signal_number;
    pipe_broke = true;
}

/* A handler, because the commands of .read and .import would inherit SIG_IGN. */
void broken_pipe_defer(void)
{
    if (signal(SIGPIPE, on_broken_pipe) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
}

void broken_pipe_deliver(void)
{
    if (!pipe_broke)
        return;
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
}

void broken_pipe_forget(void)
{
    pipe_broke = false;
}
