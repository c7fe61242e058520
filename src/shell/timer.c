/* timer.c (untrusted): the line that .timer prints is sqlite3's, for scripts that parse it. */
#include "shell/timer.h"

#include <sys/resource.h>
#include <time.h>

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct timer timer_now(void)
{
    struct timespec now = { 0 };
    struct rusage usage = { 0 };

    clock_gettime(CLOCK_MONOTONIC, &now);
    getrusage(RUSAGE_SELF, &usage);
    return (struct timer){
        .real = (double)now.tv_sec + (double)now.tv_nsec / 1e9,
        .user = seconds_of(usage.ru_utime),
        .system = seconds_of(usage.ru_stime),
    };
}

void timer_print(const struct timer *start, FILE *out)
{
    struct timer end = timer_now();

    fprintf(out, "Run Time: real %.3f user %f sys %f\n", end.real - start->real, end.user - start->user,
            end.system - start->system);
}
