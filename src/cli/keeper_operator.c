/* keeper_operator.c (untrusted): the keeper's own operations. Each goes straight to the ledger, so the keeper
 * takes no order over the network, and need not be running for any. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "arguments/keeper_flags.h"
#include "channel/identity.h"
#include "cli/keeper.h"
#include "host/home.h"
#include "keeper/account.h"
#include "keeper/notes.h"
#include "keeper/own_key.h"
#include "keeper/service.h"
#include "shell/violations.h"

#define DEFAULT_URL "tcp://127.0.0.1:7434"
#define ROW "%-20s  %-32s  %10s  %11s  %-10s  %5s  %s\n"

enum {
    ETCD_URLS_MAX = 16
};

enum {
    STATE,
    ETCD,
    ETCD_PREFIX,
    ETCD_CA,
    ETCD_CERTIFICATE,
    ETCD_KEY,
    FIRST_OWN_FLAG,
    LISTEN = FIRST_OWN_FLAG,
    POLICY,
    HOST = FIRST_OWN_FLAG,
    UNATTESTED,
    JSON = FIRST_OWN_FLAG,
    CLEAR
};

#define LEDGER_FLAGS                                                                                         \
    { "--state", "FOLDER", "Its state is there, not in SQLSHIELD_HOME/keeper" },                             \
        { "--etcd", "URL", "Its state is in etcd; repeat it for each member" },                              \
        { "--etcd-prefix", "TEXT", "Of its keys in etcd (/sqlshield/)" },                                    \
        { "--etcd-ca", "FILE", "The authority that has signed etcd's certificates" },                        \
        { "--etcd-cert", "FILE", "The keeper's certificate for etcd" },                                      \
    {                                                                                                        \
        "--etcd-key", "FILE", "Its private key"                                                              \
    }

typedef ss_status ledger_work(struct ledger *ledger, const struct command_line *line, const void *context,
                              struct ss_error *error);

static ss_status open_ledger(const struct command_line *line, struct ledger **ledger, struct ss_error *error)
{
    const char *urls[ETCD_URLS_MAX];
    char folder[PATH_MAX];
    struct ledger_settings settings = { .folder = line->values[STATE],
                                        .etcd_urls = urls,
                                        .etcd_prefix = line->values[ETCD_PREFIX],
                                        .etcd_ca = line->values[ETCD_CA],
                                        .etcd_certificate = line->values[ETCD_CERTIFICATE],
                                        .etcd_key = line->values[ETCD_KEY] };

    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++) {
        if (use->flag == ETCD && settings.etcd_url_count == ETCD_URLS_MAX)
            return ss_fail(error, SS_INVALID, "name %d members of etcd at most", ETCD_URLS_MAX);
        if (use->flag == ETCD)
            urls[settings.etcd_url_count++] = use->value;
    }
    if (settings.folder && settings.etcd_url_count)
        return ss_fail(error, SS_INVALID, "the keeper's state is in one place: give --state or --etcd");
    if (!settings.folder && !settings.etcd_url_count) {
        if (home_path("keeper", folder, error))
            return error->status;
        settings.folder = folder;
    }
    return ledger_open(&settings, ledger, error);
}

static int with_ledger(const struct operation *operation, const struct command_line *line, ledger_work *work,
                       const void *context)
{
    struct ledger *ledger = NULL;
    struct ss_error error;
    ss_status status = open_ledger(line, &ledger, &error);

    if (status == SS_INVALID)
        return report_misuse(&operation->syntax, "%s", error.message);
    if (!status)
        status = work(ledger, line, context, &error);
    ledger_close(ledger);
    return status ? exit_status_of(report_error(&error)) : 0;
}

static ss_status serve_from(struct ledger *ledger, const struct command_line *line, const void *urls,
                            struct ss_error *error)
{
    struct policy *policy = NULL;
    ss_status status = policy_load(line->values[POLICY], &policy, error);

    if (!status)
        status = keeper_service_run(ledger, policy, *(const struct keeper_urls *)urls, error);
    if (policy)
        policy_free(policy);
    return status;
}

static int serve(const struct command_line *line)
{
    struct keeper_urls urls = { 0 };
    struct ss_error error;

    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++)
        if (use->flag == LISTEN && keeper_urls_add(&urls, use->value, &error))
            return report_misuse(&keeper_serve_operation.syntax, "%s", error.message);
    if (!urls.count)
        keeper_urls_add(&urls, DEFAULT_URL, &error);
    return with_ledger(&keeper_serve_operation, line, serve_from, &urls);
}

static ss_status allow_in(struct ledger *ledger, const struct command_line *line, const void *wanted,
                          struct ss_error *error)
{
    const char *name = line->operands[0];
    uint8_t fingerprint[KEEPER_FINGERPRINT_BYTES];
    bool is_new = false;

    if (own_key_load(ledger, NULL, fingerprint, error) || account_allow(ledger, name, wanted, &is_new, error))
        return error->status;
    report(
        is_new
            ? "One database may now enrol as '%s'. Give its host the keeper's URL and these flags, and its "
              "owners the key:"
            : "Only these hosts may now use '%s'. Its flags are:",
        name);
    printf("--keeper-key %s --keeper-name %s\n", fingerprint_format(fingerprint).text, name);
    if (line->values[UNATTESTED])
        report("Warning: no quote is asked for, so root on such a host can fetch the database's key.");
    return SS_OK;
}

static ss_status read_hosts(const struct command_line *line, struct account *wanted, struct ss_error *error)
{
    for (const struct flag_use *use = line->uses; use < line->uses + line->use_count; use++) {
        if (use->flag != HOST)
            continue;
        if (wanted->host_count == ACCOUNT_HOSTS_MAX)
            return ss_fail(error, SS_INVALID, "name %d hosts at most", ACCOUNT_HOSTS_MAX);
        if (public_key_parse(use->value, wanted->hosts[wanted->host_count++], error))
            return ss_fail(
                error, SS_INVALID,
                "that is not a host's key, which is ed25519: and 64 hexadecimal digits, as `sqlshield "
                "keeper identity` prints it");
    }
    return wanted->host_count ? SS_OK : ss_fail(error, SS_INVALID, "name the database's host with --host");
}

static int allow(const struct command_line *line)
{
    struct account wanted = { .attests = !line->values[UNATTESTED] };
    struct ss_error error;

    if (keeper_flags_take_name(&(struct keeper_flags){ 0 }, line->operands[0], &error) ||
        read_hosts(line, &wanted, &error))
        return report_misuse(&keeper_allow_operation.syntax, "%s", error.message);
    return with_ledger(&keeper_allow_operation, line, allow_in, &wanted);
}

static void print_object(const char *name, const struct account *account)
{
    printf("{\"name\":\"%s\",\"id\":", name);
    if (account->incarnation)
        printf("\"%s\"", hex_text(account->id, sizeof account->id).text);
    else
        fputs("null", stdout);
    printf(",\"commit\":%" PRIu64 ",\"incarnation\":%" PRIu64 ",\"attested\":%s,\"hosts\":[",
           commit_of(account->anchor), account->incarnation, account->attests ? "true" : "false");
    for (size_t i = 0; i < account->host_count; i++)
        printf("%s\"%s\"", i ? "," : "", public_key_format(account->hosts[i]).text);
    fputs("],\"builds\":[", stdout);
    for (size_t i = 0; i < account->builds.count; i++)
        printf("%s\"%s\"", i ? "," : "", hex_text(account->builds.measurements[i], BUILD_BYTES).text);
    puts("]}");
}

static void print_row(const char *name, const struct account *account)
{
    char commit[24], incarnation[24], hosts[24];

    snprintf(commit, sizeof commit, "%" PRIu64, commit_of(account->anchor));
    snprintf(incarnation, sizeof incarnation, "%" PRIu64, account->incarnation);
    snprintf(hosts, sizeof hosts, "%zu", account->host_count);
    printf(ROW, name,
           account->incarnation ? hex_text(account->id, sizeof account->id).text : "not enrolled yet", commit,
           incarnation, account->attests ? "attested" : "unattested", hosts,
           account->builds.count ? "its own list"
           : account->attests    ? "the policy's"
                                 : "any");
}

struct listing {
    struct ledger *ledger;
    bool json;
};

static ss_status print_account(void *context, const char *record_name, struct ss_error *error)
{
    const struct listing *listing = context;
    struct account account;
    ss_status status = account_read(listing->ledger, account_name(record_name), &account, error);

    if (!status)
        (listing->json ? print_object : print_row)(account_name(record_name), &account);
    explicit_bzero(&account, sizeof account);
    return status;
}

static ss_status list_from(struct ledger *ledger, const struct command_line *line, const void *unused,
                           struct ss_error *error)
{
    (void)unused;
    if (!line->values[JSON])
        printf(ROW, "NAME", "ID", "COMMIT", "INCARNATION", "ENCLAVES", "HOSTS", "BUILDS");
    return account_list(ledger, print_account, &(struct listing){ ledger, line->values[JSON] }, error);
}

static int list(const struct command_line *line)
{
    return with_ledger(&keeper_list_operation, line, list_from, NULL);
}

static ss_status show_log_in(struct ledger *ledger, const struct command_line *line, const void *unused,
                             struct ss_error *error)
{
    struct output output = { .file = stdout, .terminal = isatty(STDOUT_FILENO) };
    char *name = line->operands[0];
    struct event_entry entries[2 * NOTE_KINDS];
    struct account account;
    struct notes notes;
    ss_status status = account_read(ledger, name, &account, error);

    (void)unused;
    explicit_bzero(account.secret, sizeof account.secret);
    if (status || notes_load(ledger, name, &notes, error))
        return error->status;
    if (!account.revision)
        return ss_fail(error, SS_INVALID,
                       "no database is called '%s' here: `sqlshield keeper list` shows them", name);

    size_t count = notes_as_entries(&notes, name, entries);
    for (size_t i = 0; i < count; i++)
        print_event(&output, line->values[JSON], &entries[i]);
    if (!count && !line->values[JSON])
        report("No event has been reported of '%s'.", name);
    return line->values[CLEAR] ? notes_add(ledger, name, NULL, error) : SS_OK;
}

static int show_log(const struct command_line *line)
{
    struct ss_error error;

    if (keeper_flags_take_name(&(struct keeper_flags){ 0 }, line->operands[0], &error))
        return report_misuse(&keeper_log_operation.syntax, "%s", error.message);
    return with_ledger(&keeper_log_operation, line, show_log_in, NULL);
}

const struct operation keeper_serve_operation = {
    .syntax = { .synopsis = "keeper serve [--listen URL]... [OPTIONS]",
                .description =
                    "Runs the keeper, on a machine that the owners trust fully, until SIGTERM or Ctrl-C. It\n"
                    "holds their databases' anchors, and gives the keys to the enclaves that it admits.\n",
                .flags = { LEDGER_FLAGS,
                           [LISTEN] = { "--listen", "URL",
                                        "tcp://HOST:PORT (" DEFAULT_URL "); may be repeated" },
                           [POLICY] = { "--attestation-policy", "FILE",
                                        "Admit the enclaves that meet this policy" } } },
    .run = serve,
};

const struct operation keeper_allow_operation = {
    .syntax = { .synopsis = "keeper allow NAME --host PUBLIC_KEY... [OPTIONS]",
                .description =
                    "Lets one database enrol as NAME, and prints the flags for that. For a NAME that "
                    "exists, it\nreplaces the hosts.\n",
                .least_operands = 1,
                .most_operands = 1,
                .flags = { LEDGER_FLAGS,
                           [HOST] = { "--host", "PUBLIC_KEY",
                                      "From `keeper identity` on the host; may be repeated" },
                           [UNATTESTED] = { "--unattested", "",
                                            "Ask for no quote, for hosts without SGX hardware" } } },
    .run = allow,
};

const struct operation keeper_list_operation = {
    .syntax = { .synopsis = "keeper list [OPTIONS]",
                .description = "Lists the names that are allowed, and their databases.\n",
                .flags = { LEDGER_FLAGS, [JSON] = { "--json", "", "Print a JSON object on each line" } } },
    .run = list,
};

const struct operation keeper_log_operation = {
    .syntax = { .synopsis = "keeper log NAME [OPTIONS]",
                .description =
                    "Shows the first and the latest event of each kind that the database's enclaves have "
                    "reported.\n",
                .least_operands = 1,
                .most_operands = 1,
                .flags = { LEDGER_FLAGS, [JSON] = { "--json", "", "Print a JSON object on each line" },
                           [CLEAR] = { "--clear", "",
                                       "Then forget them, so that a host's log can start afresh" } } },
    .run = show_log,
};
