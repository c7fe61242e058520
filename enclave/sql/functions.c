/* functions.c (trusted): the extension modules, and median, variance and standard deviation, which work as
 * aggregates and as window functions. They skip NULL and refuse what is not a number. */
#include "sql/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef int extension(sqlite3 *db, char **error, const sqlite3_api_routines *api);
extension sqlite3_base_init, sqlite3_decimal_init, sqlite3_ieee_init, sqlite3_percentile_init,
    sqlite3_regexp_init, sqlite3_series_init, sqlite3_shathree_init, sqlite3_uint_init;

/* The aggregate's state, with the argument in `number`; NULL if there is nothing to add. */
static void *state_for(sqlite3_context *context, size_t size, sqlite3_value *argument, double *number)
{
    int type = sqlite3_value_numeric_type(argument);

    if (type == SQLITE_NULL)
        return NULL;
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
        sqlite3_result_error(context,
                             "median, variance and stddev take numbers or NULL: "
                             "leave other values out, as in nullif(column, '')",
                             -1);
        return NULL;
    }

    void *state = sqlite3_aggregate_context(context, (int)size);
    if (!state)
        sqlite3_result_error_nomem(context);
    *number = sqlite3_value_double(argument);
    return state;
}

/* A window asks for the median after every row, so once asked, the numbers are kept in order. */
struct sample {
    double *numbers;
    size_t count, capacity;
    bool sorted;
};

static size_t count_below(const struct sample *sample, double number)
{
    size_t low = 0, high = sample->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (sample->numbers[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void sort_sample(struct sample *sample)
{
    if (!sample->sorted)
        qsort(sample->numbers, sample->count, sizeof(double), compare_numbers);
    sample->sorted = true;
}

static void median_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double number = 0;
    struct sample *sample = state_for(context, sizeof *sample, arguments[0], &number);

    (void)count;
    if (!sample)
        return;
    if (sample->count == sample->capacity) {
        size_t capacity = sample->capacity + sample->capacity / 2 + 64;
        double *numbers = sqlite3_realloc64(sample->numbers, capacity * sizeof(double));

        if (!numbers) {
            sqlite3_result_error_nomem(context);
            return;
        }
        sample->numbers = numbers;
        sample->capacity = capacity;
    }

    size_t at = sample->sorted ? count_below(sample, number) : sample->count;
    memmove(sample->numbers + at + 1, sample->numbers + at, (sample->count++ - at) * sizeof(double));
    sample->numbers[at] = number;
}

static void median_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double number = 0;
    struct sample *sample = state_for(context, sizeof *sample, arguments[0], &number);

    (void)count;
    if (!sample || !sample->count)
        return;
    sort_sample(sample);

    size_t at = count_below(sample, number);
    if (at < sample->count)
        memmove(sample->numbers + at, sample->numbers + at + 1, (--sample->count - at) * sizeof(double));
}

static void median_value(sqlite3_context *context)
{
    struct sample *sample = sqlite3_aggregate_context(context, 0);

    if (!sample || !sample->count)
        return;
    sort_sample(sample);
    sqlite3_result_double(context, sample->numbers[(sample->count - 1) / 2] / 2 +
                                       sample->numbers[sample->count / 2] / 2);
}

static void median_final(sqlite3_context *context)
{
    struct sample *sample = sqlite3_aggregate_context(context, 0);

    median_value(context);
    if (sample)
        sqlite3_free(sample->numbers);
}

/* Welford's method, which stays accurate when the mean is large beside the spread. */
struct moments {
    double count, mean, squares;
};

struct spread {
    const char *name;
    bool of_sample; /* divides by n - 1 */
    bool root;
};

static void weigh(sqlite3_context *context, sqlite3_value *argument, double weight)
{
    double number = 0;
    struct moments *moments = state_for(context, sizeof *moments, argument, &number);

    if (!moments)
        return;
    moments->count += weight;
    if (moments->count == 0) {
        *moments = (struct moments){ 0 };
        return;
    }

    double distance = number - moments->mean;
    moments->mean += weight * distance / moments->count;
    moments->squares += weight * distance * (number - moments->mean);
}

static void spread_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    weigh(context, arguments[0], 1);
}

static void spread_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    weigh(context, arguments[0], -1);
}

static void spread_value(sqlite3_context *context)
{
    const struct spread *spread = sqlite3_user_data(context);
    const struct moments *moments = sqlite3_aggregate_context(context, 0);

    if (!moments || moments->count <= spread->of_sample)
        return;

    double variance = moments->squares < 0 ? 0 : moments->squares / (moments->count - spread->of_sample);
    sqlite3_result_double(context, spread->root ? sqrt(variance) : variance);
}

int register_functions(sqlite3 *db)
{
    static extension *const extensions[] = { sqlite3_base_init,     sqlite3_decimal_init,
                                             sqlite3_ieee_init,     sqlite3_percentile_init,
                                             sqlite3_regexp_init,   sqlite3_series_init,
                                             sqlite3_shathree_init, sqlite3_uint_init };
    static const struct spread spreads[] = {
        { "variance", true, false }, { "var_samp", true, false },   { "var_pop", false, false },
        { "stddev", true, true },    { "stddev_samp", true, true }, { "stddev_pop", false, true },
    };
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    int code = SQLITE_OK;

    for (size_t i = 0; i < COUNT_OF(extensions) && !code; i++)
        code = extensions[i](db, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(spreads) && !code; i++)
        code = sqlite3_create_window_function(db, spreads[i].name, 1, flags, (void *)&spreads[i], spread_add,
                                              spread_value, spread_value, spread_remove, NULL);
    return code ? code
                : sqlite3_create_window_function(db, "median", 1, flags, NULL, median_add, median_final,
                                                 median_value, median_remove, NULL);
}
