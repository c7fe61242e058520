#include "tabular/types.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "client/shell_word.h"
#include "tabular/convert.h"
#include "tabular/rows.h"

struct decision {
    const struct table *table;
    struct table_column *column;
    const struct survey *survey;
    /* Of the table as a whole. */
    bool has_semicolons;         /* every CSV file of it has */
    bool uses_point, uses_comma; /* as the decimal mark of a column that leaves no doubt */
    struct ss_error *error;
};

__attribute__((format(printf, 2, 3))) static void remark(struct decision *decision, const char *format, ...)
{
    char *remarks = decision->column->remarks;
    size_t used = strlen(remarks), room = sizeof decision->column->remarks;
    va_list arguments;

    if (used)
        used += (size_t)snprintf(remarks + used, room - used, ". ");
    va_start(arguments, format);
    if (used < room)
        vsnprintf(remarks + used, room - used, format, arguments);
    va_end(arguments);
}

struct quotation {
    char text[CAUSE_BYTES];
};

static struct quotation quote(const struct decision *decision, const struct example *example)
{
    struct quotation quotation;
    bool names_file = decision->table->sheet_count > 1;

    snprintf(quotation.text, sizeof quotation.text, "%s on line %" PRIu64 "%s%s", example->value.text,
             example->place.line, names_file ? " of " : "", names_file ? example->place.file : "");
    return quotation;
}

/* COLUMN=TYPE, ready for a command line. */
static struct shell_word type_option(const struct decision *decision, const char *type)
{
    char option[SS_MESSAGE_MAX];

    snprintf(option, sizeof option, "%s=%s", decision->column->name, type);
    return shell_word(option);
}

static bool finds(const struct survey *survey, enum reading reading, unsigned findings)
{
    return survey->scores[reading].findings & findings;
}

/* Of two readings that stand side by side in the enum; the first in a draw. One that was never tried has no
 * misses to show, and must not be chosen. */
static enum reading better_of(const struct survey *survey, enum reading first)
{
    if (is_number_reading(first) && survey->decimal_mark)
        return survey->decimal_mark == ',' ? first + 1 : first;
    return survey->scores[first + 1].hits > survey->scores[first].hits ? first + 1 : first;
}

static bool is_draw(const struct survey *survey, enum reading first)
{
    return survey->scores[first].hits == survey->scores[first + 1].hits;
}

static bool takes_decimal_commas(const struct decision *decision)
{
    return decision->has_semicolons || decision->table->options->decimal_mark == ',';
}

static enum reading exact_reading(const struct decision *decision)
{
    return takes_decimal_commas(decision) ? better_of(decision->survey, READ_EXACT_POINT) : READ_EXACT_POINT;
}

/* Every value is like 1.234 or 1,234, where the mark could as well set off thousands. */
static bool has_doubtful_mark(const struct survey *survey)
{
    return survey->scores[READ_FORMATTED_POINT].hits && is_draw(survey, READ_FORMATTED_POINT) &&
           (finds(survey, READ_FORMATTED_POINT, FOUND_FRACTION) !=
            finds(survey, READ_FORMATTED_COMMA, FOUND_FRACTION));
}

static void find_decimal_marks(struct decision *decision)
{
    const struct table *table = decision->table;

    decision->has_semicolons = !table->sheets[0].is_json;
    for (size_t i = 0; i < table->sheet_count; i++)
        decision->has_semicolons &=
            table->sheets[i].is_json || table->sheets[i].layout.dialect.delimiter == ';';
    for (size_t i = 0; i < table->column_count; i++) {
        const struct survey *survey = &table->columns[i].survey;
        bool point = survey_admits(survey, READ_FORMATTED_POINT),
             comma = survey_admits(survey, READ_FORMATTED_COMMA);

        decision->uses_point |= point && !comma && finds(survey, READ_FORMATTED_POINT, FOUND_FRACTION);
        decision->uses_comma |= comma && !point && finds(survey, READ_FORMATTED_COMMA, FOUND_FRACTION);
    }
}

static void read_as_numbers(struct decision *decision, enum reading reading, bool is_real)
{
    struct table_column *column = decision->column;

    column->reading = reading;
    column->type = is_real ? "REAL" : "INTEGER";
    column->empty_is_null = true;
    if ((reading == READ_EXACT_COMMA || reading == READ_FORMATTED_COMMA) &&
        finds(decision->survey, reading, FOUND_FRACTION))
        remark(decision, "Decimal commas");
    if (decision->survey->booleans)
        remark(decision, "true is 1 and false is 0");
}

