#include "shell/banner.h"

#include "client/keeper.h"
#include "client/users.h"
#include "host/about.h"
#include "host/home.h"
#include "shell/result.h"

/* Asks for the mode, because -cmd may have changed it. */
static ss_status describe_vme_mode(struct shell *shell)
{
    const struct vme_mode *mode = NULL;
    struct text_list answer = { 0 };
    struct ss_error error;
    ss_status status = query_collect(shell, "PRAGMA vme_mode", NULL, 0, &answer);

    if (status == SS_OK && answer.count &&
        parse_vme_mode(text_list_at(&answer, 0).bytes, &mode, &error) == SS_OK)
        printf("VME mode %s: %s %s.\n", mode->name,
               client_database(shell->client) ? "the file is" : "cold pages are",
               mode->encrypts ? "encrypted and authenticated" : "authenticated but NOT encrypted");
    text_list_free(&answer);
    return status;
}

static void describe_keeper(const struct keeper_info *keeper)
{
    printf("Its anchor is at the keeper %s, as '%s'.\n", fingerprint_format(keeper->keeping.fingerprint).text,
           keeper->keeping.name);
    puts(keeper->attests ? "That gives the key only to an attested enclave, and stops a rollback by anyone "
                           "who lacks the key."
                         : "That stops a rollback by anyone who lacks the key, but root on the database's "
                           "host can fetch it.");
}

static ss_status describe_home(struct shell *shell)
{
    struct key_slots keys;
    struct ss_error error;
    char home[PATH_MAX];

    if (report_outcome(shell->client, client_list_keys(shell->client, &keys)))
        return client_error(shell->client)->status;
    if (home_path("", home, &error))
        return report_error(&error);

    bool has_key = home_holds_any_key(&keys);

    printf("Its %s in ", has_key ? "anchor and key are" : "anchor is");
    display_write(stdout, text_of(home), true);
    printf("\n%s whoever controls the database's disk, but not whoever controls that folder.\n",
           has_key ? "They stop" : "It stops a rollback by");
    return SS_OK;
}

static ss_status describe_file(struct shell *shell, const struct keeper_info *keeper)
{
    ss_status status = *keeper->keeping.name ? SS_OK : describe_home(shell);

    if (status)
        return status;
    if (*keeper->keeping.name)
        describe_keeper(keeper);
    fputs("The database is ", stdout);
    display_write(stdout, text_of(client_path(shell->client)), true);
    fputs(client_database(shell->client)->read_only ? ", read-only." : ".", stdout);
    return SS_OK;
}

static void describe_server(const struct shell *shell, const struct keeper_info *keeper)
{
    const struct server_info *server = client_server(shell->client);

    if (server->is_attested)
        puts("The server is attested: it is an SGX enclave that meets your policy.");
    else
        printf("The server is known by its pinned key, %s\n"
               "It is not attested: it calls its back end \"%s\", but root on its host may be able to read "
               "it.\n",
               fingerprint_format(server->fingerprint).text, server->backend);
    if (*keeper->keeping.name)
        describe_keeper(keeper);
    else
        puts("Its anchor is on its host, where root can roll the database back.");
    printf("You are %s (%s) on %s", server->user, role_name(server->role),
           client_path(shell->client) ? "the server of " : "");
    display_write(stdout, text_of(shell->target), true);
    fputs(client_database(shell->client)->read_only ? ", read-only." : ".", stdout);
}

static ss_status describe(struct shell *shell, const char *ending)
{
    struct keeper_info keeper = { 0 };
    ss_status status = describe_vme_mode(shell);

    if (status == SS_OK && client_database(shell->client))
        status = report_outcome(shell->client, client_describe_keeper(shell->client, &keeper));
    if (status == SS_OK && client_server(shell->client))
        describe_server(shell, &keeper);
    else if (status == SS_OK && client_database(shell->client))
        status = describe_file(shell, &keeper);
    else if (status == SS_OK)
        fputs("The database is in memory and ends with this shell.", stdout);
    if (status == SS_OK)
        puts(ending);
    return status;
}

ss_status describe_database(struct shell *shell)
{
    return describe(shell, "");
}

ss_status print_banner(struct shell *shell)
{
    if (client_server(shell->client)) /* this program's own back end protects nothing there */
        printf("sqlshield %s, connected to a server by TLS 1.3\n", SQLSHIELD_VERSION);
    else
        printf("sqlshield %s, %s back end\n%s\n", SQLSHIELD_VERSION, backend_name(), backend_protection());
    return describe(shell, " Enter \".help\" for help.");
}
