/* types.h (untrusted): the PostgreSQL types that the proxy knows, and which of them stands for a column. */
#pragma once

#include "common/wire.h"
#include "text/display.h"

/* A column has one of these, and each has one type. A parameter may have any type of its kind. */
enum pg_kind {
    PG_TEXT,
    PG_BOOL,
    PG_INTEGER,
    PG_FLOAT,
    PG_NUMERIC,
    PG_BYTEA,
    PG_DATE,
    PG_TIME,
    PG_TIMESTAMP,
    PG_TIMESTAMPTZ,
    PG_UUID,
    PG_UNKNOWN_KIND
};

enum {
    PG_OID_OID = 26,
    PG_JSONB_OID = 3802
};

struct pg_type {
    const char *name, *sql_name; /* int8, bigint */
    uint32_t oid;
    int size; /* in binary; -1 if it varies */
    enum pg_kind kind;
};

/* Indexed by kind at first. It ends with a NULL name. */
extern const struct pg_type pg_types[];

/* NULL for others. */
const struct pg_type *pg_type_with_oid(uint32_t oid);
const struct pg_type *pg_type_named(struct text name);

/* The first word that a declared type holds gives its kind. It ends with a NULL word. */
extern const struct pg_declaration {
    const char *word;
    enum pg_kind kind;
} pg_declarations[];

enum pg_kind pg_declared_kind(const char *declared_type);
