#include "bench/engine.h"

#include <fcntl.h>
#include <malloc.h>

#include "bench/epc_model.h"
#include "host/backend.h"
#include "host/disk.h"

const struct vme_mode *engine_mode(unsigned id)
{
    return id >= ENGINE_FIRST_MODE ? &vme_modes[id - ENGINE_FIRST_MODE] : NULL;
}

const char *engine_name(unsigned id)
{
    return id == ENGINE_NATIVE ? "native" : id == ENGINE_VANILLA ? "vanilla" : engine_mode(id)->name;
}

static ss_status explain(const struct engine *engine, ss_status status, struct ss_error *error)
{
    return status ? ss_fail(error, status, "%s failed: %s", engine_name(engine->id), engine->answer) : SS_OK;
}

static ss_status open_in_image(struct engine *engine, unsigned id, uint64_t warm_size)
{
    uint32_t mode = engine_mode(id) ? id - ENGINE_FIRST_MODE : VME_MODE_COUNT;

    return ECALL(IMAGE_BENCH, ecall_bench_open, mode, warm_size, engine->answer, ANSWER_MAX);
}

ss_status engine_open(struct engine *engine, unsigned id, uint64_t warm_size, struct ss_error *error)
{
    *engine = (struct engine){ .id = id };
    if (id == ENGINE_NATIVE)
        return workload_open_unpaged(&engine->native) ? ss_fail(error, SS_NOMEM, "out of memory") : SS_OK;
    if (image_load(IMAGE_BENCH, error))
        return error->status;
    return explain(engine, open_in_image(engine, id, warm_size), error);
}

ss_status engine_create_file(struct engine *engine, const char *path, uint64_t warm_size,
                             struct ss_error *error)
{
    *engine = (struct engine){ .id = ENGINE_FIRST_MODE + (unsigned)(vme_default_mode - vme_modes) };
    if (image_load(IMAGE_BENCH, error))
        return error->status;

    int file = open_regular(path, O_WRONLY | O_CREAT | O_EXCL);
    close_quietly(file);
    if (file < 0 || !sync_folder_of(path))
        return disk_fail(error, "create", path);
    return explain(engine,
                   ECALL(IMAGE_BENCH, ecall_bench_create_file, path, warm_size, engine->answer, ANSWER_MAX),
                   error);
}

ss_status engine_close_file(struct engine *engine, struct ss_error *error)
{
    return explain(engine, ECALL(IMAGE_BENCH, ecall_bench_close, engine->answer, ANSWER_MAX), error);
}

ss_status engine_step(struct engine *engine, enum workload_step step, uint64_t size, struct ss_error *error)
{
    if (engine->id == ENGINE_NATIVE)
        return explain(
            engine, workload_run(engine->native, step, size, (struct answer){ engine->answer, ANSWER_MAX }),
            error);
    return explain(engine, ECALL(IMAGE_BENCH, ecall_bench_step, step, size, engine->answer, ANSWER_MAX),
                   error);
}

ss_status engine_obey(struct engine *engine, struct tpch_order order, struct answer answer)
{
    if (engine->id == ENGINE_NATIVE)
        return tpch_obey_on(engine->native, order, answer);
    return ECALL(IMAGE_BENCH, ecall_bench_tpch, order.step, order.number, order.lines, answer.text,
                 answer.capacity);
}

/* Freed memory goes back to the system, so that no engine inherits pages that another has paid to touch. */
void engine_close(struct engine *engine)
{
    if (engine->id == ENGINE_NATIVE)
        sqlite3_close(engine->native);
    else
        (void)ECALL(IMAGE_BENCH, ecall_bench_close, engine->answer, ANSWER_MAX);
    epc_model_reset();
    malloc_trim(0);
}
