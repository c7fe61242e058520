/* vme.c (untrusted): .vme, the VME's PRAGMAs and its main counters in one command. */
#include <sqlite3.h>
#include <string.h>

#include "shell/commands.h"

static ss_status run_pragma(struct shell *shell, const char *name, const char *value)
{
    char *sql = sqlite3_mprintf(value ? "PRAGMA %s = %Q" : "PRAGMA %s", name, value);
    ss_status status =
        sql ? report_outcome(shell->client, client_run(shell->client, sql)) : report_no_memory();

    sqlite3_free(sql);
    return status;
}

ss_status command_vme(struct shell *shell, char **arguments)
{
    const char *word = arguments[0];

    if (!word)
        return print_counters(shell, "SELECT name, value FROM sqlshield_stats WHERE name GLOB 'vme_*'"
                                     " OR name GLOB 'warm_*' OR name IN ('evictions', 'cold_bytes')");
    if (strcmp(word, "warm") == 0 && arguments[1])
        return run_pragma(shell, "vme_warm_size", arguments[1]);
    if (strcmp(word, "warm") == 0 || arguments[1])
        return report_usage("vme");
    return strcmp(word, "purge") == 0 ? run_pragma(shell, "vme_purge", NULL)
                                      : run_pragma(shell, "vme_mode", word);
}
