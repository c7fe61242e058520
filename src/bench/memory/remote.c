#include "bench/memory/remote.h"

#include <string.h>

#include "bench/oltp/venue.h"

struct chosen_row {
    struct found found;
    char body[MICRO_ROW_BYTES + 2]; /* a longer one shows */
};

static bool was_loaded(const struct chosen_row *row, uint64_t size)
{
    char loaded[MICRO_ROW_BYTES + 1] = "";
    double id = row->found.numbers[0];

    if (row->found.rows != 1 || id < 1 || id > (double)micro_row_count(size))
        return false;
    micro_row_body((uint64_t)id, loaded);
    return strcmp(row->body, loaded) == 0;
}

static void time_selects(struct port *port, struct turn *turn)
{
    struct chosen_row rows[MICRO_SELECTS] = { 0 };
    double start = seconds_now();

    for (struct chosen_row *row = rows; row < rows + MICRO_SELECTS; row++) {
        row->found = (struct found){ .long_text = row->body, .long_text_capacity = sizeof row->body };
        port_send(port, MICRO_SELECT, &row->found, NULL, 0);
        port_sync(port);
    }
    turn->seconds = seconds_now() - start;
    for (size_t i = 0; i < MICRO_SELECTS && !port->error.status; i++)
        if (!was_loaded(&rows[i], turn->size))
            ss_fail(&port->error, SS_SQL, "a select did not give one of the rows that were loaded");
}

static void take_turn(struct port *port, struct turn *turn)
{
    micro_load_through(port, turn->size);
    if (turn->engine == ENGINE_NATIVE)
        turn->database_bytes = settle_native_file(port);
    time_selects(port, turn);

    struct found totals = port_ask(port, "SELECT count(*), sum(id), sum(length(body)) FROM stest");

    snprintf(turn->answer, sizeof turn->answer, "%.0f %.0f %.0f", totals.numbers[0], totals.numbers[1],
             totals.numbers[2]);
}

ss_status micro_through_server(const struct plan *plan, struct turn *turn, struct ss_error *error)
{
    struct venue_plan place = { .engine = turn->engine,
                                .warm_size = turn->warm_size,
                                .folder = plan->folder,
                                .transport = plan->transport,
                                .rdma_address = plan->rdma_address };
    struct ss_error cause = { 0 };
    struct port *port = NULL;
    struct venue venue;

    if (!venue_enter(&venue, &place, &cause) && !venue_connect(&venue, &port, &cause)) {
        take_turn(port, turn);
        cause = port->error;
        port->close(port);
    }
    venue_leave(&venue);
    return cause.status ? ss_fail(error, cause.status, "%s: %s", engine_name(turn->engine), cause.message)
                        : SS_OK;
}
