#include "tabular/date.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/status.h"
#include "tabular/cell.h"

enum {
    DATE_BYTES_MAX = 48,
    ISO_DAY_BYTES = sizeof "2024-01-31" - 1,
    /* Outside these, and the 9999 that stands for "never", digits in a date's shape are more likely a code.
     */
    FIRST_YEAR = 1600,
    LAST_YEAR = 2199,
    ENDLESS_YEAR = 9999
};

/* A number, or a month's name, which has no digits. */
struct part {
    int value;
    int digits;
};

struct moment {
    int year, month, day;
    int hour;                 /* -1 without a time */
    struct text minutes;      /* from the colon on, with seconds and zone */
    struct text zone_minutes; /* if they lacked their colon */
    bool needs_respelling;    /* the time does */
};

static inline struct part take_number(struct text *text)
{
    struct part part = { 0 };

    for (; (size_t)part.digits < text->size && is_digit(text->bytes[part.digits]) && part.digits <= 4;
         part.digits++)
        part.value = 10 * part.value + (text->bytes[part.digits] - '0');
    text->bytes += part.digits;
    text->size -= (size_t)part.digits;
    return part;
}

static bool take_byte(struct text *text, char byte)
{
    if (!text->size || text->bytes[0] != byte)
        return false;
    *text = text_after(*text, 1);
    return true;
}

static bool take_part(struct text *text, struct part *part)
{
    static const char *const months[] = { "January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December" };

    if ((*part = take_number(text)).digits)
        return true;
    for (size_t i = 0; i < COUNT_OF(months) && !part->value; i++) {
        const char brief[] = { months[i][0], months[i][1], months[i][2], '\0' };

        if (take_prefix(text, months[i]) || (strcmp(brief, "Sep") == 0 && take_prefix(text, "Sept")) ||
            take_prefix(text, brief))
            part->value = (int)i + 1;
    }
    return part->value;
}

/* Returns its first byte, or 0. */
static char take_separator(struct text *text)
{
    char separator = (char)(text->size ? text->bytes[0] : 0);

    if (separator != '-' && separator != '/' && separator != '.' && separator != ',' && separator != ' ')
        return 0;
    *text = text_after(*text, 1);
    if (separator == '.' || separator == ',')
        take_byte(text, ' ');
    return separator;
}

static bool take_two_digits(struct text *text, int limit)
{
    struct part part = take_number(text);

    return part.digits == 2 && part.value <= limit;
}

/* SQLite's date functions know +01:00, but neither +0100 nor +01. */
static bool read_zone(struct text text, struct moment *moment)
{
    struct text zone = text;

    if (!text.size || is_word(text, "Z"))
        return true;
    if (!take_byte(&text, '+') && !take_byte(&text, '-'))
        return false;

    int digits = take_number(&text).digits;
    if (text.size || (digits != 2 && digits != 4))
        return digits == 2 && take_byte(&text, ':') && take_two_digits(&text, 59) && !text.size;
    moment->minutes.size -= zone.size - strlen("+01");
    moment->zone_minutes = digits == 4 ? text_after(zone, strlen("+01")) : text_of("00");
    moment->needs_respelling = true;
    return true;
}

static bool read_time(struct text text, struct moment *moment)
{
    moment->hour = -1;
    if (!text.size)
        return true;
    take_byte(&text, ',');
    if (!take_byte(&text, ' ') && !take_byte(&text, 'T'))
        return false;

    struct part hour = take_number(&text);
    moment->hour = hour.value;
    moment->minutes = text;
    moment->needs_respelling = hour.digits == 1;
    if (hour.digits < 1 || hour.digits > 2 || hour.value > 23 || !take_byte(&text, ':') ||
        !take_two_digits(&text, 59) || (take_byte(&text, ':') && !take_two_digits(&text, 60)))
        return false;
    if (take_byte(&text, '.')) {
        while (take_number(&text).digits)
            continue;
    }
    if (read_zone(text, moment))
        return true;

    bool is_afternoon = is_word(trimmed(text), "PM");
    moment->minutes.size -= text.size;
    moment->hour = hour.value % 12 + (is_afternoon ? 12 : 0);
    moment->needs_respelling = true;
    return (is_afternoon || is_word(trimmed(text), "AM")) && hour.value >= 1 && hour.value <= 12;
}

static bool is_in_calendar(const struct moment *moment)
{
    static const int days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    bool is_leap = moment->year % 4 == 0 && (moment->year % 100 != 0 || moment->year % 400 == 0);

    return moment->month >= 1 && moment->month <= 12 && moment->day >= 1 &&
           moment->day <= days[moment->month - 1] + (is_leap && moment->month == 2);
}

static char *put_digits(char *to, int value, int count)
{
    for (int i = count; i--; value /= 10)
        to[i] = (char)('0' + value % 10);
    return to + count;
}

static bool spell(const struct moment *moment, struct date *date)
{
    char *to = put_digits(date->bytes, moment->year, 4);

    *to++ = '-';
    to = put_digits(to, moment->month, 2);
    *to++ = '-';
    to = put_digits(to, moment->day, 2);
    if (moment->hour >= 0) {
        *to++ = ' ';
        to = mempcpy(put_digits(to, moment->hour, 2), moment->minutes.bytes, moment->minutes.size);
    }
    if (moment->zone_minutes.size) {
        *to++ = ':';
        to = mempcpy(to, moment->zone_minutes.bytes, moment->zone_minutes.size);
    }
    date->iso = (struct text){ date->bytes, (size_t)(to - date->bytes) };
    return is_in_calendar(moment);
}

