#include "proxy/types.h"

#include <string.h>
#include <strings.h>

const struct pg_type pg_types[] = {
    [PG_TEXT] = { "text", "text", 25, -1, PG_TEXT },
    [PG_BOOL] = { "bool", "boolean", 16, 1, PG_BOOL },
    [PG_INTEGER] = { "int8", "bigint", 20, 8, PG_INTEGER },
    [PG_FLOAT] = { "float8", "double precision", 701, 8, PG_FLOAT },
    [PG_NUMERIC] = { "numeric", "numeric", 1700, -1, PG_NUMERIC },
    [PG_BYTEA] = { "bytea", "bytea", 17, -1, PG_BYTEA },
    [PG_DATE] = { "date", "date", 1082, 4, PG_DATE },
    [PG_TIME] = { "time", "time without time zone", 1083, 8, PG_TIME },
    [PG_TIMESTAMP] = { "timestamp", "timestamp without time zone", 1114, 8, PG_TIMESTAMP },
    [PG_TIMESTAMPTZ] = { "timestamptz", "timestamp with time zone", 1184, 8, PG_TIMESTAMPTZ },
    [PG_UUID] = { "uuid", "uuid", 2950, 16, PG_UUID },
    { "int2", "smallint", 21, 2, PG_INTEGER },
    { "int4", "integer", 23, 4, PG_INTEGER },
    { "oid", "oid", PG_OID_OID, 4, PG_INTEGER },
    { "float4", "real", 700, 4, PG_FLOAT },
    { "varchar", "character varying", 1043, -1, PG_TEXT },
    { "bpchar", "character", 1042, -1, PG_TEXT },
    { "name", "name", 19, 64, PG_TEXT },
    { "json", "json", 114, -1, PG_TEXT },
    { "jsonb", "jsonb", PG_JSONB_OID, -1, PG_TEXT },
    { 0 },
};

/* Those that decide SQLite's affinity come first, in its order. */
const struct pg_declaration pg_declarations[] = {
    { "INT", PG_INTEGER },
    { "CHAR", PG_TEXT },
    { "CLOB", PG_TEXT },
    { "TEXT", PG_TEXT },
    { "BLOB", PG_BYTEA },
    { "REAL", PG_FLOAT },
    { "FLOA", PG_FLOAT },
    { "DOUB", PG_FLOAT },
    { "BYTEA", PG_BYTEA },
    { "BOOL", PG_BOOL },
    { "UUID", PG_UUID },
    { "TIMESTAMPTZ", PG_TIMESTAMPTZ },
    { "STAMP WITH TIME ZONE", PG_TIMESTAMPTZ },
    { "TIMESTAMP", PG_TIMESTAMP },
    { "DATETIME", PG_TIMESTAMP },
    { "DATE", PG_DATE },
    { "TIME", PG_TIME },
    { "NUM", PG_NUMERIC },
    { "DEC", PG_NUMERIC },
    { 0 },
};

const struct pg_type *pg_type_with_oid(uint32_t oid)
{
    for (const struct pg_type *type = pg_types; type->name; type++)
        if (type->oid == oid)
            return type;
    return NULL;
}

static bool is_spelled(struct text text, const char *name)
{
    return text.size == strlen(name) && strncasecmp(text.bytes, name, text.size) == 0;
}

const struct pg_type *pg_type_named(struct text name)
{
    static const char *const aliases[][2] = { { "int", "int4" },
                                              { "float", "float8" },
                                              { "decimal", "numeric" } };

    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (is_spelled(name, aliases[i][0]))
            name = text_of(aliases[i][1]);
    for (const struct pg_type *type = pg_types; type->name; type++)
        if (is_spelled(name, type->name) || is_spelled(name, type->sql_name))
            return type;
    return NULL;
}

enum pg_kind pg_declared_kind(const char *declared_type)
{
    for (const struct pg_declaration *each = pg_declarations; each->word && *declared_type; each++)
        if (strcasestr(declared_type, each->word))
            return each->kind;
    return PG_UNKNOWN_KIND;
}
