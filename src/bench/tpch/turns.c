/* turns.c (untrusted): one engine's turn at the queries. */
#include <stdlib.h>
#include <sys/stat.h>

#include "bench/baseline_file.h"
#include "bench/epc_model.h"
#include "bench/oltp/ports.h"
#include "bench/tpch/tpch.h"
#include "host/disk.h"

static ss_status obey_in_engine(void *engine, struct tpch_order order, struct answer answer)
{
    return engine_obey(engine, order, answer);
}

ss_status tpch_turn_in_memory(struct tpch_turn *turn, struct ss_error *error)
{
    struct engine engine;
    struct tpch_runner runner = { obey_in_engine, &engine, epc_model_seconds_now };
    ss_status status = engine_open(&engine, turn->engine, turn->plan->warm_size, error);

    if (!status && !(status = tpch_load(runner, turn->plan->data, error)) &&
        !(status = engine_step(&engine, STEP_COUNT_BYTES, 0, error))) {
        if (turn->engine == ENGINE_NATIVE)
            turn->outcome->database_bytes = strtoull(engine.answer, NULL, 10);

        uint64_t faults = epc_model_faults();

        status = tpch_run_queries(runner, &turn->pass, error);
        turn->faults = epc_model_faults() - faults;
    }
    engine_close(&engine);
    return status;
}

static ss_status obey_through_port(void *port, struct tpch_order order, struct answer answer)
{
    return tpch_obey(port, order, answer);
}

static ss_status open_port(const struct tpch_turn *turn, const char *path, struct port **port,
                           struct ss_error *error)
{
    const struct client_options options = { .vme_mode = engine_mode(turn->engine),
                                            .warm_size = turn->plan->warm_size,
                                            .creates = true };
    struct client *client = NULL;

    if (turn->engine == TPCH_POSTGRES)
        return postgres_port_open(true, turn->outcome->postgres_version, port, error);
    return client_open(path, &options, &client, error) ? error->status
                                                       : client_port_open(client, port, error);
}

/* Without a pass, it loads. */
static ss_status visit(const struct tpch_turn *turn, struct tpch_job job, struct tpch_pass *pass,
                       struct ss_error *error)
{
    struct port *port = NULL;

    if (turn->engine == ENGINE_NATIVE)
        return plain_tpch(&job, "", pass, error);
    if (turn->engine == TPCH_SQLCIPHER)
        return sqlcipher_tpch(&turn->plan->sqlcipher, &job, pass, error);
    if (open_port(turn, job.path, &port, error) || !port)
        return error->status;

    ss_status status =
        tpch_visit((struct tpch_runner){ obey_through_port, port, seconds_now }, &job, pass, error);

    /* Otherwise its first scans would write to every page, and autovacuum would run during another's turn. */
    if (!status && !pass && turn->engine == TPCH_POSTGRES) {
        port_ask(port,
                 "VACUUM (FREEZE) region, nation, supplier, customer, part, partsupp, orders, lineitem");
        status = (*error = port->error).status;
    }
    port->close(port);
    return status;
}

ss_status tpch_turn_on_disk(struct tpch_turn *turn, struct ss_error *error)
{
    char path[PATH_MAX];
    struct tpch_job job = { path, cache_bytes_with(turn->plan->warm_size), turn->plan->data };
    struct stat file;

    if (!format_path(path, "%s/engine-%u.db", turn->plan->folder, turn->engine))
        return disk_fail(error, "make a file in", turn->plan->folder);
    if (turn->is_first && visit(turn, job, NULL, error))
        return error->status;
    if (turn->engine == ENGINE_NATIVE && stat(path, &file) == 0)
        turn->outcome->database_bytes = (uint64_t)file.st_size;
    return visit(turn, job, &turn->pass, error);
}
