/* trial_ports.c (untrusted): a trial with clients. They share the transactions out as they go. */
#include <stdlib.h>
#include <string.h>

#include "bench/oltp/venue.h"
#include "host/thread.h"

struct crowd {
    struct oltp_trial *trial;
    const struct oltp *oltp;
    _Atomic unsigned started, new_orders;
    unsigned goal;
    unsigned count;
    struct member {
        struct crowd *crowd;
        struct terminal terminal;
        pthread_t thread;
        struct ss_error failure;
    } members[];
};

/* One that fails hangs up, since it may hold the lock that the others wait for. */
static void *keep_transacting(void *argument)
{
    struct member *member = argument;
    struct crowd *crowd = member->crowd;
    struct port *port = member->terminal.port;

    for (unsigned number; !port->error.status && (number = crowd->started++) < crowd->goal;) {
        double start = seconds_now();

        crowd->new_orders += oltp_transact(crowd->oltp, &member->terminal) == KIND_NEW_ORDER;
        crowd->trial->latencies[number] = seconds_now() - start;
    }
    if (port->error.status) {
        crowd->started = crowd->goal;
        member->failure = port->error;
        port->close(port);
        member->terminal.port = NULL;
    }
    return NULL;
}

static ss_status run_all(struct crowd *crowd, unsigned transactions, struct ss_error *error)
{
    ss_status status = SS_OK;
    unsigned running = 0;
    double start = seconds_now();

    crowd->started = 0;
    crowd->new_orders = 0;
    crowd->goal = transactions;
    for (struct member *member = crowd->members; running < crowd->count && !status; member++)
        running += !(status = thread_start(&member->thread, "client", keep_transacting, member, error));
    for (struct member *member = crowd->members; member < crowd->members + running; member++) {
        pthread_join(member->thread, NULL);
        if (!status && member->failure.status)
            status = (*error = member->failure).status;
    }
    crowd->trial->seconds = seconds_now() - start;
    crowd->trial->new_orders = crowd->new_orders;
    return status;
}

static ss_status load(const struct crowd *crowd, struct venue *venue, struct ss_error *error)
{
    struct oltp_trial *trial = crowd->trial;
    struct port *port = NULL;

    if (venue_connect(venue, &port, error))
        return error->status;

    struct terminal loader = terminal_on(port, oltp_scale(trial->plan), 0);

    crowd->oltp->load(&loader);
    if (trial->engine == ENGINE_NATIVE)
        trial->database_bytes = settle_native_file(port);
    if (trial->engine == OLTP_POSTGRES) /* or autovacuum would do it in the timed part */
        port_ask(port, crowd->oltp->vacuum);
    *error = port->error;
    port->close(port);
    return error->status;
}

/* The same before and after a run, unless a transaction was lost or doubled. The conditions would hold. */
static double unexplained_entries(const struct crowd *crowd)
{
    double count =
        crowd->oltp->tally ? port_ask(crowd->members[0].terminal.port, crowd->oltp->tally).numbers[0] : 0;

    for (const struct member *member = crowd->members; member < crowd->members + crowd->count; member++)
        count -= member->terminal.entries;
    return count;
}

static ss_status hold(struct crowd *crowd, struct venue *venue, struct ss_error *error)
{
    const struct oltp_plan *plan = crowd->trial->plan;
    struct terminal *first = &crowd->members[0].terminal;
    struct port *port = NULL;

    if (load(crowd, venue, error))
        return error->status;
    for (; crowd->count < plan->clients; crowd->count++) {
        if (venue_connect(venue, &port, error))
            return error->status;
        crowd->members[crowd->count] =
            (struct member){ .crowd = crowd,
                             .terminal = terminal_on(port, oltp_scale(plan), (int)crowd->count) };
    }

    if (!port)
        return ss_fail(error, SS_INVALID, "a trial needs a client");

    double loaded = unexplained_entries(crowd);

    if (run_all(crowd, oltp_warm_up(plan->transactions), error) || run_all(crowd, plan->transactions, error))
        return error->status;
    if (unexplained_entries(crowd) != loaded && !first->port->error.status)
        return ss_fail(error, SS_SQL, "%s does not hold the orders and payments that it acknowledged",
                       oltp_engine_name(crowd->trial->engine));
    oltp_check(crowd->oltp, first);
    crowd->trial->digest = first->digest;
    return (*error = first->port->error).status;
}

ss_status trial_through_ports(struct oltp_trial *trial, struct ss_error *error)
{
    struct crowd *crowd = calloc(1, sizeof *crowd + trial->plan->clients * sizeof *crowd->members);
    struct venue_plan place = { .engine = trial->engine,
                                .warm_size = trial->warm_size,
                                .folder = trial->plan->folder,
                                .transport = trial->plan->transport,
                                .rdma_address = trial->plan->rdma_address,
                                .is_durable = trial->plan->is_durable };
    struct venue venue;

    if (!crowd)
        return ss_fail(error, SS_NOMEM, "out of memory");
    crowd->trial = trial;
    crowd->oltp = oltps[trial->plan->suite->oltp];

    ss_status status = venue_enter(&venue, &place, error) ? error->status : hold(crowd, &venue, error);

    for (const struct member *member = crowd->members; member < crowd->members + crowd->count; member++)
        if (member->terminal.port)
            member->terminal.port->close(member->terminal.port);
    memcpy(trial->postgres_version, venue.postgres_version, sizeof venue.postgres_version);
    venue_leave(&venue);
    free(crowd);
    return status;
}
