/* policy_change.c (untrusted): `policy approve` and `policy apply`. */
#include <errno.h>
#include <string.h>

#include <openssl/evp.h>

#include "cli/policy.h"
#include "host/byte_order_mark.h"
#include "host/disk.h"
#include "text/display.h"

#define APPROVAL_LABEL "sqlshield-approval-1"

enum {
    DIGEST
};

/* Owners' copies of one change may differ in a byte order mark, in line endings and in space at the end. */
static ss_status read_change(const char *path, struct writer *change)
{
    if (!read_file(path, CHANGE_BYTES_MAX, change))
        return report_failure(SS_HOST, "cannot read %s: %s", path,
                              errno == EFBIG ? "a change has at most 1 MiB" : strerror(errno));

    char *text = (char *)change->bytes;
    size_t size = 0;

    if (strlen(text) != change->size)
        return report_failure(SS_INVALID, "%s is not text in UTF-8: save it so", path);
    for (const char *next = text + byte_order_mark_size(text, change->size); *next; next++)
        if (*next != '\r')
            text[size++] = *next;
        else if (next[1] != '\n')
            text[size++] = '\n';
    while (size && strchr(" \t\n", text[size - 1]))
        size--;
    text[change->size = size] = '\0';
    return size ? SS_OK : report_failure(SS_INVALID, "%s is empty: write the change there, as SQL", path);
}

static ss_status sign(const char *identity_path, const struct approved *approved, struct approval *approval)
{
    EVP_PKEY *key = NULL;
    struct ss_error error;

    if (identity_load(identity_path, &key, &error))
        return report_error(&error);

    bool is_signed = identity_sign(key, approved, sizeof *approved, approval->owner, approval->signature);
    EVP_PKEY_free(key);
    return is_signed ? SS_OK
                     : report_failure(SS_REFUSED,
                                      "an approval takes an owner's key pair: name yours with --identity");
}

static ss_status approve_on(struct client *client, const struct command_line *line,
                            const struct writer *change)
{
    struct writer policy = { 0 };
    struct approved approved;
    struct approval approval;
    ss_status status = report_outcome(client, client_read_policy(client, &policy));

    if (!status && !approved_of(&approved, policy.bytes, policy.size, change->bytes, change->size))
        status = report_no_memory();
    writer_free(&policy);
    if (!status && line->values[DIGEST] &&
        strcasecmp(line->values[DIGEST], fingerprint_format(approved.policy).text) != 0)
        status = report_failure(SS_REFUSED,
                                "the policy's digest is now %s: read it again, with `sqlshield policy show`",
                                fingerprint_format(approved.policy).text);
    if (status || (status = sign(line->login.identity_path, &approved, &approval)))
        return status;
    display_write(stderr, (struct text){ (const char *)change->bytes, change->size }, true);
    report("\n\nThat is what %s approves, for the policy %s alone. An approval cannot be taken back once it "
           "is passed on.",
           client_server(client)->user, fingerprint_format(approved.policy).text);
    print_token(APPROVAL_LABEL, &approval, sizeof approval);
    return SS_OK;
}

static ss_status apply_on(struct client *client, const struct command_line *line, const struct writer *change)
{
    struct approval approvals[SHARES_MAX];
    size_t count = 0;
    ss_status status = SS_OK;

    for (char **path = line->operands + 2; *path && !status; path++)
        status = read_token(*path, APPROVAL_LABEL, "approval", &approvals[count++], sizeof *approvals);
    if (status)
        return status;
    status = client_apply(client, (const char *)change->bytes, approvals, count);

    int32_t offset = client_error(client)->offset;
    size_t line_number = 1;
    for (size_t i = 0; status && offset >= 0 && i < (size_t)offset && i < change->size; i++)
        line_number += change->bytes[i] == '\n';
    if (status && offset >= 0)
        return report_failure(status, "%s, line %zu: %s. Nothing was changed", line->operands[1], line_number,
                              client_error(client)->message);
    if (!(status = report_outcome(client, status)))
        report("Applied %s.", line->operands[1]);
    return status;
}

static int with_change(const struct command_line *line, const struct syntax *syntax,
                       ss_status (*work)(struct client *client, const struct command_line *line,
                                         const struct writer *change))
{
    struct writer change = { 0 };
    struct client *client = NULL;

    if (!is_url(line->operands[0]))
        return report_misuse(syntax, "give the server's URL, from your own machine");

    ss_status status = read_change(line->operands[1], &change);

    if (!status && !(status = open_target(line, PURPOSE_MANAGE, &client)))
        status = close_database(client, work(client, line, &change));
    writer_free(&change);
    return exit_status_of(status);
}

static int approve(const struct command_line *line)
{
    return with_change(line, &policy_approve_operation.syntax, approve_on);
}

static int apply(const struct command_line *line)
{
    return with_change(line, &policy_apply_operation.syntax, apply_on);
}

const struct operation policy_approve_operation = {
    .syntax = { .synopsis = "policy approve URL CHANGE [OPTIONS]",
                .description = "Prints your signed approval of the SQL in the file CHANGE, for a locked "
                               "database's present policy.\n",
                .least_operands = 2,
                .most_operands = 2,
                .takes_login = true,
                .flags = { [DIGEST] = { "--digest", "DIGEST",
                                        "Refuse unless the policy is still the one that has this "
                                        "digest" } } },
    .run = approve,
};

const struct operation policy_apply_operation = {
    .syntax = { .synopsis = "policy apply URL CHANGE APPROVAL... [OPTIONS]",
                .description = "Runs CHANGE, if the files APPROVAL hold enough owners' approvals of it.\n",
                .least_operands = 3,
                .most_operands = 2 + SHARES_MAX,
                .takes_login = true },
    .run = apply,
};
