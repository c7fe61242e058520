/* values.c (untrusted): the library's parameters and columns. */
#include <math.h>
#include <string.h>

#include "library/library.h"

_Static_assert((int)SQLSHIELD_INTEGER == VALUE_INTEGER && (int)SQLSHIELD_REAL == VALUE_REAL &&
                   (int)SQLSHIELD_TEXT == VALUE_TEXT && (int)SQLSHIELD_BLOB == VALUE_BLOB,
               "the types of the wire keep their numbers");

int sqlshield_parameter_count(const sqlshield_statement *statement)
{
    return statement ? (int)statement->prepared->info.parameter_count : 0;
}

int sqlshield_parameter(const sqlshield_statement *statement, const char *name)
{
    for (int i = 0; name && *name && i < sqlshield_parameter_count(statement); i++)
        if (strcmp(statement->prepared->info.parameter_names[i], name) == 0)
            return i + 1;
    return 0;
}

static bool has_bytes(const struct value *value)
{
    return value->type == VALUE_TEXT || value->type == VALUE_BLOB;
}

/* After a failure the parameter is NULL, so that an earlier value is not sent in its place. */
static sqlshield_status bind_value(sqlshield_statement *statement, int position, struct value value)
{
    if (!statement)
        return SQLSHIELD_INVALID;
    if (position < 1 || position > sqlshield_parameter_count(statement))
        return refuse_call(
            statement->prepared->client,
            "the statement has no such parameter: positions count from 1, and a name includes its "
            "first character, as in \":name\"");

    struct writer *copy = &statement->copies[position - 1];

    statement->parameters[position - 1] = (struct value){ .type = VALUE_NULL };
    writer_rewind(copy, 0);
    writer_consume(copy, 0);
    if (has_bytes(&value)) {
        if (value.size > WIRE_PAYLOAD_MAX || (value.size && !value.bytes))
            return refuse_call(statement->prepared->client, "the value's size is wrong, or more than 1 GiB");
        write_bytes(copy, value.bytes, value.size);
        if (copy->failed)
            return (sqlshield_status)client_out_of_memory(statement->prepared->client);
        value.bytes = (const char *)copy->bytes;
    }
    statement->parameters[position - 1] = value;
    return SQLSHIELD_OK;
}

sqlshield_status sqlshield_bind_null(sqlshield_statement *statement, int position)
{
    return bind_value(statement, position, (struct value){ .type = VALUE_NULL });
}

sqlshield_status sqlshield_bind_int64(sqlshield_statement *statement, int position, int64_t value)
{
    return bind_value(statement, position, (struct value){ .type = VALUE_INTEGER, .integer = value });
}

sqlshield_status sqlshield_bind_double(sqlshield_statement *statement, int position, double value)
{
    return bind_value(statement, position, (struct value){ .type = VALUE_REAL, .real = value });
}

sqlshield_status sqlshield_bind_text(sqlshield_statement *statement, int position, const char *text,
                                     size_t size)
{
    if (!text)
        return sqlshield_bind_null(statement, position);
    return bind_value(statement, position,
                      (struct value){ .type = VALUE_TEXT,
                                      .bytes = text,
                                      .size = size == SQLSHIELD_TO_NUL ? strlen(text) : size });
}

sqlshield_status sqlshield_bind_blob(sqlshield_statement *statement, int position, const void *bytes,
                                     size_t size)
{
    return bind_value(statement, position,
                      (struct value){ .type = VALUE_BLOB, .bytes = bytes, .size = size });
}

int sqlshield_column_count(const sqlshield_statement *statement)
{
    return statement ? (int)statement->prepared->info.column_count : 0;
}

static bool has_column(const sqlshield_statement *statement, int column)
{
    return column >= 0 && column < sqlshield_column_count(statement);
}

const char *sqlshield_column_name(const sqlshield_statement *statement, int column)
{
    return has_column(statement, column) ? statement->prepared->info.columns[column].name : NULL;
}

const char *sqlshield_column_declared_type(const sqlshield_statement *statement, int column)
{
    return has_column(statement, column) ? statement->prepared->info.columns[column].declared_type : NULL;
}

static const struct value *value_at(const sqlshield_statement *statement, int column)
{
    static const struct value none;

    return has_column(statement, column) && statement->row ? &statement->row[column] : &none;
}

sqlshield_type sqlshield_column_type(const sqlshield_statement *statement, int column)
{
    return (sqlshield_type)value_at(statement, column)->type;
}

int64_t sqlshield_column_int64(const sqlshield_statement *statement, int column)
{
    const struct value *value = value_at(statement, column);

    if (value->type != VALUE_REAL || isnan(value->real))
        return value->type == VALUE_INTEGER ? value->integer : 0;
    return value->real >= 0x1p63 ? INT64_MAX : value->real <= -0x1p63 ? INT64_MIN : (int64_t)value->real;
}

double sqlshield_column_double(const sqlshield_statement *statement, int column)
{
    const struct value *value = value_at(statement, column);

    return value->type == VALUE_REAL      ? value->real
           : value->type == VALUE_INTEGER ? (double)value->integer
                                          : 0;
}

const char *sqlshield_column_text(const sqlshield_statement *statement, int column)
{
    const struct value *value = value_at(statement, column);

    return has_bytes(value) ? value->bytes : NULL;
}

const void *sqlshield_column_blob(const sqlshield_statement *statement, int column)
{
    return sqlshield_column_text(statement, column);
}

size_t sqlshield_column_size(const sqlshield_statement *statement, int column)
{
    const struct value *value = value_at(statement, column);

    return has_bytes(value) ? value->size : 0;
}
