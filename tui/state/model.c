#include "tui/state/model.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "host/disk.h"
#include "link/clock.h"

bool model_prepare(struct model *model)
{
    pthread_condattr_t monotonic;

    return pthread_condattr_init(&monotonic) == 0 &&
           pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC) == 0 &&
           pthread_cond_init(&model->wishes, &monotonic) == 0 &&
           pthread_mutex_init(&model->lock, NULL) == 0 &&
           (model->news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) >= 0;
}

void model_free(struct model *model)
{
    struct rows *const tables[] = { &model->query.rows,   &model->query.plan,    &model->query.schema,
                                    &model->memory.pages, &model->sessions.rows, &model->violations.entries,
                                    &model->bench.bars };

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        rows_free(tables[i]);
    text_list_free(&model->query.expanded);
    text_list_free(&model->query.completions.words);
    free(model->query.job_text);
    explicit_bzero(model->target.password, sizeof model->target.password);
    close_quietly(model->news);
}

void model_lock(struct model *model)
{
    pthread_mutex_lock(&model->lock);
}

void model_unlock(struct model *model)
{
    pthread_mutex_unlock(&model->lock);
}

void model_publish(struct model *model)
{
    model_unlock(model);
    eventfd_write(model->news, 1);
}

void model_wait(struct model *model, double until)
{
    struct timespec time = timespec_of((uint64_t)(until * SECOND));

    pthread_cond_timedwait(&model->wishes, &model->lock, &time);
}

void model_wish(struct model *model)
{
    pthread_cond_broadcast(&model->wishes);
}

void model_say(struct model *model, ss_status status, const char *format, ...)
{
    va_list arguments;

    model->notice.status = status;
    va_start(arguments, format);
    vsnprintf(model->notice.message, sizeof model->notice.message, format, arguments);
    va_end(arguments);
    eventfd_write(model->news, 1);
}

void history_add(struct history *history, double value)
{
    if (history->count == HISTORY_MAX)
        memmove(history->values, history->values + 1, --history->count * sizeof value);
    history->values[history->count++] = value;
}

double history_last(const struct history *history)
{
    return history->count ? history->values[history->count - 1] : NAN;
}

double history_peak(const struct history *history, int count)
{
    double peak = 0;

    for (size_t i = history->count; i > 0 && count-- > 0; i--)
        peak = fmax(peak, history->values[i - 1]);
    return peak;
}

const struct cost *cost_at(const struct query *query, size_t age)
{
    return age < query->cost_count && age < COSTS_MAX
               ? &query->costs[(query->cost_count - 1 - age) % COSTS_MAX]
               : NULL;
}
