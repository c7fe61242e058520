/* verify.c (untrusted): the `verify` command. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/operation.h"
#include "console/interrupt.h"
#include "console/progress.h"
#include "text/display.h"

/* Draws only when the percentage has changed. */
static void show_progress(const struct verification *verification, uint64_t *shown)
{
    uint64_t percent =
        verification->page_count ? 100 * verification->pages_checked / verification->page_count : 0;

    if (percent != *shown)
        progress_show("Verifying: %" PRIu64 "%% of %" PRIu64 " pages", percent, verification->page_count);
    *shown = percent;
}

static ss_status check_pages(struct client *client, struct verification *verification)
{
    uint64_t shown = UINT64_MAX;
    ss_status status = SS_OK;

    interrupt_watch(client);
    do {
        status = client_verify_step(client, verification);
        show_progress(verification, &shown);
    } while (!status && verification->has_more && !interrupt_pending());
    interrupt_watch(NULL);
    progress_clear();
    return status;
}

static void print_damage(const struct damage *damage)
{
    if (damage->first_page == damage->last_page)
        printf("damaged: page %" PRIu64, damage->first_page);
    else
        printf("damaged: pages %" PRIu64 "-%" PRIu64, damage->first_page, damage->last_page);
    if (damage->owner[0]) {
        fputs(" of ", stdout);
        display_write(stdout, text_of(damage->owner), isatty(STDOUT_FILENO));
    }
    putchar('\n');
}

/* Neighbours in one table make one line. */
static void list_damage(const struct verification *verification)
{
    const struct damage *all = verification->damage;

    for (size_t i = 0; i < verification->damage_count;) {
        struct damage run = all[i++];

        while (i < verification->damage_count && all[i].first_page == run.last_page + 1 &&
               strcmp(all[i].owner, run.owner) == 0)
            run.last_page = all[i++].last_page;
        print_damage(&run);
    }
}

static ss_status verify_open_file(struct client *client)
{
    const struct database_info *database = client_database(client);
    struct verification verification = { 0 };
    ss_status status = check_pages(client, &verification);

    list_damage(&verification);
    if (report_outcome(client, status) == SS_OK && verification.has_more)
        status = report_interrupted();
    if (!status)
        printf("ok: %" PRIu64 " %s of a %s at commit %" PRIu64 "\n", verification.page_count,
               verification.page_count == 1 ? "page" : "pages", database->is_backup ? "backup" : "database",
               database->commit);
    verification_free(&verification);
    return status;
}

static int verify(const struct command_line *line)
{
    struct client *client = NULL;
    ss_status status = open_target(line, PURPOSE_VERIFY, &client);

    if (!status)
        status = close_database(client, verify_open_file(client));
    return exit_status_of(status);
}

const struct operation verify_operation = {
    .syntax = { .synopsis = "verify DATABASE|URL [OPTIONS]",
                .description = "Checks every page of a database and its anchor, or every page of a backup. "
                               "It lists the\n"
                               "damaged pages with their tables, and then the status is 3.\n",
                .least_operands = 1,
                .most_operands = 1,
                .key_flags = ALL_KEY_FLAGS,
                .takes_login = true },
    .run = verify,
};
