#include "tabular/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tabular/cell.h"

enum {
    NUMBER_BYTES_MAX = 400, /* the largest double, written out */
    MANTISSA_DIGITS = 19,   /* that a uint64_t always holds */
    EXACT_POWER_MAX = 27,   /* of ten, in a long double */
    EXPONENT_MAX = 100000,
    GROUP_DIGITS = 3
};

/* mantissa * 10^exponent, where the mantissa has the first MANTISSA_DIGITS of the `digits` significant ones.
 */
struct decimal {
    uint64_t mantissa;
    int exponent;
    int digits;
    bool is_negative;
    bool is_whole; /* written without a mark or an exponent */
    bool is_code;  /* has a plus sign or a leading zero */
};

static inline const char *scan_digits(const char *next, const char *end, bool is_fraction,
                                      struct decimal *decimal)
{
    const char *start = next;
    uint64_t mantissa = decimal->mantissa;

    while (!mantissa && next < end && *next == '0')
        next++;

    const char *significant = next,
               *room_end = next + MIN(end - next, MAX(MANTISSA_DIGITS - decimal->digits, 0));
    for (; next < room_end && is_digit(*next); next++)
        mantissa = 10 * mantissa + (uint64_t)(*next - '0');

    const char *kept_end = next;
    while (next < end && is_digit(*next))
        next++;
    decimal->mantissa = mantissa;
    decimal->digits += (int)(next - significant);
    decimal->exponent += (int)(is_fraction ? start - kept_end : next - kept_end);
    return next;
}

static bool scan_exponent(const char *next, const char *end, struct decimal *decimal)
{
    bool is_negative = next < end && *next == '-';
    int exponent = 0;

    next += next < end && (*next == '-' || *next == '+');
    const char *start = next;
    for (; next < end && is_digit(*next); next++)
        exponent = exponent < EXPONENT_MAX ? 10 * exponent + (*next - '0') : exponent;
    decimal->exponent += is_negative ? -exponent : exponent;
    return next > start && next == end;
}

/* SQLite's grammar, with any mark. */
static inline bool scan(struct text text, char mark, struct decimal *decimal)
{
    const char *next = text.bytes, *end = next + text.size;

    if (!text.size)
        return false;
    *decimal = (struct decimal){ .is_negative = *next == '-', .is_code = *next == '+' };
    next += *next == '-' || *next == '+';

    const char *start = next;
    next = scan_digits(next, end, false, decimal);
    bool has_digits = next > start;
    decimal->is_code |= next - start > 1 && *start == '0';
    decimal->is_whole = next == end;
    if (next < end && *next == mark) {
        start = next + 1;
        next = scan_digits(start, end, true, decimal);
        has_digits |= next > start;
    }
    return has_digits &&
           (next == end || ((*next == 'e' || *next == 'E') && scan_exponent(next + 1, end, decimal)));
}

static inline long double times_power_of_ten(long double number, int exponent)
{
    static const long double powers[EXACT_POWER_MAX + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L
    };
    long double power = abs(exponent) <= EXACT_POWER_MAX ? powers[abs(exponent)] : powl(10, abs(exponent));

    return exponent < 0 ? number / power : number * power;
}

static double ask_strtod(struct text text, char mark)
{
    char copy[NUMBER_BYTES_MAX + 1] = "";

    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)(text.bytes[i] == mark ? '.' : text.bytes[i]);
    return fabs(strtod(copy, NULL));
}

/* One operation on exact long doubles gives strtod's answer at a fraction of its cost, unless it lands just
 * between two doubles. Then twice the distance to the nearer one reaches the other. */
static double magnitude_of(struct text text, char mark, const struct decimal *decimal)
{
    if (decimal->digits <= DBL_DIG && decimal->exponent <= 0 && decimal->exponent >= -DBL_DIG)
        return (double)(int64_t)decimal->mantissa / (double)times_power_of_ten(1, -decimal->exponent);
    if (decimal->digits >= MANTISSA_DIGITS || abs(decimal->exponent) > EXACT_POWER_MAX)
        return ask_strtod(text, mark);

    long double number = times_power_of_ten((int64_t)decimal->mantissa, decimal->exponent);
    double nearest = (double)number;
    long double mirrored = number + (number - nearest);

    return number == nearest || (double)mirrored != mirrored ? nearest : ask_strtod(text, mark);
}

/* The significant digits, without zeroes at the end. */
static size_t digits_of(struct text text, char digits[NUMBER_BYTES_MAX + 1])
{
    size_t count = 0;

    for (size_t i = 0; i < text.size && text.bytes[i] != 'e' && text.bytes[i] != 'E'; i++) {
        if (is_digit(text.bytes[i]) && (count || text.bytes[i] != '0'))
            digits[count++] = text.bytes[i];
    }
    while (count && digits[count - 1] == '0')
        count--;
    digits[count] = '\0';
    return count;
}

static bool prints_the_same(struct text text, double magnitude)
{
    char given[NUMBER_BYTES_MAX + 1], kept[NUMBER_BYTES_MAX + 1], printed[2 * NUMBER_BYTES_MAX];

    snprintf(printed, sizeof printed, "%.*e", (int)digits_of(text, given) - 1, magnitude);
    digits_of(text_of(printed), kept);
    return strcmp(given, kept) == 0;
}

/* Whether the double, printed with as many digits, gives them back. The shortest spelling of a power of two
 * is not always the nearest one, so it has a wider margin. */
