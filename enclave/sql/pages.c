/* pages.c (trusted): the sqlshield_pages table. */
#include "sql/listing.h"
#include "vme/census.h"

static ss_status list_pages(void *database, struct writer *rows, struct ss_error *error)
{
    struct census census;

    if (!database)
        return ss_fail(error, SS_SQL,
                       "only an owner may read a server's sqlshield_pages, which shows what others read");
    vme_take_census(((struct database *)database)->file, &census);
    for (uint64_t first = 0, size = (uint64_t)1 << census.shift; first < census.pages; first += size) {
        const struct stretch *stretch = &census.stretches[first >> census.shift];

        list_number(rows, (int64_t)first + 1);
        list_number(rows, (int64_t)(census.pages - first < size ? census.pages - first : size));
        list_number(rows, stretch->warm);
        list_number(rows, stretch->pinned);
        list_number(rows, stretch->dirty);
        list_number(rows, stretch->reads);
    }
    return SS_OK;
}

const struct listing pages_listing = { "sqlshield_pages", "CREATE TABLE x(" PAGES_COLUMNS ")",
                                       PAGES_COLUMN_COUNT, list_pages };
