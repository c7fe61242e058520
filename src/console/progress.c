#include "console/progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "common/status.h"
#include "text/display.h"

#define ERASE_LINE "\r\033[K"
#define FULL_BAR "####################"

enum {
    MILLISECONDS_BETWEEN = 100,
    BAR_WIDTH = sizeof FULL_BAR - 1,
    DEFAULT_WIDTH = 80
};

static bool is_shown;

/* A line that wrapped could not be erased. */
static struct text fit_to_terminal(struct text line)
{
    struct winsize window = { 0 };
    size_t room =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : DEFAULT_WIDTH;
    size_t size = 0;

    while (size < line.size && line.bytes[size] != '\n' && line.bytes[size] != '\t') {
        struct glyph glyph = first_glyph(text_after(line, size), true);

        if (glyph.width >= room)
            break;
        room -= glyph.width;
        size += glyph.size;
    }
    return (struct text){ line.bytes, size };
}

void progress_show(const char *format, ...)
{
    char line[SS_MESSAGE_MAX];
    va_list arguments;

    if (!isatty(STDERR_FILENO))
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs(ERASE_LINE, stderr);
    display_write(stderr, fit_to_terminal(text_of(line)), true);
    is_shown = true;
}

static bool is_due(void)
{
    static int64_t last_tick;
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t earlier = last_tick;
    last_tick = (time.tv_sec * 1000 + time.tv_nsec / 1000000) / MILLISECONDS_BETWEEN;
    return last_tick != earlier;
}

void progress_of_rows(const char *verb, const char *name, uint64_t rows, uint64_t done, uint64_t total)
{
    int percent = done < total ? (int)(100.0 * (double)done / (double)total) : 100;

    if (!is_due())
        return;
    if (total)
        progress_show("[%-*.*s] %3d%% %" PRIu64 " rows, %s %s", BAR_WIDTH, percent * BAR_WIDTH / 100,
                      FULL_BAR, percent, rows, verb, name);
    else
        progress_show("%" PRIu64 " rows, %s %s", rows, verb, name);
}

void progress_clear(void)
{
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    is_shown = false;
}
