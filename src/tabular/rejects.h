/* rejects.h (untrusted): the file that takes a sheet's bad rows as they stood, under its header, so that they
 * can be mended and imported. It is made at the first one, in the current folder, and never in the place of
 * another file. */
#pragma once

#include <limits.h>

#include "common/status.h"
#include "load/summary.h"

/* All zeroes but for the first three is a fresh one. */
struct rejects {
    const char *named_after; /* a path */
    struct text header;
    bool is_dry_run; /* then they are only counted */
    uint64_t count;
    struct summary causes; /* of the first few */
    char path[PATH_MAX];
    FILE *file;
};

ss_status rejects_add(struct rejects *rejects, uint64_t line, struct text row, const char *cause,
                      struct ss_error *error);
/* Makes the file safe, and adds its path to `made`, so that an import which fails later can remove it. */
ss_status rejects_finish(struct rejects *rejects, struct text_list *made, struct ss_error *error);
/* Removes a file that has not been finished. */
void rejects_free(struct rejects *rejects);
