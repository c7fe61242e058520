#include "sql/verify.h"

#include <string.h>

#include "sql/connection.h"

enum {
    PAGES_A_STEP = 8192,
    RUNS_LOGGED_MAX = 16
};

static void mark(struct verification *verification, uint64_t page)
{
    struct writer *bits = &verification->damaged;

    while (bits->size <= page / 8 && !bits->failed)
        write_u64(bits, 0);
    if (!bits->failed)
        bits->bytes[page / 8] |= (uint8_t)(1U << page % 8);
}

static void end_run(struct verification *verification)
{
    struct ss_error unreported;

    if (!verification->run_first)
        return;
    write_u8(verification->report, ITEM_DAMAGE);
    write_u64(verification->report, verification->run_first);
    write_u64(verification->report, verification->run_last);
    write_text(verification->report, verification->table);
    if (verification->runs++ < RUNS_LOGGED_MAX)
        store_report_damage(vme_store(verification->view.file), verification->run_first,
                            verification->run_last, &unreported);
    verification->run_first = 0;
}

/* Reports a page, if it is damaged and not yet reported, as one of the current table's. */
static void claim(struct verification *verification, uint64_t page)
{
    struct writer *bits = &verification->damaged;
    uint8_t bit = (uint8_t)(1U << page % 8);

    if (page > verification->page_count || page / 8 >= bits->size || !(bits->bytes[page / 8] & bit))
        return;
    bits->bytes[page / 8] &= (uint8_t)~bit;
    verification->damaged_count++;
    if (page != verification->run_last + 1)
        end_run(verification);
    if (!verification->run_first)
        verification->run_first = page;
    verification->run_last = page;
}

/* A damaged page can end the walk of its table before dbstat lists it, so reading one counts too. */
static void on_damage(struct damage_watch *watch, uint64_t first_page, uint64_t last_page)
{
    struct verification *verification = (struct verification *)watch;

    if (verification->report && first_page == last_page)
        claim(verification, first_page);
    for (uint64_t page = first_page; page <= last_page && !verification->report; page++)
        mark(verification, page);
}

struct damage_watch *verification_watch(struct verification *verification)
{
    verification->watch.on_damage = on_damage;
    return &verification->watch;
}

ss_status verification_step(struct verification *verification, struct database *database,
                            struct ss_error *error)
{
    _Alignas(8) uint8_t page[PAGE_BYTES];
    struct vme_view *view = &verification->view;
    ss_status status = SS_OK;

    view->file = database->file;
    if (!view->snapshot && !(status = vme_begin_read(view)))
        verification->page_count = (vme_size(view) + PAGE_BYTES - 1) / PAGE_BYTES;
    for (unsigned i = 0; i < PAGES_A_STEP && verification->checked < verification->page_count && !status; i++)
        if (!(status = vme_read(view, verification->checked * PAGE_BYTES, page, PAGE_BYTES)))
            verification->checked++;
    if (status)
        return vme_explain(database->vme, status, error);
    return verification->damaged.failed ? explain_no_heap(error) : SS_OK;
}

static void claim_table(struct verification *verification, sqlite3 *db, const char *name)
{
    sqlite3_stmt *pages = NULL;

    verification->table = name;
    if (!sqlite3_prepare_v2(db, "SELECT pageno FROM temp.walk WHERE name = ?", -1, &pages, NULL) &&
        !sqlite3_bind_text(pages, 1, name, -1, SQLITE_STATIC))
        while (sqlite3_step(pages) == SQLITE_ROW)
            claim(verification, (uint64_t)sqlite3_column_int64(pages, 0));
    sqlite3_finalize(pages);
    end_run(verification);
}

/* Whatever fails here only leaves some pages without a name. */
static void name_tables(struct verification *verification, struct database *database, struct cancel *cancel)
{
    struct connection connection;
    struct ss_error unreported;
    sqlite3_stmt *names = NULL;

    verification->table = "sqlite_schema";
    if (!connection_open(&connection, database, cancel, &unreported) &&
        !sqlite3_exec(connection.db, "CREATE VIRTUAL TABLE temp.walk USING dbstat(main)", NULL, NULL, NULL) &&
        !sqlite3_prepare_v2(connection.db, "SELECT name FROM main.sqlite_schema WHERE rootpage", -1, &names,
                            NULL))
        claim_table(verification, connection.db, verification->table);
    end_run(verification);
    while (names && sqlite3_step(names) == SQLITE_ROW)
        claim_table(verification, connection.db, (const char *)sqlite3_column_text(names, 0));
    verification->table = NULL;
    sqlite3_finalize(names);
    connection_close(&connection);
}

ss_status verification_report(struct verification *verification, struct database *database,
                              struct cancel *cancel, struct writer *report, const char **notice,
                              struct ss_error *error)
{
    verification->report = report;
    if (verification->damaged.size && database)
        name_tables(verification, database, cancel);
    for (uint64_t page = 1; page / 8 < verification->damaged.size; page++)
        claim(verification, page);
    end_run(verification);

    ss_status status = vme_check_store(&verification->view, notice, error);
    if (status == SS_VIOLATION || !verification->damaged.size)
        return status;
    return ss_fail(
        error, SS_VIOLATION,
        "integrity violation: %llu of %llu pages were changed, swapped or replayed. Tables that have "
        "none of them can still be read; `sqlshield restore` puts a backup in the database's place",
        (unsigned long long)verification->damaged_count, (unsigned long long)verification->page_count);
}

void verification_end(struct verification *verification)
{
    if (verification->view.file)
        vme_end_read(&verification->view);
    writer_free(&verification->damaged);
    memset(verification, 0, sizeof *verification);
}
