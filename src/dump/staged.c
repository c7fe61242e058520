#include "dump/staged.h"

bool is_staged(const struct staged *table, const char *suffix)
{
    return job_run(table->job, "SELECT 1 FROM temp.sqlite_schema WHERE name = '" STAGED_NAME "%q'", suffix);
}

char *list_staged_columns(const struct staged *table, const char *format)
{
    return job_text(
        table->job,
        "SELECT group_concat(format(%Q, name), ', ' ORDER BY cid) FROM pragma_table_info(%Q, 'main')", format,
        table->name);
}
