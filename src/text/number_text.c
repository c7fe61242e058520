#include "text/number_text.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "host/record.h"

struct text integer_text(int64_t integer, struct number_text *scratch)
{
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    char *end = scratch->bytes + sizeof scratch->bytes - 1, *first = end;

    *end = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--first = '-';
    return (struct text){ first, (size_t)(end - first) };
}

/* Most stored numbers are the nearest double to a short decimal, which 15 digits give back as it is. Those
 * are spared the general conversion, the largest cost of printing. */
struct text real_text(double real, struct number_text *scratch)
{
    enum {
        DECIMALS = 4
    };
    double scaled = fabs(real) >= 1 && fabs(real) < 1e11 ? (double)llrint(real * 1e4) : NAN;

    if (scaled / 1e4 != real)
        return text_of(sqlite3_snprintf(sizeof scratch->bytes, scratch->bytes, "%!.15g", real));

    struct number_text digit_scratch;
    struct text digits = integer_text((int64_t)scaled, &digit_scratch);
    size_t whole = digits.size - DECIMALS, size = digits.size + 1;

    memcpy(scratch->bytes, digits.bytes, whole);
    scratch->bytes[whole] = '.';
    memcpy(scratch->bytes + whole + 1, digits.bytes + whole, DECIMALS);
    while (size > whole + 2 && scratch->bytes[size - 1] == '0')
        size--;
    scratch->bytes[size] = '\0';
    return (struct text){ scratch->bytes, size };
}

struct hex_text hex_text(const uint8_t *bytes, size_t size)
{
    struct hex_text hex;
    const size_t most = (sizeof hex.text - 1) / 2;

    hex_encode(bytes, size < most ? size : most, hex.text);
    return hex;
}
