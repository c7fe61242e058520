/* import_flags.h (untrusted): the flags of `import`, and what they ask for. */
#pragma once

#include "arguments/command_line.h"
#include "import/plan.h"

/* Those from IMPORT_TABLE on are for CSV and JSON alone. */
enum import_flag {
    IMPORT_APPEND,
    IMPORT_REPLACE,
    IMPORT_DRY_RUN,
    IMPORT_ENCODING,
    IMPORT_FORMAT,
    IMPORT_TABLE,
    IMPORT_UPSERT,
    IMPORT_ON_ERROR,
    IMPORT_DELIMITER,
    IMPORT_NO_HEADER,
    IMPORT_NO_QUOTES,
    IMPORT_SKIP,
    IMPORT_NULL,
    IMPORT_TYPE,
    IMPORT_DECIMAL,
    IMPORT_DATE_FORMAT,
    IMPORT_FLAG_COUNT
};

/* Any failure is a usage error. */
ss_status read_import_flags(const struct command_line *line, struct plan *plan, enum on_existing *on_existing,
                            struct ss_error *error);
