/* steps.h (untrusted): tells on standard error how far a benchmark is. */
#pragma once

/* With --progress each step is a line of this, the steps done, the steps in all, and a description. */
#define STEP_PREFIX "progress: "

void steps_print_as_lines(void);
void steps_expect(unsigned count);
/* For a terminal, end with progress_clear. */
void step_begin(const char *format, ...) __attribute__((format(printf, 1, 2)));
