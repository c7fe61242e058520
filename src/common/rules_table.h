/* rules_table.h (both sides): the table that holds a database's grants and procedures (docs/format.md). */
#pragma once

/* No release lets SQL create, alter, drop or index a table whose name starts so. */
#define RULES_TABLE "sqlite_shield"

/* For clients. A member finds no such table, and sees no procedure's body. */
#define HAS_RULES_TABLE "SELECT 1 FROM main.sqlite_schema WHERE name = '" RULES_TABLE "'"
#define PROCEDURE_DEFINITIONS                                                                                \
    "SELECT 'CREATE PROCEDURE \"' || replace(name, '\"', '\"\"') || '\"' || body FROM "                      \
    "main.sqlshield_procedures "                                                                             \
    "WHERE body NOT NULL"
