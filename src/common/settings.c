#include "common/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct vme_mode vme_modes[VME_MODE_COUNT] = {
    { .name = "--i" },
    { .name = "--I", .encrypts = true },
    { .name = "C-i", .caches = true },
    { .name = "C-I", .caches = true, .encrypts = true },
    { .name = "CFi", .caches = true, .fetches = true },
    { .name = "CFI", .caches = true, .fetches = true, .encrypts = true },
};

const struct vme_mode *const vme_default_mode = &vme_modes[5];

const struct vme_mode *vme_mode_with(bool caches, bool fetches, bool encrypts)
{
    const struct vme_mode *mode = vme_modes;

    while (mode->caches != caches || mode->fetches != (caches && fetches) || mode->encrypts != encrypts)
        mode++;
    return mode;
}

ss_status parse_vme_mode(const char *text, const struct vme_mode **mode, struct ss_error *error)
{
    for (size_t i = 0; i < VME_MODE_COUNT; i++) {
        if (strcmp(text, vme_modes[i].name) == 0) {
            *mode = &vme_modes[i];
            return SS_OK;
        }
    }
    return ss_fail(error, SS_INVALID,
                   "unknown VME mode '%.40s': use --I, C-I or CFI, which encrypt, "
                   "or --i, C-i or CFi, which only authenticate (letter case matters)",
                   text);
}

static uint64_t unit_bytes(const char *unit)
{
    static const struct {
        const char *name;
        uint64_t bytes;
    } units[] = {
        { "", 1 },      { "B", 1 },        { "K", KIB }, { "KiB", KIB }, { "KB", 1000 },       { "M", MIB },
        { "MiB", MIB }, { "MB", 1000000 }, { "G", GIB }, { "GiB", GIB }, { "GB", 1000000000 },
    };

    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].bytes;
    return 0;
}

ss_status parse_size(const char *text, const char *what, uint64_t least, uint64_t most, uint64_t *bytes,
                     struct ss_error *error)
{
    char *unit = NULL;
    double number = strtod(text, &unit);
    double size = number * (double)unit_bytes(unit + strspn(unit, " "));

    if (!(size >= (double)least && size <= (double)most))
        return ss_fail(error, SS_INVALID,
                       "'%.40s' is not a valid %s: give %s to %s, in bytes or with a unit "
                       "(KiB, MiB, GiB, KB, MB, GB)",
                       text, what, format_size(least).text, format_size(most).text);
    *bytes = (uint64_t)size;
    return SS_OK;
}

ss_status parse_warm_size(const char *text, uint64_t *bytes, struct ss_error *error)
{
    return parse_size(text, "warm size", WARM_SIZE_MIN, WARM_SIZE_MAX, bytes, error);
}

struct size_text format_size(uint64_t bytes)
{
    static const char *const units[] = { "B", "KiB", "MiB", "GiB" };
    struct size_text size;
    double number = (double)bytes;
    size_t unit = 0;

    for (; number >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        number /= 1024;
    snprintf(size.text, sizeof size.text, "%.*f %s", number != (double)(uint64_t)number, number, units[unit]);
    return size;
}
