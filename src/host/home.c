#include "host/home.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "host/disk.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

ss_status home_path(const char *name, char path[PATH_MAX], struct ss_error *error)
{
    const char *base = variable("SQLSHIELD_HOME"), *below = "";

    if (!base) {
        base = variable("XDG_DATA_HOME");
        below = "/sqlshield";
        /* The XDG specification says to ignore a relative one. */
        if (!base || *base != '/') {
            base = variable("HOME");
            below = "/.local/share/sqlshield";
        }
    }
    if (!base)
        return ss_fail(error, SS_HOST, "there is no place for keys and anchors: set SQLSHIELD_HOME or HOME");
    if (!format_path(path, "%s%s%s%s", base, below, *name ? "/" : "", name))
        return disk_fail(error, "use", base);
    return SS_OK;
}

ss_status make_private_folder(const char *path, struct ss_error *error)
{
    struct stat status;
    char parent[PATH_MAX];

    if (stat(path, &status) == 0) {
        errno = ENOTDIR;
        return S_ISDIR(status.st_mode) ? SS_OK : disk_fail(error, "make the folder", path);
    }
    if (errno != ENOENT)
        return disk_fail(error, "make the folder", path);
    folder_of(path, parent);
    if (make_private_folder(parent, error) != SS_OK)
        return SS_HOST;
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || !sync_folder_of(path))
        return disk_fail(error, "make the folder", path);
    return SS_OK;
}

ss_status home_make_folder(const char *name, char path[PATH_MAX], struct ss_error *error)
{
    ss_status status = home_path(name, path, error);

    return status == SS_OK ? make_private_folder(path, error) : status;
}
