#include "tabular/survey.h"

#include <math.h>

#include "tabular/number.h"

#define BIT(reading) (1u << (reading))

enum {
    POINT_READINGS = BIT(READ_EXACT_POINT) | BIT(READ_FORMATTED_POINT),
    COMMA_READINGS = BIT(READ_EXACT_COMMA) | BIT(READ_FORMATTED_COMMA),
    NUMBER_READINGS = POINT_READINGS | COMMA_READINGS,
    DATE_READINGS = BIT(READ_DATE_AS_TOLD) | BIT(READ_DAY_FIRST) | BIT(READ_MONTH_FIRST),
    HOPELESS_LEAD = 16, /* of misses over hits, at which a reading is given up */
    MARKER_BYTES_MAX = 4
};

bool is_number_reading(enum reading reading)
{
    return BIT(reading) & NUMBER_READINGS;
}

void survey_begin(struct survey *survey, enum wanted_type wanted, const char *date_format, char decimal_mark)
{
    unsigned running = wanted == WANTED_TEXT   ? 0
                       : wanted == WANTED_ANY  ? NUMBER_READINGS | DATE_READINGS
                       : wanted == WANTED_DATE ? DATE_READINGS
                                               : NUMBER_READINGS;

    if (decimal_mark)
        running &= ~(unsigned)(decimal_mark == '.' ? COMMA_READINGS : POINT_READINGS);
    if (!date_format)
        running &= ~BIT(READ_DATE_AS_TOLD);
    *survey = (struct survey){
        .wanted = wanted, .date_format = date_format, .decimal_mark = decimal_mark, .running = running
    };
}

bool is_missing_marker(struct text text)
{
    static const char *const markers[] = { "NA", "N/A", "#N/A", "NaN", "NULL", "None", "\\N", "<NA>" };

    text = trimmed(text);
    if (text.size > MARKER_BYTES_MAX || (text.size && is_digit(text.bytes[text.size - 1])))
        return false;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        if (is_word(text, markers[i]))
            return true;
    }
    return !text.size;
}

static bool read_number_cell(enum reading reading, const struct cell *cell, struct value *number)
{
    char mark = BIT(reading) & POINT_READINGS || cell->kind == CELL_NUMBER ? '.' : ',';

    if (cell->kind == CELL_BOOLEAN) {
        *number = (struct value){ .type = VALUE_INTEGER, .integer = is_word(cell->text, "true") };
        return true;
    }
    if ((reading >= READ_FORMATTED_POINT ? read_formatted_number : read_exact_number)(trimmed(cell->text),
                                                                                      mark, number))
        return true;
    /* SQLite's spelling of the Infinity that Python writes. */
    *number = (struct value){ .type = VALUE_REAL, .real = cell->text.bytes[0] == '-' ? -INFINITY : INFINITY };
    return cell->kind == CELL_NUMBER && (is_word(cell->text, "9e999") || is_word(cell->text, "-9e999"));
}

/* What needs no format is taken beside it. */
static bool read_date_cell(const struct survey *survey, enum reading reading, struct text text,
                           struct date *date)
{
    if (reading != READ_DATE_AS_TOLD)
        return read_date(text, reading == READ_DAY_FIRST ? DAY_FIRST : MONTH_FIRST, date);
    return read_date_as(text, survey->date_format, date) ||
           (read_date(text, DAY_FIRST, date) && date->iso.bytes == text.bytes);
}

bool read_cell(const struct survey *survey, enum reading reading, const struct cell *cell,
               struct reading_result *result)
{
    struct value *value = &result->value;
    struct text text = cell->text;

    result->findings = 0;
    if (is_number_reading(reading)) {
        if (!read_number_cell(reading, cell, value))
            return false;
        result->findings = value->type == VALUE_REAL        ? FOUND_FRACTION
                           : fits_in_double(value->integer) ? 0
                                                            : FOUND_HUGE_INTEGER;
        return true;
    }
    if (reading != READ_TEXT) {
        const struct date *date = &result->date;

        if (!read_date_cell(survey, reading, trimmed(text), &result->date))
            return false;
        text = date->iso;
        result->findings = (text.bytes == date->bytes ? FOUND_RESPELLED_DATE : 0) |
                           (date->order_matters ? FOUND_DATE_ORDER : 0) |
                           (date->has_short_year ? FOUND_SHORT_YEAR : 0);
    }
    *value = (struct value){ .type = VALUE_TEXT, .bytes = text.bytes, .size = text.size };
    return true;
}

/* The readings that are sure to give the same as one that has just succeeded, itself included. */
static unsigned agreeing_readings(enum reading reading, const struct reading_result *result)
{
    if (reading == READ_EXACT_POINT || reading == READ_EXACT_COMMA)
        return result->value.type == VALUE_INTEGER ? NUMBER_READINGS
               : reading == READ_EXACT_POINT       ? POINT_READINGS
                                                   : COMMA_READINGS;
    if (reading == READ_DAY_FIRST && !(result->findings & FOUND_DATE_ORDER))
        return BIT(READ_DAY_FIRST) | BIT(READ_MONTH_FIRST);
    return BIT(reading);
}

static void count_miss(struct survey *survey, enum reading reading, const struct cell *cell,
                       const struct place *place)
{
    struct score *score = &survey->scores[reading];

    if (!score->misses++)
        score->first_miss = (struct example){ *place, excerpt_of(cell->text) };
    if (score->misses > score->hits + HOPELESS_LEAD && survey->wanted == WANTED_ANY)
        survey->running &= ~BIT(reading);
}

static void try_readings(struct survey *survey, const struct cell *cell, const struct place *place)
{
    struct reading_result result;

    for (unsigned left = survey->running; left;) {
        enum reading reading = (enum reading)__builtin_ctz(left);
        unsigned agreeing =
            read_cell(survey, reading, cell, &result) ? agreeing_readings(reading, &result) & left : 0;

        if (!agreeing)
            count_miss(survey, reading, cell, place);
        for (left &= ~(agreeing | BIT(reading)); agreeing; agreeing &= agreeing - 1) {
            struct score *score = &survey->scores[__builtin_ctz(agreeing)];

            score->hits++;
            score->findings |= result.findings;
        }
    }
}

void survey_cell(struct survey *survey, const struct cell *cell, const struct place *place)
{
    if (!cell->text.size) {
        survey->empty_strings++;
    } else if (survey->running && is_missing_marker(cell->text)) {
        if (!survey->markers++)
            survey->first_marker = (struct example){ *place, excerpt_of(cell->text) };
    } else {
        if (!survey->values++)
            survey->first_value = (struct example){ *place, excerpt_of(cell->text) };
        survey->strings += cell->kind == CELL_STRING;
        survey->booleans += cell->kind == CELL_BOOLEAN;
        survey->spaced += trimmed(cell->text).size != cell->text.size;
        try_readings(survey, cell, place);
    }
}

bool survey_admits(const struct survey *survey, enum reading reading)
{
    return survey->values && survey->scores[reading].hits == survey->values;
}

bool survey_favours(const struct survey *survey, enum reading reading)
{
    return 2 * survey->scores[reading].hits >= survey->values && survey->values;
}
