#include "bench/sqlcipher.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "bench/child.h"
#include "host/disk.h"

enum {
    LINE_BYTES = 512,
    OLDEST_MAJOR_VERSION = 4
};

static ss_status ask(const char *const *arguments, char *text, size_t capacity, struct ss_error *error)
{
    FILE *output = NULL;
    int status = 0;
    pid_t peer = child_fork(&output);

    if (peer == 0)
        child_exec(arguments);
    if (peer < 0)
        return disk_fail(error, "run", arguments[0]);
    size_t size = fread(text, 1, capacity - 1, output);

    text[size - (size && text[size - 1] == '\n')] = '\0';
    fclose(output);
    if (waitpid(peer, &status, 0) != peer)
        return disk_fail(error, "run", arguments[0]);
    if (status)
        return ss_fail(error, SS_HOST, "the SQLCipher peer %s failed: %s", arguments[0],
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : text);
    return SS_OK;
}

ss_status sqlcipher_probe(struct sqlcipher *peer, struct ss_error *error)
{
    char line[LINE_BYTES] = "";

    if (ask((const char *[]){ peer->program, "--version", NULL }, line, sizeof line, error))
        return error->status;
    snprintf(peer->version, sizeof peer->version, "%.*s", (int)strspn(line, "0123456789."), line);
    if (strtoul(peer->version, NULL, 10) < OLDEST_MAJOR_VERSION)
        return ss_fail(error, SS_INVALID,
                       "%s is not SQLCipher 4: its version is '%s'. `make sqlcipher-peer` builds the peer",
                       peer->program, line);
    return SS_OK;
}

ss_status sqlcipher_speedtest1(const struct sqlcipher *peer, const struct speedtest1_job *job,
                               double *seconds, struct answer answer, struct ss_error *error)
{
    char size[24], cache_bytes[24], line[LINE_BYTES] = "", *rest = NULL;

    snprintf(size, sizeof size, "%" PRIu64, job->size);
    snprintf(cache_bytes, sizeof cache_bytes, "%" PRIu64, job->cache_bytes);
    if (ask((const char *[]){ peer->program, job->path, size, cache_bytes, NULL }, line, sizeof line, error))
        return error->status;
    *seconds = strtod(line, &rest);
    if (!(*seconds > 0) || *rest != ' ')
        return ss_fail(error, SS_HOST, "the SQLCipher peer %s gave no time: '%s'", peer->program, line);
    snprintf(answer.text, answer.capacity, "%s", rest + 1);
    return SS_OK;
}

ss_status sqlcipher_tpch(const struct sqlcipher *peer, const struct tpch_job *job, struct tpch_pass *pass,
                         struct ss_error *error)
{
    char cache_bytes[24], text[TPCH_QUERIES * LINE_BYTES] = "", *rest = text;

    snprintf(cache_bytes, sizeof cache_bytes, "%" PRIu64, job->cache_bytes);
    if (ask((const char *[]){ peer->program, "--tpch", job->path, cache_bytes, pass ? NULL : job->data,
                              NULL },
            text, sizeof text, error))
        return error->status;
    for (size_t i = 0; pass && i < TPCH_QUERIES; i++) {
        char *line = strsep(&rest, "\n");

        if (!line || !((pass->seconds[i] = strtod(line, &line)) > 0))
            return ss_fail(error, SS_HOST, "the SQLCipher peer %s gave no time for query %zu", peer->program,
                           i + 1);
        snprintf(pass->answers[i], ANSWER_MAX, "%s", line);
    }
    return SS_OK;
}
