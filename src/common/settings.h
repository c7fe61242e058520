/* settings.h (both sides): VME modes and memory sizes, as flags and PRAGMAs spell them. */
#pragma once

#include <stdbool.h>

#include "common/status.h"

struct vme_mode {
    const char *name;
    bool caches;   /* C: plain pages stay in the warm store */
    bool fetches;  /* F: SQLite may pin them there and read them in place */
    bool encrypts; /* I, as against i: cold pages are encrypted as well as authenticated */
};

enum {
    VME_MODE_COUNT = 6
};

extern const struct vme_mode vme_modes[VME_MODE_COUNT];
extern const struct vme_mode *const vme_default_mode;

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

#define WARM_SIZE_MIN (128 * KIB)
#define WARM_SIZE_MAX (1024 * GIB)
#define HEAP_SIZE_MIN (4 * MIB)
#define HEAP_SIZE_MAX (1024 * GIB)

/* Only a mode that caches can fetch. */
const struct vme_mode *vme_mode_with(bool caches, bool fetches, bool encrypts);

/* Exact, because "cfi" could mean either of two modes, and one of them does not encrypt. */
ss_status parse_vme_mode(const char *text, const struct vme_mode **mode, struct ss_error *error);

/* A number of bytes from `least` to `most`, such as "4096", "80MiB" or "1.5 gb". `what` names it in errors.
 */
ss_status parse_size(const char *text, const char *what, uint64_t least, uint64_t most, uint64_t *bytes,
                     struct ss_error *error);
ss_status parse_warm_size(const char *text, uint64_t *bytes, struct ss_error *error);

struct size_text {
    char text[24];
};

/* For people: "80 MiB", "1.5 GiB". */
struct size_text format_size(uint64_t bytes);