static ss_status decide_told_number(struct decision *decision)
{
    const struct survey *survey = decision->survey;
    enum reading reading = better_of(survey, READ_FORMATTED_POINT);

    if (has_doubtful_mark(survey)) {
        if (decision->uses_point == decision->uses_comma &&
            (decision->has_semicolons || decision->uses_comma))
            return ss_fail(
                decision->error, SS_INVALID,
                "%s: in column %s, \".\" or \",\" could be the decimal mark or set off thousands; say "
                "which is the mark with --decimal",
                survey->first_value.place.file, decision->column->name);
        reading = decision->uses_comma ? READ_FORMATTED_COMMA : READ_FORMATTED_POINT;
        remark(decision, "\"%c\" is taken to set off thousands (see --decimal)",
               decision->uses_comma ? '.' : ',');
    }
    read_as_numbers(decision, reading,
                    survey->wanted == WANTED_REAL ||
                        (survey->wanted == WANTED_NUMBER && finds(survey, reading, FOUND_FRACTION)));
    return SS_OK;
}

/* Another column shows that this one's mark sets off thousands. */
static bool groups_thousands(const struct decision *decision, enum reading exact)
{
    return takes_decimal_commas(decision) && has_doubtful_mark(decision->survey) &&
           (exact == READ_EXACT_POINT ? decision->uses_comma && !decision->uses_point
                                      : decision->uses_point && !decision->uses_comma);
}

/* Nothing in the file bears out the mark that was taken, and the file may be from where it sets off
 * thousands. */
static bool is_mark_a_guess(const struct decision *decision, enum reading exact)
{
    bool is_borne_out = exact == READ_EXACT_POINT ? decision->uses_point && !decision->uses_comma
                                                  : decision->uses_comma && !decision->uses_point;

    return (decision->has_semicolons || decision->uses_comma) && has_doubtful_mark(decision->survey) &&
           !is_borne_out;
}

static void remark_on_mark(struct decision *decision, enum reading exact)
{
    if (is_mark_a_guess(decision, exact))
        remark(decision,
               "\"%c\" is taken for the decimal mark; if it sets off thousands, add --decimal %c --type %s",
               exact == READ_EXACT_POINT ? '.' : ',', exact == READ_EXACT_POINT ? ',' : '.',
               type_option(decision, "number").text);
}

/* Spreadsheets count days from the end of 1899, so these are the years 1954 to 2064. */
static bool looks_like_day_numbers(const struct decision *decision)
{
    long first = strtol(decision->survey->first_value.value.text + 1, NULL, 10);

    return strcasestr(decision->column->name, "date") && first > 20000 && first < 60000;
}

static void infer_number(struct decision *decision, enum reading exact)
{
    const struct survey *survey = decision->survey;
    bool is_real = finds(survey, exact, FOUND_FRACTION);

    if (survey->strings) {
        remark(decision, "Numbers in JSON strings stay text; --type %s converts them",
               type_option(decision, "number").text);
    } else if (survey->empty_strings && !decision->column->empty_is_null) {
        remark(decision, "Numbers and \"\" stay text; --null '' makes \"\" NULL");
    } else if (is_real && finds(survey, exact, FOUND_HUGE_INTEGER)) {
        remark(decision, "REAL would round its largest integers; --type %s accepts that",
               type_option(decision, "real").text);
    } else if (groups_thousands(decision, exact)) {
        remark(decision, "Numbers with thousands set off stay text; --type %s converts them",
               type_option(decision, "number").text);
    } else {
        read_as_numbers(decision, exact, is_real);
        if (looks_like_day_numbers(decision))
            remark(decision, "If these are a spreadsheet's day numbers, date(x + 2415018.5) gives the dates");
        remark_on_mark(decision, exact);
    }
}

/* Why a column that is all numbers to the eye, or mostly, is text. */
static void explain_near_number(struct decision *decision, enum reading exact)
{
    const struct survey *survey = decision->survey;
    enum reading formatted = better_of(survey, READ_FORMATTED_POINT);
    const struct example *miss = &survey->scores[exact].first_miss;

    if (survey_admits(survey, formatted))
        remark(decision, "Kept as typed, like %s; --type %s converts them",
               quote(decision, miss->place.line ? miss : &survey->first_value).text,
               type_option(decision, "number").text);
    else if (survey_favours(survey, formatted))
        remark(decision, "Text because %s is not a number; see --null, or --type %s with --on-error skip",
               quote(decision, &survey->scores[formatted].first_miss).text,
               type_option(decision, "number").text);
}

