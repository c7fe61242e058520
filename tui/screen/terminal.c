#include "tui/screen/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "bench/timing.h"
#include "common/settings.h"
#include "host/disk.h"
#include "tui/screen/paint.h"

/* terminfo has no standard names for these. A terminal that lacks them ignores them. */
#define PASTE_ON "\x1b[?2004h"
#define PASTE_OFF "\x1b[?2004l"
#define MOUSE_OFF "\x1b[?1006;1000l"

enum {
    ESCAPE_MILLISECONDS = 25,
    PASTE_PAUSE_SECONDS = 5
};

static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };

static SCREEN *screen;
static int signals = -1;
static bool is_pasting;
static double last_input;
/* For a fault, after which curses cannot be called. */
static volatile sig_atomic_t is_entered;
static struct termios usual_modes;
static char way_out[256];

static void say(const char *sequence)
{
    (void)!write(STDOUT_FILENO, sequence, strlen(sequence));
}

static void on_fault(int number)
{
    if (is_entered) {
        say(way_out);
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static const char *capability(const char *name)
{
    const char *sequence = tigetstr(name);

    return sequence ? sequence : "";
}

ss_status terminal_check(struct ss_error *error)
{
    int is_known = 0;

    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return ss_fail(
            error, SS_INVALID,
            "the TUI needs a terminal for its input and output. In a script, or through ssh without -t, "
            "use `sqlshield DATABASE SQL`");
    if (setupterm(NULL, STDOUT_FILENO, &is_known) != OK || !*capability("cup"))
        return ss_fail(
            error, SS_INVALID,
            "TERM names no terminal that can show a full screen: set it, for example to xterm-256color");
    snprintf(way_out, sizeof way_out, PASTE_OFF MOUSE_OFF "%s%s%s%s", capability("sgr0"), capability("rmkx"),
             capability("cnorm"), capability("rmcup"));
    del_curterm(cur_term);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        signal(faults[i], on_fault);
    return SS_OK;
}

/* One that is ignored, as under nohup, stays so. */
static bool take_signals(void)
{
    static const int harmless[] = { SIGCHLD, SIGURG, SIGPIPE, SIGXFSZ, SIGTTIN, SIGTTOU };
    struct sigaction action;
    sigset_t taken;

    sigfillset(&taken);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&taken, faults[i]);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        sigdelset(&taken, harmless[i]);
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigdelset(&taken, number);
    signal(SIGPIPE, SIG_IGN);
    return sigprocmask(SIG_BLOCK, &taken, NULL) == 0 &&
           (signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK)) >= 0;
}

ss_status terminal_enter(struct ss_error *error)
{
    use_tioctl(true);
    if (tcgetattr(STDIN_FILENO, &usual_modes) != 0 || !take_signals() ||
        !(screen = newterm(NULL, stdout, stdin)))
        return disk_fail(error, "take over", "the terminal");
    is_entered = true;
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    say(PASTE_ON);
    paint_prepare();
    return SS_OK;
}

static void step_aside(void)
{
    say(PASTE_OFF);
    endwin();
    is_entered = false;
}

void terminal_leave(void)
{
    static const int reset[] = { SIGINT, SIGTERM, SIGTSTP };
    sigset_t all;

    step_aside();
    for (size_t i = 0; i < COUNT_OF(reset); i++)
        signal(reset[i], SIG_DFL); /* curses has put handlers there */
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
}

void terminal_repaint(void)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

void terminal_suspend(void)
{
    step_aside();
    raise(SIGSTOP);
    is_entered = true;
    doupdate();
    say(PASTE_ON);
    terminal_repaint();
}

int terminal_wait(int wake, bool wants_input, int milliseconds)
{
    struct pollfd files[] = { { STDIN_FILENO, wants_input ? POLLIN : 0, 0 },
                              { signals, POLLIN, 0 },
                              { wake, POLLIN, 0 } };
    struct signalfd_siginfo signal;

    poll(files, COUNT_OF(files), milliseconds);
    while (files[1].revents && read(signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo == SIGTSTP)
            terminal_suspend();
        else if (signal.ssi_signo == SIGWINCH || signal.ssi_signo == SIGCONT)
            terminal_repaint();
        else
            return (int)signal.ssi_signo;
    }
    return files[0].revents & (POLLHUP | POLLERR | POLLNVAL) ? SIGHUP : 0;
}

static struct input read_mouse(void)
{
    MEVENT event;

    if (getmouse(&event) != OK || !(event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED)))
        return (struct input){ INPUT_NOTHING, 0, 0, 0 };
    if (event.bstate & BUTTON1_PRESSED)
        return (struct input){ INPUT_CLICK, 0, event.y, event.x };
    return (struct input){ INPUT_WHEEL, event.bstate & BUTTON4_PRESSED ? PRESS_UP : PRESS_DOWN, event.y,
                           event.x };
}

static struct input name_key(int code)
{
    static const int names[][2] = {
        { KEY_UP, PRESS_UP },         { KEY_DOWN, PRESS_DOWN },           { KEY_LEFT, PRESS_LEFT },
        { KEY_RIGHT, PRESS_RIGHT },   { KEY_HOME, PRESS_HOME },           { KEY_END, PRESS_END },
        { KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },     { KEY_DC, PRESS_DELETE },
        { KEY_BTAB, PRESS_BACK_TAB }, { KEY_BACKSPACE, PRESS_BACKSPACE }, { KEY_ENTER, PRESS_ENTER },
    };
    int key = code >= KEY_F(1) && code <= KEY_F(10) ? PRESS_F1 + code - KEY_F(1) : 0;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        key = names[i][0] == code ? names[i][1] : key;
    return (struct input){ .kind = key ? INPUT_KEY : INPUT_NOTHING, .key = key };
}

/* After an escape. A control sequence that terminfo does not know must not be taken for keys. */
static bool skip_sequence(void)
{
    char body[16] = "";
    int next = getch();

    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    for (size_t size = 0; size + 1 < sizeof body && (next = getch()) != ERR; size++)
        if ((body[size] = (char)next) >= '@')
            break;
    is_pasting = strcmp(body, "200~") == 0 || (is_pasting && strcmp(body, "201~") != 0);
    return true;
}

/* Some versions of terminfo know the marks around a paste as keys. */
static void note_paste_key(int code)
{
    if (code == key_defined("\x1b[200~"))
        is_pasting = true;
    else if (code == key_defined("\x1b[201~"))
        is_pasting = false;
}

/* One whose end was lost must not take the keyboard for good. */
bool terminal_is_pasting(void)
{
    return is_pasting = is_pasting && seconds_now() - last_input < PASTE_PAUSE_SECONDS;
}

bool terminal_read(struct input *input)
{
    wint_t character = 0;
    int kind = get_wch(&character), key = (int)character;

    *input = (struct input){ INPUT_NOTHING, 0, 0, 0 };
    if (kind == ERR)
        return false;
    terminal_is_pasting();
    last_input = seconds_now();
    if (kind == KEY_CODE_YES) {
        note_paste_key(key);
        *input = key == KEY_MOUSE ? read_mouse() : name_key(key);
    } else if (key && !(key == PRESS_ESCAPE && skip_sequence())) {
        input->kind = is_pasting ? INPUT_PASTE : INPUT_KEY;
        input->key = key == CONTROL('H') ? PRESS_BACKSPACE : key;
    }
    return true;
}
