/* existing.h (untrusted): what becomes of an object in the target that has the current object's name. */
#pragma once

#include "import/transfer.h"

/* Triggers have names of their own; all else shares one set. */
bool target_has(struct transfer *transfer, const char *type, const char *name);
/* Before anything is copied: refuses the import, drops the target's object, or notes that it stays. */
void settle_name(struct transfer *transfer, const char *sql);
/* Whether the target had this table, and keeps it. */
bool is_appended_to(const struct transfer *transfer, const char *name, size_t length);

/* Whether the target's table is to get the source's column. Fails if that would lose or alter a value. */
bool match_column(struct transfer *transfer, const char *column, bool is_generated);