static bool is_told_format_in_use(const struct survey *survey)
{
    bool are_dates = survey_favours(survey, READ_DATE_AS_TOLD) ||
                     survey_favours(survey, better_of(survey, READ_DAY_FIRST));

    return survey->date_format && (survey->wanted == WANTED_DATE ||
                                   (are_dates && finds(survey, READ_DATE_AS_TOLD, FOUND_RESPELLED_DATE)));
}

bool may_respell_dates(const struct table_column *column)
{
    return finds(&column->survey, better_of(&column->survey, READ_DAY_FIRST), FOUND_RESPELLED_DATE);
}

static void read_as_dates(struct decision *decision, enum reading reading)
{
    const struct survey *survey = decision->survey;

    decision->column->reading = reading;
    if (!finds(survey, reading, FOUND_RESPELLED_DATE))
        remark(decision, "Dates");
    else
        remark(decision, "Dates like %s are now ISO 8601%s", survey->first_value.value.text,
               !finds(survey, reading, FOUND_DATE_ORDER) ? ""
               : reading == READ_DAY_FIRST               ? ", read day first"
                                                         : ", read month first");
}

static ss_status decide_dates(struct decision *decision, enum reading reading)
{
    const struct survey *survey = decision->survey;
    const char *doubt = finds(survey, reading, FOUND_SHORT_YEAR) ? "do not give the century"
                        : finds(survey, reading, FOUND_DATE_ORDER) && is_draw(survey, READ_DAY_FIRST)
                            ? "could have the day or the month first"
                            : NULL;
    const struct example *example = &survey->first_value;
    struct shell_word format = shell_word(
        suggest_date_format(example->value.text + 1, reading == READ_DAY_FIRST ? DAY_FIRST : MONTH_FIRST)
            .text);
    const char *misfit = survey->date_format ? ", and the format that was given does not fit them" : "";

    if (doubt && (survey->wanted == WANTED_DATE || decision->column->holds == HOLDS_ISO_DATES))
        return ss_fail(decision->error, SS_INVALID,
                       "%s, line %" PRIu64
                       ": dates like %s in column %s %s%s; say how to read them, as in --date-format %s",
                       example->place.file, example->place.line, example->value.text, decision->column->name,
                       doubt, misfit, format.text);
    if (doubt)
        remark(decision, "Kept as typed: dates like %s %s%s; say how to read them, as in --date-format %s",
               example->value.text, doubt, misfit, format.text);
    else if (decision->column->holds == HOLDS_OTHER_TEXT && survey->wanted != WANTED_DATE)
        remark(decision,
               "Kept as typed, since the table's dates are not ISO 8601; --type %s converts the new ones",
               type_option(decision, "date").text);
    else
        read_as_dates(decision, reading);
    return SS_OK;
}

/* For a column of the database in which text would be out of place, or a key that must match stored numbers.
 */
static bool expects_numbers(const struct decision *decision)
{
    const struct table_column *column = decision->column;
    const struct survey *survey = decision->survey;

    if (column->affinity == AFFINITY_NUMERIC && column->holds == HOLDS_NOTHING)
        return !survey->values || survey_favours(survey, better_of(survey, READ_FORMATTED_POINT));
    return column->affinity >= AFFINITY_INTEGER ||
           (column->holds == HOLDS_NUMBERS && (column->affinity == AFFINITY_NUMERIC || column->is_key));
}

static ss_status decide_expected_number(struct decision *decision, enum reading exact)
{
    bool is_whole = decision->column->affinity == AFFINITY_INTEGER;

    if (groups_thousands(decision, exact) || (is_whole && is_mark_a_guess(decision, exact)))
        return ss_fail(
            decision->error, SS_INVALID,
            "%s: the numbers of column %s seem to have thousands set off; if so, add --decimal %c --type %s",
            decision->survey->first_value.place.file, decision->column->name,
            exact == READ_EXACT_POINT ? ',' : '.', type_option(decision, "number").text);
    read_as_numbers(decision, exact, finds(decision->survey, exact, FOUND_FRACTION));
    remark_on_mark(decision, exact);
    if (is_whole && finds(decision->survey, exact, FOUND_FRACTION))
        remark(decision, "Any fractions are kept");
    return SS_OK;
}

