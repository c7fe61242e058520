/* progress.h (untrusted): one line on standard error, if that is a terminal, that says how far a task is. */
#pragma once

#include <stdint.h>

/* In place of the last. */
void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same with a bar, ten times a second at most, so it may be called every few hundred rows. `done` and
 * `total` are in any unit; a total of 0 is unknown. */
void progress_of_rows(const char *verb, const char *name, uint64_t rows, uint64_t done, uint64_t total);
/* Before anything else is printed. */
void progress_clear(void);
