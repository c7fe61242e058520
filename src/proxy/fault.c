#include "proxy/fault.h"

#include <stdarg.h>
#include <string.h>

#include <sqlite3.h>

#include "proxy/message.h"

/* An extended code comes before its primary one. */
static const struct {
    int sqlite_code;
    const char *code;
} by_sqlite_code[] = {
    { SQLITE_CONSTRAINT_UNIQUE, "23505" },
    { SQLITE_CONSTRAINT_PRIMARYKEY, "23505" },
    { SQLITE_CONSTRAINT_ROWID, "23505" },
    { SQLITE_CONSTRAINT_NOTNULL, "23502" },
    { SQLITE_CONSTRAINT_FOREIGNKEY, "23503" },
    { SQLITE_CONSTRAINT_CHECK, "23514" },
    { SQLITE_CONSTRAINT_TRIGGER, "P0001" },
    { SQLITE_CONSTRAINT_DATATYPE, PG_TYPE_MISMATCH },
    { SQLITE_CONSTRAINT, "23000" },
    { SQLITE_MISMATCH, PG_TYPE_MISMATCH },
    { SQLITE_AUTH, "42501" },
    { SQLITE_READONLY, PG_READ_ONLY },
    { SQLITE_LOCKED, "55006" },
    { SQLITE_FULL, "53100" },
    { SQLITE_TOOBIG, PG_PAST_LIMIT },
    { SQLITE_CORRUPT, PG_CORRUPTED },
};

/* SQLite has one code for all of these. */
static const struct {
    const char *pattern, *code;
} by_message[] = {
    { "no such table*", "42P01" },
    { "no such view*", "42P01" },
    { "no such column*", "42703" },
    { "table * has no column named *", "42703" },
    { "no such function*", "42883" },
    { "no such procedure*", "42883" },
    { "wrong number of arguments*", "42883" },
    { "no such savepoint*", "3B001" },
    { "no such *", PG_NO_SUCH_OBJECT },
    { "*syntax error*", PG_SYNTAX_ERROR },
    { "unrecognized token*", PG_SYNTAX_ERROR },
    { "incomplete input*", PG_SYNTAX_ERROR },
    { "ambiguous column name*", "42702" },
    { "duplicate column name*", "42701" },
    { "* already exists", "42P07" },
    { "misuse of *", "42803" },
    { "integer overflow*", PG_OUT_OF_RANGE },
    { "malformed JSON*", PG_BAD_TEXT },
    { "* within a transaction*", PG_IN_TRANSACTION },
};

static const char *const by_status[] = {
    [SS_SQL] = "42000",  [SS_INVALID] = "22000",        [SS_NOMEM] = PG_OUT_OF_MEMORY,
    [SS_BUSY] = "40001", [SS_CANCELLED] = PG_CANCELLED, [SS_VIOLATION] = PG_CORRUPTED,
    [SS_HOST] = "58030", [SS_REFUSED] = "42501",
};

static const char *code_of(const struct ss_error *error)
{
    if (error->status != SS_SQL)
        return by_status[error->status];
    for (size_t i = 0; i < COUNT_OF(by_sqlite_code); i++)
        if (by_sqlite_code[i].sqlite_code == error->sqlite_code ||
            by_sqlite_code[i].sqlite_code == (error->sqlite_code & 0xff))
            return by_sqlite_code[i].code;
    for (size_t i = 0; i < COUNT_OF(by_message); i++)
        if (sqlite3_strglob(by_message[i].pattern, error->message) == 0)
            return by_message[i].code;
    return by_status[SS_SQL];
}

__attribute__((format(printf, 3, 0))) static void fill(struct pg_fault *fault, const char *code,
                                                       const char *format, va_list arguments)
{
    *fault = (struct pg_fault){ .code = code, .offset = -1 };
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
}

bool pg_fail(struct pg_fault *fault, const char *code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fill(fault, code, format, arguments);
    va_end(arguments);
    return false;
}

bool pg_fail_fatally(struct pg_fault *fault, const char *code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fill(fault, code, format, arguments);
    va_end(arguments);
    fault->is_fatal = true;
    return false;
}

bool pg_fail_for_memory(struct pg_fault *fault)
{
    return pg_fail_fatally(fault, PG_OUT_OF_MEMORY, "the proxy is out of memory");
}

bool pg_fail_as(struct pg_fault *fault, const struct ss_error *error)
{
    pg_fail(fault, code_of(error), "%s", error->message);
    fault->is_fatal = error->status == SS_VIOLATION;
    fault->offset = error->offset;
    return false;
}

static void write_field(struct writer *output, char name, const char *value)
{
    write_u8(output, (uint8_t)name);
    pg_write_string(output, value);
}

static void write_report(struct writer *output, char type, const char *severity, const char *code,
                         const char *message, size_t position)
{
    size_t start = pg_begin(output, type);
    char digits[24];

    write_field(output, 'S', severity);
    write_field(output, 'V', severity);
    write_field(output, 'C', code);
    write_field(output, 'M', message);
    if (position) {
        snprintf(digits, sizeof digits, "%zu", position);
        write_field(output, 'P', digits);
    }
    write_u8(output, 0);
    pg_end(output, start);
}

void pg_write_fault(struct writer *output, const struct pg_fault *fault)
{
    write_report(output, 'E', fault->is_fatal ? "FATAL" : "ERROR", fault->code, fault->message,
                 fault->position);
}

void pg_write_notice(struct writer *output, const char *code, const char *message)
{
    write_report(output, 'N', "WARNING", code, message, 0);
}
