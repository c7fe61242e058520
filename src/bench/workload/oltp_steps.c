/* oltp_steps.c: a transactional workload beside its database, a step at a time, so that the caller can time
 * each transaction. */
#include <stdio.h>

#include "bench/workload/oltp.h"
#include "bench/workload/workload.h"

static struct direct_port direct;
static struct terminal terminal;
static const struct oltp *oltp; /* NULL unless one is under way */

static void end(void)
{
    if (oltp)
        direct.port.close(&direct.port);
    oltp = NULL;
}

static void begin(sqlite3 *db, uint64_t size)
{
    struct scale scale = { (int)(size >> 8 & 0xfffffff), size >> 7 & 1 };

    direct_port_open(&direct, db);
    scale.units += !scale.units;
    oltp = oltps[(size & 0x7f) % OLTP_COUNT];
    terminal = terminal_on(&direct.port, scale, 0);
    oltp->load(&terminal);
    terminal = terminal_on(&direct.port, scale, 0);
}

uint64_t oltp_step_size(enum oltp_id id, struct scale scale)
{
    return (uint64_t)scale.units << 8 | (uint64_t)scale.is_small << 7 | id;
}

ss_status oltp_step(sqlite3 *db, enum workload_step step, uint64_t size, struct answer answer)
{
    if (step == STEP_OLTP_LOAD || step == STEP_OLTP_END)
        end();
    if (step == STEP_OLTP_END)
        return SS_OK;
    if (step == STEP_OLTP_LOAD)
        begin(db, size);
    if (!oltp)
        return SS_INVALID;
    if (step == STEP_OLTP_TRANSACT) {
        int kind = oltp_transact(oltp, &terminal);

        snprintf(answer.text, answer.capacity, "%d", kind);
    } else if (step == STEP_OLTP_CHECK) {
        oltp_check(oltp, &terminal);
        snprintf(answer.text, answer.capacity, "%llu", (unsigned long long)terminal.digest);
    }
    if (direct.port.error.status)
        snprintf(answer.text, answer.capacity, "%s", direct.port.error.message);
    return direct.port.error.status;
}
