/* source.c (untrusted): paths and commands are the client's; the enclave never sees them. */
#include "shell/source.h"

#include <errno.h>
#include <string.h>

#include "console/interrupt.h"
#include "shell/state.h"

ss_status source_open(struct source *source, const char *path)
{
    source->is_pipe = path[0] == '|';
    source->name = source->is_pipe ? "<pipe>" : path;
    /* NOLINTNEXTLINE(cert-env33-c): the user asked for this command */
    source->file = source->is_pipe ? popen(path + 1, "re") : fopen(path, "re");
    return source->file ? SS_OK : report_failure(SS_HOST, "cannot open \"%s\": %s", path, strerror(errno));
}

ss_status source_check_end(const struct source *source)
{
    if (interrupt_pending())
        return report_interrupted();
    if (!feof(source->file))
        return report_failure(SS_HOST, "cannot read \"%s\": %s", source->name, strerror(errno));
    return SS_OK;
}

void source_close(struct source *source)
{
    if (source->is_pipe)
        pclose(source->file);
    else
        fclose(source->file);
}
