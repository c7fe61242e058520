#include "client/passphrase.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "host/byte_order_mark.h"

enum {
    MARK_BYTES = sizeof BYTE_ORDER_MARK - 1,
    LINE_BYTES_MAX = MARK_BYTES + PASSPHRASE_BYTES_MAX + sizeof "\r",
    NO_CANCEL_KEY = -1
};

struct line {
    uint8_t bytes[LINE_BYTES_MAX];
    size_t size;
};

/* A byte at a time, so that the rest of a pipe stays for its next reader. Stops when the line is full. */
static ss_status read_line(int descriptor, int cancel_key, struct line *line, struct ss_error *error)
{
    for (line->size = 0; line->size < sizeof line->bytes; line->size++) {
        uint8_t *byte = &line->bytes[line->size];
        ssize_t count = read(descriptor, byte, 1);

        if (count < 0)
            return ss_fail(error, SS_REFUSED, "cannot read the passphrase or key: %s", strerror(errno));
        if (count == 0 || *byte == '\n')
            break;
        if (*byte == cancel_key)
            return ss_fail(error, SS_CANCELLED, "interrupted");
    }
    return SS_OK;
}

static ss_status take_line(const struct line *line, const char *noun, struct secret *passphrase,
                           struct ss_error *error)
{
    size_t start = byte_order_mark_size(line->bytes, line->size);
    size_t size = line->size - start - (line->size > start && line->bytes[line->size - 1] == '\r');

    if (!size)
        return ss_fail(error, SS_REFUSED, "the %s is empty", noun);
    if (memchr(line->bytes, '\0', line->size))
        return ss_fail(error, SS_REFUSED, "the %s holds a NUL byte: it must be a line of UTF-8 text", noun);
    if (size > PASSPHRASE_BYTES_MAX || line->size == sizeof line->bytes)
        return ss_fail(error, SS_REFUSED, "the %s is longer than %d bytes", noun, PASSPHRASE_BYTES_MAX);
    *passphrase = (struct secret){ .kind = SLOT_PASSPHRASE, .size = size };
    memcpy(passphrase->bytes, line->bytes + start, size);
    return SS_OK;
}

static ss_status read_from_file(const char *path, const char *noun, struct line *line, struct ss_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return ss_fail(error, SS_REFUSED, "cannot read the %s from %s: %s", noun, path, strerror(errno));

    ss_status status = read_line(file, NO_CANCEL_KEY, line, error);

    close(file);
    return status;
}

/* Standard input may be a script, but a job with all its streams redirected has nobody to ask. */
static int open_terminal(void)
{
    const char *name = isatty(STDIN_FILENO) ? ttyname(STDIN_FILENO) : NULL;
    int terminal = -1;

    if (isatty(STDIN_FILENO) || isatty(STDERR_FILENO))
        terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    return terminal < 0 && name ? open(name, O_RDWR | O_CLOEXEC | O_NOCTTY) : terminal;
}

static void show_prompt(int terminal, const struct question *question)
{
    dprintf(terminal, "Enter %s %s for ", question->twice ? "a new" : "the", question->noun);
    for (const char *next = question->subject; *next; next++)
        dprintf(terminal, "%c", iscntrl((unsigned char)*next) ? '?' : *next);
    dprintf(terminal, ": ");
}

static ss_status confirm(int terminal, int cancel_key, const struct line *line, struct ss_error *error)
{
    struct line again;

    dprintf(terminal, "\nEnter it again: ");

    ss_status status = read_line(terminal, cancel_key, &again, error);

    if (!status && (again.size != line->size || memcmp(again.bytes, line->bytes, line->size) != 0))
        status = ss_fail(error, SS_REFUSED, "the two passphrases differ, so nothing was changed");
    explicit_bzero(&again, sizeof again);
    return status;
}

/* Ctrl-C ends the line instead of raising a signal, so the echo always comes back. */
static ss_status ask(int terminal, const struct question *question, struct line *line, struct ss_error *error)
{
    struct termios before = { 0 };

    tcgetattr(terminal, &before);

    struct termios quiet = before;
    quiet.c_lflag = (quiet.c_lflag & ~(tcflag_t)(ECHO | ECHONL | ISIG)) | ICANON;
    quiet.c_cc[VEOL] = before.c_cc[VINTR];
    if (tcsetattr(terminal, TCSADRAIN, &quiet) != 0)
        return ss_fail(error, SS_HOST, "cannot turn the terminal's echo off: %s. Use %s FILE",
                       strerror(errno), question->file_flag);
    show_prompt(terminal, question);

    ss_status status = read_line(terminal, before.c_cc[VINTR], line, error);

    if (line->size == sizeof line->bytes) /* the rest must not reach the next program */
        tcflush(terminal, TCIFLUSH);
    else if (!status && line->size && question->twice)
        status = confirm(terminal, before.c_cc[VINTR], line, error);
    tcsetattr(terminal, TCSADRAIN, &before);
    dprintf(terminal, "\n");
    return status;
}

static ss_status read_from_terminal(const struct question *question, struct line *line,
                                    struct ss_error *error)
{
    int terminal = open_terminal();

    if (terminal < 0)
        return ss_fail(error, SS_REFUSED, "there is no terminal to ask for the %s on: use %s FILE",
                       question->noun, question->file_flag);

    ss_status status = ask(terminal, question, line, error);

    close(terminal);
    return status;
}

ss_status passphrase_read(const char *path, const struct question *question, struct secret *passphrase,
                          struct ss_error *error)
{
    struct line line = { 0 };
    ss_status status = path ? read_from_file(path, question->noun, &line, error)
                            : read_from_terminal(question, &line, error);

    if (!status)
        status = take_line(&line, question->noun, passphrase, error);
    explicit_bzero(&line, sizeof line);
    return status;
}

ss_status login_keep_password(struct login *login, char kept[PASSPHRASE_BYTES_MAX + 1],
                              struct ss_error *error)
{
    const struct question question = { "password", login->user, "--password-file", .twice = false };

    if (!login->user || (!login->password_path && !login->asks_password))
        return SS_OK;

    struct secret password = { 0 };
    ss_status status = passphrase_read(login->password_path, &question, &password, error);

    memcpy(kept, password.bytes, status ? 0 : password.size);
    login->password = kept;
    explicit_bzero(&password, sizeof password);
    return status;
}