/* Points that come with single digits and no four-digit year at the end are a version's: 2024.1.15, 1.2.10.
 */
static bool is_numeric_date(const struct part parts[3], const char separators[2])
{
    bool is_padded = parts[0].digits >= 2 && parts[1].digits == 2 && parts[2].digits == 2;

    return separators[0] == separators[1] && (separators[0] == '-' || separators[0] == '/' ||
                                              (separators[0] == '.' && (parts[2].digits == 4 || is_padded)));
}

bool read_date(struct text text, enum date_order order, struct date *date)
{
    struct text rest = text;
    struct part parts[3];
    char separators[2];
    struct moment moment = { 0 };

    if (text.size > DATE_BYTES_MAX || !take_part(&rest, &parts[0]) ||
        !(separators[0] = take_separator(&rest)) || !take_part(&rest, &parts[1]) ||
        !(separators[1] = take_separator(&rest)) || !(parts[2] = take_number(&rest)).digits ||
        !read_time(rest, &moment))
        return false;

    bool is_numeric = parts[0].digits && parts[1].digits, is_year_first = parts[0].digits == 4;
    bool is_month_first = !parts[0].digits || (is_numeric && !is_year_first && order == MONTH_FIRST);
    struct part year = parts[is_year_first ? 0 : 2], month = parts[is_month_first ? 0 : 1];
    struct part day = parts[is_year_first ? 2 : is_month_first ? 1 : 0];

    if ((is_numeric && !is_numeric_date(parts, separators)) || (year.digits != 2 && year.digits != 4) ||
        month.digits > 2 || day.digits < 1 || day.digits > 2)
        return false;
    moment.year = year.value, moment.month = month.value, moment.day = day.value;
    date->order_matters = is_numeric && !is_year_first && day.value != month.value;
    date->has_short_year = year.digits == 2;
    date->iso = text;
    if (is_year_first && is_numeric && separators[0] == '-' && text.size - rest.size == ISO_DAY_BYTES &&
        !moment.needs_respelling)
        return is_in_calendar(&moment);
    return spell(&moment, date) && (date->has_short_year || year.value == ENDLESS_YEAR ||
                                    (year.value >= FIRST_YEAR && year.value <= LAST_YEAR));
}

/* Whether the format has one of these conversions. */
static bool asks_for(const char *format, const char *conversions)
{
    for (; (format = strchr(format, '%')) && format[1]; format += 2) {
        if (strchr(conversions, format[1 + strspn(format + 1, "-_0")]) &&
            format[1 + strspn(format + 1, "-_0")])
            return true;
    }
    return false;
}

/* strptime would drop a zone's name, or a PM beside %H, without a word. */
bool is_date_format(const char *format)
{
    return asks_for(format, "YyFD") &&
           (asks_for(format, "jFD") || (asks_for(format, "de") && asks_for(format, "mbBh"))) &&
           !asks_for(format, "Zf") && asks_for(format, "pP") == asks_for(format, "Il");
}

struct date_format suggest_date_format(const char *example, enum date_order order)
{
    struct date_format format = { "%d/%m/%Y" };
    struct text rest = text_of(example), gaps[2];
    struct part parts[3];

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!take_part(&rest, &parts[i]))
            return format;
        if (i < COUNT_OF(gaps)) {
            gaps[i] = rest;
            take_separator(&rest);
            gaps[i].size -= rest.size;
        }
    }
    bool is_month_first = !parts[0].digits || (parts[1].digits && order == MONTH_FIRST);
    char month = parts[0].digits && parts[1].digits ? 'm' : 'b';

    if (parts[0].digits != 4)
        snprintf(format.text, sizeof format.text, "%%%c%.*s%%%c%.*s%%%c", is_month_first ? month : 'd',
                 (int)gaps[0].size, gaps[0].bytes, is_month_first ? 'd' : month, (int)gaps[1].size,
                 gaps[1].bytes, parts[2].digits == 2 ? 'y' : 'Y');
    return format;
}

bool read_date_as(struct text text, const char *format, struct date *date)
{
    char copy[DATE_BYTES_MAX + 1] = "", minutes[DATE_BYTES_MAX];
    struct tm time = { 0 };
    struct moment moment = { 0 };

    if (text.size > DATE_BYTES_MAX)
        return false;
    memcpy(copy, text.bytes, text.size);

    const char *end = strptime(copy, format, &time);
    if (!end || !read_time(text_after(text, (size_t)(end - copy)), &moment))
        return false;
    if (asks_for(format, "HIklRTr")) {
        size_t size = strftime(minutes, sizeof minutes, asks_for(format, "STr") ? ":%M:%S" : ":%M", &time);

        if (moment.hour >= 0)
            return false;
        if (asks_for(format, "z"))
            size += (size_t)snprintf(minutes + size, sizeof minutes - size, "%c%02ld:%02ld",
                                     time.tm_gmtoff < 0 ? '-' : '+', labs(time.tm_gmtoff) / 3600,
                                     labs(time.tm_gmtoff) / 60 % 60);
        moment.hour = time.tm_hour;
        moment.minutes = (struct text){ minutes, size };
    }
    moment.year = time.tm_year + 1900, moment.month = time.tm_mon + 1, moment.day = time.tm_mday;
    date->order_matters = date->has_short_year = false;
    return spell(&moment, date) && moment.year >= 1000; /* %Y takes 24 for the year 24 */
}
