/* terminal.h (untrusted): takes the terminal over, reads it, and gives it back however the process ends. */
#pragma once

#include <stdbool.h>

#include "common/status.h"

#define CONTROL(letter) ((letter)&0x1f)

/* Any other key is its character. */
enum key {
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x200000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1, /* and the other function keys after it */
    PRESS_F10 = PRESS_F1 + 9,
};

static inline bool is_typed(int key)
{
    return key >= ' ' && key < PRESS_UP && key != PRESS_BACKSPACE;
}

struct input {
    enum {
        INPUT_NOTHING,
        INPUT_KEY,
        INPUT_PASTE, /* a character of it, in `key` */
        INPUT_CLICK,
        INPUT_WHEEL, /* `key` is PRESS_UP or PRESS_DOWN */
    } kind;
    int key, y, x;
};

/* Before anything is opened: an enclave's runtime passes faults on to the handlers that it finds. */
ss_status terminal_check(struct ss_error *error);
/* From here on, signals come only through terminal_wait. */
ss_status terminal_enter(struct ss_error *error);
void terminal_leave(void);

/* Until `wake` is readable, the time is up, or there is input and it is wanted. Sees to resizing and job
 * control. Returns the number of a signal that is to end the process, or 0. */
int terminal_wait(int wake, bool wants_input, int milliseconds);
/* False if there is none now. */
bool terminal_read(struct input *input);
bool terminal_is_pasting(void);
void terminal_suspend(void);
void terminal_repaint(void);
