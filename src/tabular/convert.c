#include "tabular/convert.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tabular/number.h"

static bool refuse(const struct table_column *column, struct excerpt value, const char *complaint,
                   const char *detail, char cause[CAUSE_BYTES])
{
    snprintf(cause, CAUSE_BYTES, "%s in column %.200s %s%s", value.text, column->name, complaint, detail);
    return false;
}

void explain_miss(const struct table_column *column, struct excerpt value, char cause[CAUSE_BYTES])
{
    char mark = column->survey.decimal_mark;

    if (column->reading == READ_DATE_AS_TOLD)
        refuse(column, value, "is not a date of the form ", column->survey.date_format, cause);
    else if (!is_number_reading(column->reading))
        refuse(column, value, "is not a date like the others (see --date-format)", "", cause);
    else if (mark && strchr(value.text, mark == ',' ? '.' : ','))
        refuse(column, value, "is not a number with the decimal ",
               mark == ',' ? "comma (see --decimal)" : "point (see --decimal)", cause);
    else if (column->survey.wanted != WANTED_ANY)
        refuse(column, value, "is not a number", "", cause);
    else
        refuse(column, value,
               "is not a number that the column's type would keep as it is (see --type and --null)", "",
               cause);
}

static bool make_integer(struct value *value)
{
    const double exact_limit = 0x1p53;

    if (value->type == VALUE_REAL && fabs(value->real) < exact_limit && value->real == floor(value->real))
        *value = (struct value){ .type = VALUE_INTEGER, .integer = (int64_t)value->real };
    return value->type == VALUE_INTEGER;
}

/* Whether the number that SQLite makes of the text reads as that text. */
static bool survives_as_number(struct text text)
{
    struct value number;
    char spelled[32];

    if (!read_exact_number(text, '.', &number))
        return false;
    if (number.type == VALUE_INTEGER)
        snprintf(spelled, sizeof spelled, "%" PRId64, number.integer);
    else
        snprintf(spelled, sizeof spelled, "%.15g", number.real);
    return is_word(text, spelled) && !strchr(spelled, 'e');
}

static bool affinity_alters(const struct table_column *column, const struct cell *cell,
                            const struct reading_result *result)
{
    if (result->value.type != VALUE_TEXT)
        return column->affinity == AFFINITY_REAL && (result->findings & FOUND_HUGE_INTEGER) &&
               column->survey.wanted != WANTED_REAL;
    return column->affinity >= AFFINITY_NUMERIC && column->reading == READ_TEXT &&
           sqlite_takes_for_number(cell->text) &&
           (column->survey.wanted == WANTED_TEXT || !survives_as_number(cell->text));
}

bool convert_cell(const struct table_column *column, const struct cell *cell, struct reading_result *result,
                  char cause[CAUSE_BYTES])
{
    const struct survey *survey = &column->survey;

    if (cell->kind <= CELL_NULL ||
        (cell->text.size ? column->reading != READ_TEXT && survey->markers && is_missing_marker(cell->text)
                         : column->empty_is_null)) {
        result->value = (struct value){ .type = VALUE_NULL };
        if (column->is_key)
            snprintf(cause, CAUSE_BYTES, "the key %.200s is missing, so a rerun would add the row again",
                     column->name);
        return !column->is_key;
    }
    if (!read_cell(survey, cell->text.size ? column->reading : READ_TEXT, cell, result)) {
        explain_miss(column, excerpt_of(cell->text), cause);
        return false;
    }
    if (survey->wanted == WANTED_INTEGER && !make_integer(&result->value))
        return refuse(column, excerpt_of(cell->text), "is not an integer of 64 bits", "", cause);
    if (affinity_alters(column, cell, result))
        return refuse(column, excerpt_of(cell->text), "would be altered by the column's type", "", cause);
    return true;
}
