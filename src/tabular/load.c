#include "tabular/load.h"

#include <stdlib.h>

#include "tabular/convert.h"
#include "tabular/describe.h"
#include "tabular/feeder.h"
#include "tabular/rows.h"

struct loader {
    struct destination destination;
    struct feeder feeder;
    size_t width;
    bool only_counts; /* in a dry run that could learn nothing from the database */
    struct reading_result results[COLUMNS_MAX];
    struct value values[COLUMNS_MAX + 1]; /* the last is `presence` */
    char presence[COLUMNS_MAX];
};

static ss_status load_row(struct loader *loader, const struct rows *rows)
{
    const char *fault = rows->record.fault;
    char cause[CAUSE_BYTES];

    for (size_t i = 0; i < loader->width && !fault; i++) {
        loader->presence[i] = rows->cells[i].kind == CELL_ABSENT ? '0' : '1';
        if (convert_cell(&rows->table->columns[i], &rows->cells[i], &loader->results[i], cause))
            loader->values[i] = loader->results[i].value;
        else
            fault = cause;
    }
    if (fault)
        return feeder_refuse(&loader->feeder, &rows->record, fault);
    if (!loader->only_counts)
        return feeder_add(&loader->feeder, loader->values, &rows->record);
    loader->feeder.loaded++;
    return SS_OK;
}

static ss_status load_sheet(struct loader *loader, struct sheet *sheet, struct text_list *rejects_made)
{
    struct import *import = loader->destination.import;
    struct table *table = loader->destination.table;
    struct rows *rows = rows_open(table, sheet, "loading", &import->error);
    ss_status status = SS_OK;

    if (!rows)
        return import->error.status;

    struct rejects rejects = { .named_after = sheet->file->path ? sheet->file->path : "stdin",
                               .header = { (const char *)rows->header.bytes, rows->header.size },
                               .is_dry_run = table->options->is_dry_run };
    loader->feeder.file = sheet->file->name;
    loader->feeder.rejects = table->options->skips_bad_rows ? &rejects : NULL;
    while (!status && rows_next(rows))
        status = load_row(loader, rows);
    if (!status && !(status = rows->lines.status) && !(status = feeder_flush(&loader->feeder)) &&
        !(status = input_file_confirm(sheet->file, &import->error)))
        status = rejects_finish(&rejects, rejects_made, &import->error);
    sheet->rejects_number = rejects.path[0] ? rejects_made->count : 0;
    loader->feeder.rejects = NULL;
    rows_close(rows);
    describe_sheet(&loader->destination.remarks, table, sheet, &rejects);
    import->summary.rejected_rows += rejects.count;
    rejects_free(&rejects);
    return status;
}

static ss_status load_sheets(struct loader *loader, struct text_list *rejects_made)
{
    const struct table *table = loader->destination.table;
    ss_status status = feeder_open(&loader->feeder, &loader->destination);

    if (status)
        return status;
    loader->width = table_width(table);
    loader->values[loader->width] =
        (struct value){ .type = VALUE_TEXT, .bytes = loader->presence, .size = loader->width };
    loader->only_counts = table->options->is_dry_run && !loader->destination.existed && !table->options->key;
    for (size_t i = 0; i < table->sheet_count && !status; i++)
        status = load_sheet(loader, &table->sheets[i], rejects_made);
    feeder_close(&loader->feeder);
    return status;
}

ss_status load_table(struct import *import, struct table *table, struct text_list *rejects_made)
{
    struct loader *loader = calloc(1, sizeof *loader);

    if (!loader)
        return ss_fail(&import->error, SS_NOMEM, "out of memory");

    ss_status status = destination_open(&loader->destination, import, table);
    if (!status && !(status = load_sheets(loader, rejects_made)) &&
        !(status = destination_finish(&loader->destination)))
        describe_table(&import->summary, &loader->destination, loader->feeder.loaded);
    destination_close(&loader->destination);
    free(loader);
    return status;
}

ss_status rehearse_table(struct import *import, struct table *table)
{
    struct destination destination;
    ss_status status = destination_open(&destination, import, table);

    destination_close(&destination);
    return status;
}