static bool keeps_digits(struct text text, const struct decimal *decimal, double magnitude)
{
    if (!decimal->mantissa || (isnormal(magnitude) && decimal->digits <= DBL_DIG))
        return true;
    if (magnitude == 0 || isinf(magnitude))
        return false;
    if (decimal->digits > DBL_DECIMAL_DIG)
        return prints_the_same(text, magnitude);

    long double distance =
        fabsl(times_power_of_ten(magnitude, -decimal->exponent) - (int64_t)decimal->mantissa);
    return distance < 0.51L || (distance < 0.9L && frexp(magnitude, &(int){ 0 }) == 0.5) ||
           prints_the_same(text, magnitude);
}

static bool read_number(struct text text, char mark, bool exactly, struct value *number)
{
    struct decimal decimal;

    if (text.size > NUMBER_BYTES_MAX || !scan(text, mark, &decimal) || (exactly && decimal.is_code))
        return false;
    if (decimal.is_whole && decimal.digits <= MANTISSA_DIGITS &&
        decimal.mantissa <= (uint64_t)INT64_MAX + decimal.is_negative) {
        *number = (struct value){ .type = VALUE_INTEGER,
                                  .integer =
                                      (int64_t)(decimal.is_negative ? -decimal.mantissa : decimal.mantissa) };
        return true;
    }
    double magnitude = magnitude_of(text, mark, &decimal);

    *number = (struct value){ .type = VALUE_REAL, .real = decimal.is_negative ? -magnitude : magnitude };
    return exactly ? !decimal.is_whole && keeps_digits(text, &decimal, magnitude) : isfinite(magnitude);
}

bool read_exact_number(struct text text, char mark, struct value *number)
{
    return read_number(text, mark, true, number);
}

static const char *const spaces[] = { " ", "\u00a0", "\u202f", NULL };
static const char *const apostrophes[] = { "'", "\u2019", NULL };
static const char *const units[] = { "%", "$", "€", "£", "¥", "₹", "₩", "₽", NULL };
static const char *const minus_signs[] = { "-", "\u2212", NULL };

static bool take_one_of(struct text *text, const char *const *choices)
{
    while (*choices && !take_prefix(text, *choices))
        choices++;
    return *choices;
}

static bool take_unit(struct text *text)
{
    take_one_of(text, spaces);
    bool found = take_one_of(text, units);
    take_one_of(text, spaces);
    return found;
}

static size_t copy_while(struct text *text, const char *bytes, struct writer *plain)
{
    size_t size = 0;

    while (size < text->size && consists_of((struct text){ text->bytes + size, 1 }, bytes))
        size++;
    write_bytes(plain, text->bytes, size);
    *text = text_after(*text, size);
    return size;
}

/* Groups of three digits, or of two before the last, as in India. */
static bool copy_whole_part(struct text *text, char mark, struct writer *plain)
{
    bool has_leading_zero = text->size && text->bytes[0] == '0';
    size_t first = copy_while(text, "0123456789", plain), last = GROUP_DIGITS;

    for (struct text rest = *text; (take_prefix(&rest, mark == '.' ? "," : ".") ||
                                    take_one_of(&rest, spaces) || take_one_of(&rest, apostrophes)) &&
                                   rest.size && is_digit(rest.bytes[0]);
         *text = rest) {
        last = copy_while(&rest, "0123456789", plain);
        if (!first || first > GROUP_DIGITS || has_leading_zero || last < 2 || last > GROUP_DIGITS)
            return false;
    }
    return last == GROUP_DIGITS;
}

static bool read_decorated_number(struct text text, char mark, struct value *number)
{
    char bytes[NUMBER_BYTES_MAX];
    struct writer plain = writer_into(bytes, sizeof bytes);
    bool in_brackets = take_prefix(&text, "("), has_unit = take_unit(&text);

    if (in_brackets || take_one_of(&text, minus_signs))
        write_u8(&plain, '-');
    else
        take_prefix(&text, "+");
    has_unit = has_unit || take_unit(&text);
    if (!copy_whole_part(&text, mark, &plain))
        return false;
    copy_while(&text, "0123456789.,eE+-", &plain);
    if (!has_unit)
        take_unit(&text);
    return is_word(text, in_brackets ? ")" : "") && !plain.failed &&
           read_number((struct text){ bytes, plain.size }, mark, false, number);
}

static bool read_infinity(struct text text, struct value *number)
{
    *number = (struct value){ .type = VALUE_REAL, .real = take_prefix(&text, "-") ? -INFINITY : INFINITY };
    return is_word(text, "inf") || is_word(text, "infinity");
}

bool read_formatted_number(struct text text, char mark, struct value *number)
{
    return read_number(text, mark, false, number) || read_decorated_number(text, mark, number) ||
           read_infinity(text, number);
}

static bool is_sqlite_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

bool sqlite_takes_for_number(struct text text)
{
    struct decimal decimal;

    while (text.size && is_sqlite_space(text.bytes[0]))
        text = text_after(text, 1);
    while (text.size && is_sqlite_space(text.bytes[text.size - 1]))
        text.size--;
    return scan(text, '.', &decimal);
}

bool fits_in_double(int64_t integer)
{
    const int64_t limit = (int64_t)1 << DBL_MANT_DIG;

    return integer >= -limit && integer <= limit;
}
