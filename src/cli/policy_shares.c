/* policy_shares.c (untrusted): `policy share` and `policy combine`. */
#include <string.h>

#include <openssl/sha.h>

#include "cli/policy.h"
#include "host/key_files.h"

#define SHARE_LABEL "sqlshield-share-1"

/* The check finds which of several was copied wrongly. */
struct written_share {
    struct share share;
    uint8_t check[3];
};

static struct written_share with_check(const struct share *share)
{
    struct written_share written = { .share = *share };
    uint8_t digest[SHA256_DIGEST_LENGTH];

    memcpy(written.check, SHA256((const uint8_t *)share, sizeof *share, digest), sizeof written.check);
    return written;
}

static ss_status share_on(struct client *client)
{
    struct written_share written;
    ss_status status = report_outcome(client, client_read_share(client, &written.share));

    if (!status) {
        written = with_check(&written.share);
        print_token(SHARE_LABEL, &written, sizeof written);
        report("That is share %u. Any %u open the database and its backups, so keep it secret, and away from "
               "the server and the keeper.",
               written.share.number, written.share.threshold);
    }
    explicit_bzero(&written, sizeof written);
    return status;
}

static int share(const struct command_line *line)
{
    struct client *client = NULL;

    if (!is_url(line->operands[0]))
        return report_misuse(&policy_share_operation.syntax, "give the server's URL, from your own machine");

    ss_status status = open_target(line, PURPOSE_MANAGE, &client);

    return exit_status_of(status ? status : close_database(client, share_on(client)));
}

static ss_status read_one_share(char *const *paths, size_t index, struct share *shares)
{
    struct written_share written;
    ss_status status = read_token(paths[index], SHARE_LABEL, "share", &written, sizeof written);

    if (!status && memcmp(with_check(&written.share).check, written.check, sizeof written.check) != 0)
        status = report_failure(SS_REFUSED, "the share in %s has a typo", paths[index]);
    shares[index] = written.share;
    explicit_bzero(&written, sizeof written);
    for (size_t i = 0; i < index && !status; i++)
        if (memcmp(shares[i].key_name, shares[index].key_name, KEY_NAME_BYTES) != 0)
            status = report_failure(
                SS_REFUSED,
                "%s and %s are shares of different keys: each change of the owners makes new ones", paths[i],
                paths[index]);
        else if (shares[i].number == shares[index].number)
            status =
                report_failure(SS_REFUSED, "%s and %s are the same owner's share", paths[i], paths[index]);
    return status;
}

static ss_status print_combined(const struct share *shares, size_t count)
{
    struct secret key = { .kind = SLOT_RECOVERY, .size = SECRET_KEY_BYTES };
    char text[RECOVERY_KEY_TEXT_MAX];
    uint8_t name[KEY_NAME_BYTES];

    if (count < shares->threshold)
        return report_failure(SS_REFUSED, "the key takes %u shares, not %zu", shares->threshold, count);
    shares_combine(shares, count, key.bytes);

    bool is_right = name_key(key.bytes, name) && memcmp(name, shares->key_name, sizeof name) == 0;
    recovery_key_format(&key, text);
    if (is_right)
        puts(text);
    explicit_bzero(text, sizeof text);
    secret_wipe(&key);
    return is_right ? SS_OK
                    : report_failure(SS_REFUSED, "these shares do not give their key, so one was altered");
}

static int combine(const struct command_line *line)
{
    struct share shares[SHARES_MAX] = { 0 };
    ss_status status = SS_OK;

    for (size_t i = 0; i < line->operand_count && !status; i++)
        status = read_one_share(line->operands, i, shares);
    if (!status)
        status = print_combined(shares, line->operand_count);
    explicit_bzero(shares, sizeof shares);
    return exit_status_of(status);
}

const struct operation policy_share_operation = {
    .syntax = { .synopsis = "policy share URL [OPTIONS]",
                .description = "Prints your share of a locked database's recovery key.\n",
                .least_operands = 1,
                .most_operands = 1,
                .takes_login = true },
    .run = share,
};

const struct operation policy_combine_operation = {
    .syntax = { .synopsis = "policy combine SHARE...",
                .description = "Prints the recovery key that the shares in these files give, for `restore "
                               "--key-file`. Whoever sees\nit can read everything.\n",
                .least_operands = 1,
                .most_operands = SHARES_MAX },
    .run = combine,
};
