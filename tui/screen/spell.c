#include "tui/screen/spell.h"

#include <math.h>
#include <sqlite3.h>

#include "shell/output.h"

enum {
    BLOB_BYTES_SHOWN = 16
};

struct words spell_count(uint64_t count)
{
    struct words words;

    sqlite3_snprintf(sizeof words.text, words.text, "%,llu", (unsigned long long)count);
    return words;
}

struct words spell_amount(uint64_t count, const char *noun)
{
    struct words words;

    sqlite3_snprintf(sizeof words.text, words.text, "%s %s%s", spell_count(count).text, noun,
                     count == 1 ? "" : "s");
    return words;
}

struct words spell_roughly(double number)
{
    static const char *const suffixes[] = { "", "k", "M", "G", "T" };
    struct words words;
    size_t scale = 0;

    for (; fabs(number) >= 999.5 && fabs(number) < 1e15; scale++)
        number /= 1000;
    snprintf(words.text, sizeof words.text, "%.3g%s", number, scale < 5 ? suffixes[scale] : "e+15");
    return words;
}

struct words spell_seconds(double seconds)
{
    static const struct {
        double below, unit;
        const char *name;
        int decimals;
    } ranges[] = { { 0.01, 1e-3, "ms", 2 }, { 1, 1e-3, "ms", 0 },     { 120, 1, "s", 1 },
                   { 7200, 60, "min", 0 },  { 172800, 3600, "h", 0 }, { INFINITY, 86400, "days", 0 } };
    struct words words;
    size_t range = 0;

    while (seconds >= ranges[range].below && isfinite(ranges[range].below))
        range++;
    snprintf(words.text, sizeof words.text, "%.*f %s", ranges[range].decimals, seconds / ranges[range].unit,
             ranges[range].name);
    return words;
}

struct text spell_value(const struct value *value, struct words *scratch)
{
    static const struct output output = { .null_text = "NULL" };
    struct number_text number;

    if (value->type == VALUE_TEXT)
        return (struct text){ value->bytes, value->size };
    if (value->type == VALUE_BLOB)
        snprintf(scratch->text, sizeof scratch->text, "x'%.32s%s",
                 hex_text((const uint8_t *)value->bytes, value->size).text,
                 value->size > BLOB_BYTES_SHOWN ? "…" : "'");
    else
        snprintf(scratch->text, sizeof scratch->text, "%s", value_text(&output, value, &number).bytes);
    return text_of(scratch->text);
}

double value_number(const struct value *value)
{
    if (value->type == VALUE_INTEGER)
        return (double)value->integer;
    return value->type == VALUE_REAL && isfinite(value->real) ? value->real : NAN;
}
