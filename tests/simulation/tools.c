#include "simulation/tools.h"

#include "sql/verify.h"

static ss_status finish(ss_status status)
{
    bool log_remains = false;
    struct ss_error unreported;

    if (world.tool.database.file)
        vme_end_read(&world.tool.view);

    ss_status closed = database_close(&world.tool.database, &log_remains, &unreported);
    return status ? status : closed;
}

static ss_status begin(const char *path, enum purpose purpose, const struct secret *secret,
                       const struct state **state)
{
    ss_status status = user_open_as(&world.tool, path, purpose, secret);

    if (status || (status = vme_begin_read(&world.tool.view)))
        return status;
    return history_identify(&world.tool.view, state);
}

ss_status tool_read(const char *path, const struct secret *secret, const struct state **state)
{
    ss_status status = begin(path, PURPOSE_READ, secret, state);

    return finish(status ? status : state_compare(*state, &world.tool.view));
}

ss_status tool_verify(const char *path)
{
    struct user *tool = &world.tool;
    struct verification verification = { 0 };
    struct database_settings settings = { .warm_size = WARM_SIZE_MIN,
                                          .watch = verification_watch(&verification) };
    struct writer report = { 0 };
    const char *notice = NULL;

    *tool = (struct user){ 0 };
    host.process = &tool->process;

    ss_status status =
        database_open(&tool->database, path, PURPOSE_VERIFY, &owner_key, &settings, &tool->error);
    while (!status && (!verification.view.file || verification.checked < verification.page_count))
        status = verification_step(&verification, &tool->database, &tool->error);
    if (!status)
        status = verification_report(&verification, &tool->database, NULL, &report, &notice, &tool->error);
    writer_free(&report);
    verification_end(&verification);
    tool->view.file = tool->database.file;
    return finish(status);
}

ss_status tool_adopt(const char *path)
{
    return finish(user_open_as(&world.tool, path, PURPOSE_ADOPT, &owner_key));
}

ss_status tool_copy(const char *from, enum purpose purpose, const char *to, const struct state **state)
{
    struct user *tool = &world.tool;
    struct file *copy = disk_create(to);
    struct store *target = NULL;
    const struct state *copied = NULL;
    ss_status status = begin(from, purpose, &owner_key, &copied);

    if (!status && !(status = store_create_copy(to, vme_store(tool->database.file), &target, &tool->error)))
        status = vme_fill_store(tool->database.vme, target, &tool->view, NULL, &tool->error);
    store_close(target);
    if (!status) {
        file_sync(copy, KEEPS_ALL, NULL);
        disk_sync_folder();
    }
    *state = status ? NULL : copied;
    return finish(status);
}

ss_status tool_save_backup(struct backup *backup, const char *path)
{
    struct file *file = disk_create(path);
    uint8_t piece[5 * PAGE_BYTES + 1];

    for (uint64_t offset = 0; offset < backup_size(backup); offset += sizeof piece) {
        uint64_t left = backup_size(backup) - offset;
        size_t size = left < sizeof piece ? left : sizeof piece;

        if (backup_read(backup, offset, piece, size, &world.tool.error))
            return world.tool.error.status;
        file_write(file, offset, piece, size);
    }
    file_sync(file, KEEPS_ALL, NULL);
    disk_sync_folder();
    return SS_OK;
}
