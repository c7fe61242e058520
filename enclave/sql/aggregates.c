/* aggregates.c (trusted): median, variance and standard deviation, as aggregates and as window functions.
 * They skip NULL and refuse what is not a number. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sql/functions.h"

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

static bool make_room(sqlite3_context *context, struct sample *sample)
{
    if (sample->count < sample->capacity)
        return true;

    size_t capacity = sample->capacity + sample->capacity / 2 + 64;
    double *numbers = sqlite3_realloc64(sample->numbers, capacity * sizeof(double));
    if (!numbers) {
        sqlite3_result_error_nomem(context);
        return false;
    }
    sample->numbers = numbers;
    sample->capacity = capacity;
    return true;
}

static void median_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double number = 0;
    struct sample *sample = state_for(context, sizeof *sample, arguments[0], &number);

    (void)count;
    if (!sample || !make_room(context, sample))
        return;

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

/* Welford's method, which stays accurate when the mean is large beside the spread. Running it backwards, as a
 * window moves on, leaves behind the rounding errors of the numbers that have gone. So the numbers are kept,
 * in order of arrival, and the sums are made afresh when those errors could matter. */
struct moments {
    double count, mean, squares;
    double largest_squares; /* since the sums were last made afresh */
    struct sample kept;
    size_t gone; /* the first this many of them */
};

enum {
    WINDOW_NUMBERS_MAX = 1000000
};

struct spread {
    const char *name;
    bool of_sample; /* divides by n - 1 */
    bool root;
};

static void weigh(struct moments *moments, double number, double weight)
{
    double distance = number - moments->mean;

    moments->count += weight;
    moments->mean += weight * distance / moments->count;
    moments->squares += weight * distance * (number - moments->mean);
    if (moments->squares > moments->largest_squares)
        moments->largest_squares = moments->squares;
}

static void spread_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double number = 0;
    struct moments *moments = state_for(context, sizeof *moments, arguments[0], &number);

    (void)count;
    if (!moments)
        return;
    weigh(moments, number, 1);
    if (moments->count <= WINDOW_NUMBERS_MAX && make_room(context, &moments->kept))
        moments->kept.numbers[moments->kept.count++] = number;
}

static void sum_afresh(struct moments *moments)
{
    struct sample kept = moments->kept;

    kept.count -= moments->gone;
    memmove(kept.numbers, kept.numbers + moments->gone, kept.count * sizeof(double));
    *moments = (struct moments){ .kept = kept };
    for (size_t i = 0; i < kept.count; i++)
        weigh(moments, kept.numbers[i], 1);
}

/* SQLite removes rows in the order in which it added them. */
static void spread_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double number = 0;
    struct moments *moments = state_for(context, sizeof *moments, arguments[0], &number);

    (void)count;
    if (!moments || moments->gone == moments->kept.count)
        return;
    if (moments->count > WINDOW_NUMBERS_MAX) {
        sqlite3_result_error(context,
                             "a moving window of variance or stddev can hold 1,000,000 numbers at most", -1);
        return;
    }
    weigh(moments, number, -1);
    if (++moments->gone * 2 >= moments->kept.count || !__builtin_isfinite(moments->squares) ||
        moments->squares < moments->largest_squares / 100)
        sum_afresh(moments);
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

static void spread_final(sqlite3_context *context)
{
    struct moments *moments = sqlite3_aggregate_context(context, 0);

    spread_value(context);
    if (moments)
        sqlite3_free(moments->kept.numbers);
}

int register_aggregates(sqlite3 *db)
{
    static const struct spread spreads[] = {
        { "variance", true, false }, { "var_samp", true, false },   { "var_pop", false, false },
        { "stddev", true, true },    { "stddev_samp", true, true }, { "stddev_pop", false, true },
    };
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    int code = SQLITE_OK;

    for (size_t i = 0; i < COUNT_OF(spreads) && !code; i++)
        code = sqlite3_create_window_function(db, spreads[i].name, 1, flags, (void *)&spreads[i], spread_add,
                                              spread_final, spread_value, spread_remove, NULL);
    return code ? code
                : sqlite3_create_window_function(db, "median", 1, flags, NULL, median_add, median_final,
                                                 median_value, median_remove, NULL);
}
