/* timer.h (untrusted): the clocks of .timer. Processor times are those of this process. */
#pragma once

#include <stdio.h>

/* In seconds. */
struct timer {
    double real;
    double user;
    double system;
};

struct timer timer_now(void);
void timer_print(const struct timer *start, FILE *out);
