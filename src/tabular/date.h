/* date.h (untrusted): reads a date, perhaps with a time, and spells it as ISO 8601 does. */
#pragma once

#include "text/display.h"

enum date_order {
    DAY_FIRST,
    MONTH_FIRST
};

struct date {
    struct text iso;     /* the text itself if it needs no change; else in `bytes` */
    bool order_matters;  /* 01/02/2024 */
    bool has_short_year; /* its century is unknown, so `iso` is of no use */
    char bytes[64];
};

/* Year first, with an English month, or in the given order. */
bool read_date(struct text text, enum date_order order, struct date *date);
/* `format` is strptime's. A time may follow what it matches. */
bool read_date_as(struct text text, const char *format, struct date *date);
/* Whether the format gives a year and a day, and loses nothing. */
bool is_date_format(const char *format);

struct date_format {
    char text[16];
};

/* One that reads the date at the start of `example`. */
struct date_format suggest_date_format(const char *example, enum date_order order);
