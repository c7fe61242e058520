#include "bench/workload/oltp.h"

enum {
    ROWS_A_SYNC = 500
};

const struct oltp *const oltps[OLTP_COUNT] = { [OLTP_TPCC] = &tpcc, [OLTP_TATP] = &tatp };

struct terminal terminal_on(struct port *port, struct scale scale, int number)
{
    return (struct terminal){ port, scale, number, .dice = { 0x9e3779b97f4a7c15 * (uint64_t)(number + 1) } };
}

/* To the cent, since engines add in different orders. */
void terminal_note(struct terminal *terminal, const struct found *found)
{
    terminal->digest = terminal->digest * 31 + found->rows;
    for (size_t i = 0; i < FOUND_NUMBERS; i++) {
        double cents = found->numbers[i] * 100;

        terminal->digest = terminal->digest * 31 + (uint64_t)(int64_t)(cents + (cents < 0 ? -0.5 : 0.5));
    }
    for (const char *letter = found->text; *letter; letter++)
        terminal->digest = terminal->digest * 31 + (uint8_t)*letter;
}

bool terminal_pace(struct terminal *terminal)
{
    return !(++terminal->rows_loaded % ROWS_A_SYNC ? terminal->port->error.status
                                                   : port_sync(terminal->port));
}

int oltp_transact(const struct oltp *oltp, struct terminal *terminal)
{
    int kind = 0;

    for (int left = roll(&terminal->dice, 1, 100); left > oltp->mix[kind].percent; kind++)
        left -= oltp->mix[kind].percent;
    oltp->mix[kind].run(terminal);
    return kind;
}

void oltp_check(const struct oltp *oltp, struct terminal *terminal)
{
    for (const struct condition *condition = oltp->conditions; condition->text; condition++) {
        struct found found = port_ask(terminal->port, condition->offenders);

        if (!terminal->port->error.status && (found.rows != 1 || found.numbers[0] != 0))
            ss_fail(&terminal->port->error, SS_SQL, "%lld rows break the condition that %s",
                    (long long)found.numbers[0], condition->text);
    }

    struct found state = port_ask(terminal->port, oltp->state);

    terminal_note(terminal, &state);
}
