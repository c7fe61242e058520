/* fuzz.h: what every target has. libFuzzer calls the two entry points, or else replay.c does. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cursor.h"
#include "common/settings.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target defines these two. */
void set_up_target(void);
void try_input(struct reader input);

#define require(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            give_up(__FILE__, __LINE__, #condition);                                                         \
    } while (0)

_Noreturn void give_up(const char *file, int line, const char *what);

/* Records end at the byte 0x1e, not after a size, so that a mutation can change their length. */
struct input_record {
    uint8_t type;
    struct reader fields;
};

bool take_record(struct reader *input, struct input_record *record);
/* For free(). It ends at the first NUL. */
char *input_text(struct reader bytes);

/* Calls `interrupt` in a signal handler whenever an input has taken another half second of processor time. */
void watch_time(void (*interrupt)(void));