static ss_status decide_reading(struct decision *decision)
{
    const struct survey *survey = decision->survey;
    enum reading exact = exact_reading(decision), date = better_of(survey, READ_DAY_FIRST);
    bool may_be_number =
        decision->column->affinity != AFFINITY_TEXT && decision->column->holds <= HOLDS_NUMBERS;
    bool must_be_date = survey->wanted == WANTED_DATE ||
                        (decision->column->holds == HOLDS_ISO_DATES && may_respell_dates(decision->column));

    if (survey->wanted == WANTED_INTEGER || survey->wanted == WANTED_REAL || survey->wanted == WANTED_NUMBER)
        return decide_told_number(decision);
    if (survey->wanted == WANTED_TEXT)
        return SS_OK;
    if (is_told_format_in_use(survey))
        read_as_dates(decision, READ_DATE_AS_TOLD);
    else if (survey->wanted == WANTED_ANY && expects_numbers(decision))
        return decide_expected_number(decision, exact);
    else if (must_be_date || survey_admits(survey, date))
        return decide_dates(decision, date);
    else if (survey_favours(survey, date))
        remark(decision,
               "Kept as typed because %s is not a date like the others; see --null and --date-format",
               quote(decision, &survey->scores[date].first_miss).text);
    else if (may_be_number && survey_admits(survey, exact))
        infer_number(decision, exact);
    else if (may_be_number)
        explain_near_number(decision, exact);
    return SS_OK;
}

static void remark_on_name(struct decision *decision)
{
    const struct table_column *column = decision->column;

    if (decision->table->options->has_no_header || strcmp(column->name, column->original) == 0)
        return;
    if (column->original[0])
        remark(decision, "Renamed, since %s is taken", excerpt_of(text_of(column->original)).text);
    else
        remark(decision, "It had no name");
}

static void remark_on_values(struct decision *decision)
{
    const struct table_column *column = decision->column;
    const struct survey *survey = decision->survey;

    if (column->reading != READ_TEXT && survey->markers)
        remark(decision, "%" PRIu64 " like %s %s NULL", survey->markers, survey->first_marker.value.text,
               survey->markers == 1 ? "is" : "are");
    else if (survey->markers)
        remark(decision, "%" PRIu64 " like %s %s text (see --null)", survey->markers,
               survey->first_marker.value.text, survey->markers == 1 ? "stays" : "stay");
    if (column->empty_is_null && survey->empty_strings)
        remark(decision, "%" PRIu64 " \"\" %s NULL", survey->empty_strings,
               survey->empty_strings == 1 ? "is" : "are");
    if (column->reading == READ_TEXT && survey->spaced)
        remark(decision, "Spaces around %" PRIu64 " of the values are kept", survey->spaced);
}

static ss_status decide_column(struct decision *decision)
{
    struct table_column *column = decision->column;
    char cause[CAUSE_BYTES];

    column->reading = READ_TEXT;
    column->type = "TEXT";
    column->empty_is_null = !decision->table->has_bare_cell;
    column->remarks[0] = '\0';
    remark_on_name(decision);
    if (decide_reading(decision))
        return decision->error->status;
    if (column->survey.wanted == WANTED_ANY && !column->survey.values && !column->survey.markers &&
        (column->empty_is_null || !column->survey.empty_strings))
        column->type = ""; /* a later import may bring numbers or text */
    remark_on_values(decision);
    if (column->reading == READ_TEXT || !decision->survey->scores[column->reading].misses ||
        decision->table->options->skips_bad_rows)
        return SS_OK;

    const struct example *miss = &decision->survey->scores[column->reading].first_miss;
    explain_miss(column, miss->value, cause);
    return fail_at_row(decision->error, miss->place, cause);
}

ss_status decide_types(struct table *table, struct ss_error *error)
{
    struct decision decision = { .table = table, .error = error };

    find_decimal_marks(&decision);
    for (size_t i = 0; i < table->column_count; i++) {
        decision.column = &table->columns[i];
        decision.survey = &decision.column->survey;
        if (decide_column(&decision))
            return error->status;
    }
    return SS_OK;
}
