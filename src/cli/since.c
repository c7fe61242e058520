#include "cli/since.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/status.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    MILLISECONDS = 1000
};

static const char *after_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* 0 if the `size` letters begin no unit's name. A lone M could as well be months. */
static int seconds_in_unit(const char *letters, size_t size)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = { { "seconds", 1 },  { "secs", 1 },   { "minutes", MINUTE }, { "mins", MINUTE },
                  { "hours", HOUR }, { "hrs", HOUR }, { "days", DAY },       { "weeks", 7 * DAY } };

    if (!size || (size == 1 && *letters == 'M'))
        return 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strncasecmp(units[i].name, letters, size) == 0)
            return units[i].seconds;
    return 0;
}

static bool parse_duration(const char *text, int64_t *milliseconds)
{
    struct timespec now;
    double seconds = 0;

    do {
        char *end = NULL;
        double count = strtod(text, &end);
        const char *unit = after_spaces(end);
        size_t size = strspn(unit, LETTERS);

        if (!isdigit((unsigned char)*text) || !seconds_in_unit(unit, size))
            return false;
        seconds += count * seconds_in_unit(unit, size);
        text = after_spaces(unit + size);
    } while (*text && strcasecmp(text, "ago") != 0);

    clock_gettime(CLOCK_REALTIME, &now);
    seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9 - seconds;
    *milliseconds = seconds > 0 ? (int64_t)(seconds * MILLISECONDS) : 0;
    return true;
}

static bool parse_day_name(const char *text, int64_t *milliseconds)
{
    bool yesterday = strcasecmp(text, "yesterday") == 0;
    time_t now = time(NULL);
    struct tm day;

    if ((!yesterday && strcasecmp(text, "today") != 0) || !localtime_r(&now, &day))
        return false;
    day = (struct tm){
        .tm_year = day.tm_year, .tm_mon = day.tm_mon, .tm_mday = day.tm_mday - yesterday, .tm_isdst = -1
    };
    *milliseconds = (int64_t)mktime(&day) * MILLISECONDS;
    return true;
}

/* Returns what follows the time of day, which may be absent, or NULL if it is malformed. */
static const char *read_time_of_day(const char *text, struct tm *moment, int *milliseconds)
{
    const char *start = *text == 'T' || *text == 't' ? text + 1 : after_spaces(text);

    if (!isdigit((unsigned char)*start))
        return text;
    text = strptime(start, "%H:%M", moment);
    if (text && *text == ':')
        text = strptime(text, ":%S", moment);
    if (!text || (*text != '.' && *text != ','))
        return text;

    size_t digits = strspn(++text, DIGITS);

    for (size_t i = 0; i < 3; i++)
        *milliseconds = 10 * *milliseconds + (i < digits ? text[i] - '0' : 0);
    return text + digits;
}

static bool apply_zone(const char *text, struct tm moment, time_t *seconds)
{
    struct tm zone = { 0 };
    bool is_local = !*text;

    if (!is_local && strcasecmp(text, "UTC") != 0 && strcmp(text, "z") != 0) {
        text = strptime(text, "%z", &zone);
        if (!text || *text)
            return false;
    }
    moment.tm_isdst = -1;
    *seconds = is_local ? mktime(&moment) : timegm(&moment) - zone.tm_gmtoff;
    return true;
}

static bool is_in_the_calendar(struct tm date)
{
    int day = date.tm_mday;

    timegm(&date);
    return date.tm_mday == day;
}

static bool parse_date(const char *text, int64_t *milliseconds)
{
    struct tm moment = { 0 };
    time_t seconds = 0;
    int fraction = 0;

    text = strspn(text, DIGITS) == strlen("2026") ? strptime(text, "%Y-%m-%d", &moment) : NULL;
    if (!text || !is_in_the_calendar(moment))
        return false;
    text = read_time_of_day(text, &moment, &fraction);
    if (!text || !apply_zone(after_spaces(text), moment, &seconds))
        return false;
    *milliseconds = (int64_t)seconds * MILLISECONDS + fraction;
    return true;
}

bool parse_since(const char *text, int64_t *milliseconds)
{
    text = after_spaces(text);
    return parse_date(text, milliseconds) || parse_day_name(text, milliseconds) ||
           parse_duration(text, milliseconds);
}
