#include "host/real_path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/disk.h"

enum {
    LINKS_MAX = 40
};

/* `pending` is what is left of the path, and `real` the part that is resolved, "" for the root. */
struct walk {
    char pending[PATH_MAX];
    char real[PATH_MAX];
    int links;
};

static bool enter(struct walk *walk, const char *name, const char *rest)
{
    char next[PATH_MAX], target[PATH_MAX];

    if (!format_path(next, "%s/%s", walk->real, name))
        return false;
    ssize_t length = readlink(next, target, sizeof target - 1);
    if (length <= 0)
        return format_path(walk->real, "%s", next) && format_path(walk->pending, "%s", rest);
    if (++walk->links > LINKS_MAX) {
        errno = ELOOP;
        return false;
    }
    if (target[0] == '/')
        walk->real[0] = '\0';
    return format_path(walk->pending, "%.*s/%s", (int)length, target, rest);
}

static bool take_step(struct walk *walk)
{
    char parts[PATH_MAX], *rest = parts;

    format_path(parts, "%s", walk->pending);
    const char *name = strsep(&rest, "/");
    if (strcmp(name, "..") == 0) {
        char *last = strrchr(walk->real, '/');

        if (last)
            *last = '\0';
    } else if (*name && strcmp(name, ".") != 0) {
        return enter(walk, name, rest ? rest : "");
    }
    return format_path(walk->pending, "%s", rest ? rest : "");
}

ss_status real_path(const char *path, char real[PATH_MAX], struct ss_error *error)
{
    struct walk walk = { .links = 0 };

    if (!*path)
        return ss_fail(error, SS_INVALID, "a file's name cannot be empty");
    if (realpath(path, walk.real)) {
        format_path(real, "%s", walk.real);
        return SS_OK;
    }
    walk.real[0] = '\0';
    bool going = format_path(walk.pending, "%s", path) && (*path == '/' || getcwd(walk.real, PATH_MAX));
    if (strcmp(walk.real, "/") == 0)
        walk.real[0] = '\0';
    while (going && *walk.pending)
        going = take_step(&walk);
    if (!going)
        return disk_fail(error, "find", path);
    format_path(real, "%s", *walk.real ? walk.real : "/");
    return SS_OK;
}
