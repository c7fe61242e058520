#include "text/exact_literal.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "text/sql_literal.h"

enum {
    FACTOR_BITS = 62 /* of the largest power of two that is an integer literal */
};

/* SQLite 3.40 scales the digits of a smaller number in two steps, and rounds after each. */
static const double smallest_in_digits = 1e-290;

void write_sql(struct writer *sql, const char *text)
{
    write_bytes(sql, text, strlen(text));
}

static void write_operand(struct writer *sql, const char *operation, int64_t integer)
{
    write_sql(sql, operation);
    write_sql_literal(sql, &(struct value){ .type = VALUE_INTEGER, .integer = integer }, LITERAL_IN_INSERT);
}

/* The significand over powers of two. No step of that rounds. */
static void write_quotient(struct writer *sql, double tiny)
{
    int exponent = 0;

    write_operand(sql, "1.0*", (int64_t)ldexp(frexp(tiny, &exponent), DBL_MANT_DIG));
    for (int left = DBL_MANT_DIG - exponent; left > 0; left -= FACTOR_BITS)
        write_operand(sql, "/", INT64_C(1) << (left < FACTOR_BITS ? left : FACTOR_BITS));
}

/* A shell would take CR LF for the end of a line, and drop the CR. */
static bool can_keep_newlines(const struct value *value)
{
    return value->type == VALUE_TEXT && !memmem(value->bytes, value->size, "\r\n", strlen("\r\n"));
}

void write_exact_literal(struct writer *sql, const struct value *value, bool keeps_newlines)
{
    if (value->type == VALUE_REAL && value->real == 0)
        write_sql(sql, signbit(value->real) ? "-0.0" : "0.0");
    else if (value->type == VALUE_REAL && fabs(value->real) == DBL_MAX) /* more digits overflow the parser */
        write_sql(sql, value->real < 0 ? "-1.7976931348623157e+308" : "1.7976931348623157e+308");
    else if (value->type == VALUE_REAL && fabs(value->real) < smallest_in_digits)
        write_quotient(sql, value->real);
    else
        write_sql_literal(sql, value,
                          keeps_newlines && can_keep_newlines(value) ? LITERAL_QUOTED : LITERAL_IN_INSERT);
}
