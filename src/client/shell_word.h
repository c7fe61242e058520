/* shell_word.h (untrusted): a path as it stands in a command that a message suggests. */
#pragma once

#include "common/status.h"

struct shell_word {
    char text[SS_MESSAGE_MAX];
};

/* In quotes, if a shell would otherwise split or expand it. */
struct shell_word shell_word(const char *path);
/* The same for the value of a flag, which may start with a dash. */
struct shell_word shell_value(const char *value);
