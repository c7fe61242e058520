/* adopt.c (untrusted): the `adopt` command, by which an owner accepts a database as it stands. */
#include <inttypes.h>

#include "cli/operation.h"
#include "client/local_server.h"

static int adopt(const struct command_line *line)
{
    const char *target = line->operands[0];
    struct client *client = NULL;
    struct ss_error error;
    ss_status status = check_not_served(target, "adopt", &error)
                           ? report_error(&error)
                           : open_database(target, PURPOSE_ADOPT, &line->key, &client);

    if (status)
        return exit_status_of(status);

    const struct database_info *database = client_database(client);

    report("Adopted %s as it stands. It is now a database of its own, at commit %" PRIu64
           ", with the new id %s.",
           target, database->commit, hex_text(database->id, sizeof database->id).text);
    status = log_deliberate_restore(client_path(client), database->id, database->commit);
    return exit_status_of(close_database(client, status));
}

const struct operation adopt_operation = {
    .syntax = { .synopsis = "adopt DATABASE [OPTIONS]",
                .description = "Accepts DATABASE as it stands, whatever its anchor says, and gives it a new "
                               "id and anchor.\n"
                               "It is for a copy that is to be independent, an old copy that you want back, "
                               "and a database\n"
                               "whose anchor is missing or stale. Commits that the file lacks stay lost. It "
                               "is logged.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = OWNER_KEY_FLAGS },
    .run = adopt,
};
