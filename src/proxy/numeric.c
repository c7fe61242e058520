/* numeric.c (untrusted): in binary, a numeric is four u16 (the count of groups, the power of 10000 of the
 * first, the sign, and the decimal places to show) and then its groups of four digits, a u16 each. */
#include "proxy/numeric.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "proxy/message.h"
#include "text/exact_literal.h"

enum {
    GROUP_DIGITS = 4,
    GROUP_BASE = 10000,
    SIGN_PLUS = 0,
    SIGN_MINUS = 0x4000,
    SIGN_NAN = 0xc000,
    SIGN_INFINITY = 0xd000,
    SIGN_MINUS_INFINITY = 0xf000,
    LEAST_PLAIN_POWER = -4
};

/* The first digit stands at 10^power, and the last is no zero. Zero has none. */
struct digits {
    char text[32];
    int count, power;
    bool is_negative;
};

static void spell_real(double magnitude, struct digits *digits)
{
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(digits->text, sizeof digits->text, "%.*e", count - 1, magnitude);
        digits->count = count;
        if (strtod(digits->text, NULL) == magnitude)
            break;
    }
    digits->power = (int)strtol(digits->text + digits->count + strlen(".e"), NULL, 10);
    memmove(digits->text + 1, digits->text + 2, (size_t)digits->count - 1);
}

static struct digits digits_of(const struct value *number)
{
    struct digits digits = { 0 };

    if (number->type == VALUE_REAL) {
        digits.is_negative = signbit(number->real);
        spell_real(fabs(number->real), &digits);
    } else {
        uint64_t bits = (uint64_t)number->integer;

        digits.is_negative = number->integer < 0;
        digits.count =
            snprintf(digits.text, sizeof digits.text, "%" PRIu64, digits.is_negative ? -bits : bits);
        digits.power = digits.count - 1;
    }
    while (digits.count && digits.text[digits.count - 1] == '0')
        digits.count--;
    return digits;
}

static uint8_t digit_at(const struct digits *digits, int power)
{
    int place = digits->power - power;

    return (uint8_t)(place >= 0 && place < digits->count ? digits->text[place] : '0');
}

static int last_power(const struct digits *digits)
{
    return digits->power - MAX(digits->count - 1, 0);
}

static void write_plainly(struct writer *writer, const struct digits *digits)
{
    if (digits->is_negative)
        write_u8(writer, '-');
    for (int power = MAX(digits->power, 0); power >= MIN(last_power(digits), 0); power--) {
        if (power == -1)
            write_u8(writer, '.');
        write_u8(writer, digit_at(digits, power));
    }
}

static bool is_finite(const struct value *number)
{
    return number->type == VALUE_INTEGER || isfinite(number->real);
}

static unsigned special_sign(double real)
{
    return isnan(real) ? SIGN_NAN : real < 0 ? SIGN_MINUS_INFINITY : SIGN_INFINITY;
}

static const char *special_name(unsigned sign)
{
    return sign == SIGN_NAN              ? "NaN"
           : sign == SIGN_INFINITY       ? "Infinity"
           : sign == SIGN_MINUS_INFINITY ? "-Infinity"
                                         : NULL;
}

void pg_write_numeric_text(struct writer *writer, const struct value *number)
{
    if (is_finite(number)) {
        struct digits digits = digits_of(number);

        write_plainly(writer, &digits);
    } else {
        write_sql(writer, special_name(special_sign(number->real)));
    }
}

void pg_write_number_text(struct writer *writer, const struct value *number)
{
    char text[24];

    if (number->type == VALUE_INTEGER) {
        write_bytes(writer, text, (size_t)snprintf(text, sizeof text, "%" PRId64, number->integer));
    } else if (!is_finite(number)) {
        pg_write_numeric_text(writer, number);
    } else {
        struct digits digits = digits_of(number);
        int exponent = digits.power >= LEAST_PLAIN_POWER && digits.power < DBL_DIG ? 0 : digits.power;

        digits.power -= exponent;
        write_plainly(writer, &digits);
        if (exponent)
            write_bytes(writer, text, (size_t)snprintf(text, sizeof text, "e%+03d", exponent));
    }
}

static int group_of(int power)
{
    return (power - (power < 0 ? GROUP_DIGITS - 1 : 0)) / GROUP_DIGITS;
}

void pg_write_numeric_binary(struct writer *writer, const struct value *number)
{
    struct digits digits = is_finite(number) ? digits_of(number) : (struct digits){ 0 };
    int first = group_of(digits.power), count = digits.count ? first - group_of(last_power(&digits)) + 1 : 0;

    pg_write_u16(writer, (size_t)count);
    pg_write_u16(writer, (uint16_t)first);
    pg_write_u16(writer, !is_finite(number)            ? special_sign(number->real)
                         : digits.is_negative && count ? SIGN_MINUS
                                                       : SIGN_PLUS);
    pg_write_u16(writer, (size_t)MAX(-last_power(&digits), 0));
    for (int group = first; group > first - count; group--) {
        size_t sum = 0;

        for (int i = GROUP_DIGITS - 1; i >= 0; i--)
            sum = 10 * sum + (size_t)(digit_at(&digits, group * GROUP_DIGITS + i) - '0');
        pg_write_u16(writer, sum);
    }
}

bool pg_spell_numeric(struct reader binary, struct writer *text)
{
    int count = pg_read_u16(&binary), first = (int16_t)pg_read_u16(&binary);
    unsigned sign = pg_read_u16(&binary);

    pg_read_u16(&binary);
    if (special_name(sign)) {
        write_sql(text, special_name(sign));
        return reader_finished(&binary);
    }
    if (sign == SIGN_MINUS)
        write_u8(text, '-');
    for (int group = MAX(first, 0); group >= MIN(first - count + 1, 0) && !binary.failed; group--) {
        unsigned number = group <= first && group > first - count ? pg_read_u16(&binary) : 0;
        char digits[8];

        binary.failed |= number >= GROUP_BASE;
        snprintf(digits, sizeof digits, "%s%0*u", group == -1 ? "." : "",
                 group == MAX(first, 0) ? 1 : GROUP_DIGITS, number);
        write_sql(text, digits);
    }
    while (first - count + 1 < 0 && reader_finished(&binary) && !text->failed &&
           text->bytes[text->size - 1] == '0' && text->bytes[text->size - 2] != '.')
        text->size--;
    return reader_finished(&binary) && (sign == SIGN_PLUS || sign == SIGN_MINUS);
}
