#include "proxy/moment.h"

#include <ctype.h>
#include <time.h>

enum {
    MICROSECONDS = 1000000,
    DAY_SECONDS = 86400,
    DAYS_TO_2000 = 10957, /* from 1970 */
    FIRST_DAY = -730119,  /* 0001-01-01 */
    LAST_DAY = 2921939,   /* 9999-12-31 */
    ZONE_HOURS_MAX = 15
};

static bool take_mark(struct reader *rest, char mark)
{
    return rest->left && *rest->next == (uint8_t)mark && read_u8(rest);
}

static int take_digits(struct reader *rest, int count, int most)
{
    int number = 0;

    while (count--) {
        uint8_t digit = read_u8(rest);

        rest->failed |= !isdigit(digit);
        number = 10 * number + (digit - '0');
    }
    rest->failed |= number > most;
    return rest->failed ? 0 : number;
}

static int64_t take_date(struct reader *rest)
{
    int year = take_digits(rest, 4, 9999), month = take_mark(rest, '-') ? take_digits(rest, 2, 12) : 0;
    int day = take_mark(rest, '-') ? take_digits(rest, 2, 31) : 0;
    struct tm date = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    int64_t days = timegm(&date) / DAY_SECONDS - DAYS_TO_2000;

    rest->failed |= !year || !month || date.tm_mday != day; /* timegm carries a day that does not exist */
    return days * PG_DAY;
}

static int64_t take_clock(struct reader *rest, int most_hours)
{
    int64_t seconds = take_digits(rest, 2, most_hours), fraction = 0;

    for (int i = 0; i < 2; i++)
        seconds = 60 * seconds + (take_mark(rest, ':') ? take_digits(rest, 2, 59) : 0);
    if (take_mark(rest, '.'))
        for (int64_t unit = MICROSECONDS / 10; unit && rest->left && isdigit(*rest->next); unit /= 10)
            fraction += unit * (read_u8(rest) - '0');
    return seconds * MICROSECONDS + fraction;
}

static bool has_mark_at(const struct reader *rest, size_t place, char mark)
{
    return !rest->failed && rest->left > place && rest->next[place] == (uint8_t)mark;
}

bool pg_parse_moment(struct text text, struct pg_moment *moment)
{
    struct reader rest = reader_of(text.bytes, text.size);

    *moment = (struct pg_moment){ .has_date = has_mark_at(&rest, 4, '-') };
    if (moment->has_date)
        moment->local = take_date(&rest);
    moment->has_time = !moment->has_date
                           ? has_mark_at(&rest, 2, ':')
                           : has_mark_at(&rest, 3, ':') && (take_mark(&rest, ' ') || take_mark(&rest, 'T'));
    if (moment->has_time)
        moment->local += take_clock(&rest, 23);
    moment->has_zone = rest.left;
    take_mark(&rest, ' ');
    if (take_mark(&rest, '+'))
        moment->zone = take_clock(&rest, ZONE_HOURS_MAX);
    else if (take_mark(&rest, '-'))
        moment->zone = -take_clock(&rest, ZONE_HOURS_MAX);
    else if (moment->has_zone && !take_mark(&rest, 'Z'))
        return false;
    return reader_finished(&rest) && (moment->has_date || moment->has_time);
}

bool pg_count_is_in_range(int64_t count, enum pg_kind kind)
{
    if (kind == PG_DATE)
        return count >= FIRST_DAY && count <= LAST_DAY;
    if (kind == PG_TIME)
        return count >= 0 && count < PG_DAY;
    return count >= FIRST_DAY * PG_DAY && count < (LAST_DAY + 1) * PG_DAY;
}

bool pg_moment_count(const struct pg_moment *moment, enum pg_kind kind, int64_t *count)
{
    *count = kind == PG_DATE ? moment->local / PG_DAY : moment->local - moment->zone;
    return moment->has_date == (kind != PG_TIME) && (!moment->has_time || kind != PG_DATE) &&
           (!moment->has_zone || kind == PG_TIMESTAMPTZ) && pg_count_is_in_range(*count, kind);
}

void pg_write_moment(struct writer *writer, int64_t count, enum pg_kind kind)
{
    int64_t since_first = (kind == PG_DATE ? count * PG_DAY : count) - FIRST_DAY * PG_DAY;
    time_t seconds = since_first / MICROSECONDS + (int64_t)(FIRST_DAY + DAYS_TO_2000) * DAY_SECONDS;
    struct tm parts = { 0 };
    char text[96];
    int size = 0;

    gmtime_r(&seconds, &parts);
    if (kind != PG_TIME)
        size = snprintf(text, sizeof text, "%04d-%02d-%02d%s", parts.tm_year + 1900, parts.tm_mon + 1,
                        parts.tm_mday, kind == PG_DATE ? "" : " ");
    if (kind != PG_DATE)
        size += snprintf(text + size, sizeof text - (size_t)size, "%02d:%02d:%02d", parts.tm_hour,
                         parts.tm_min, parts.tm_sec);
    if (since_first % MICROSECONDS) {
        size += snprintf(text + size, sizeof text - (size_t)size, ".%06d", (int)(since_first % MICROSECONDS));
        while (text[size - 1] == '0')
            size--;
    }
    write_bytes(writer, text, (size_t)size);
}
