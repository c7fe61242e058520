/* source.h (untrusted): a file that a dot-command reads. "|COMMAND" names that command's output. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/status.h"

struct source {
    FILE *file;
    const char *name; /* for messages */
    bool is_pipe;
};

ss_status source_open(struct source *source, const char *path);
/* Once reading has stopped: SS_OK if that was the end of the data; else reports Ctrl-C or the read error. */
ss_status source_check_end(const struct source *source);
void source_close(struct source *source);
