/* policy_file.c (untrusted): reads a policy. Whatever it does not understand is an error, since a line that
 * was skipped would be a rule that is not in force. */
#include <errno.h>
#include <ini.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "attest/policy.h"
#include "host/home.h"

#define POLICY_FILE "policy.ini"

/* Each returns what is wrong with the value, or NULL. */
typedef const char *value_reader(struct policy *policy, const char *value);

static const char *read_digest(const char *value, uint8_t digest[MEASUREMENT_BYTES])
{
    const size_t digits = (size_t)2 * MEASUREMENT_BYTES;

    if (strspn(value, "0123456789abcdefABCDEF") != digits || value[digits] ||
        !OPENSSL_hexstr2buf_ex(digest, MEASUREMENT_BYTES, NULL, value, '\0'))
        return "expected 64 hexadecimal digits, as `sqlshield --version` prints them";
    return NULL;
}

static const char *read_number(const char *value, uint16_t *number)
{
    unsigned long parsed = strtoul(value, NULL, 10);

    if (!*value || value[strspn(value, "0123456789")] || parsed > UINT16_MAX)
        return "expected a number from 0 to 65535";
    *number = (uint16_t)parsed;
    return NULL;
}

static const char *read_measurement(struct policy *policy, const char *value)
{
    if (policy->measurement_count == POLICY_MEASUREMENTS_MAX)
        return "too many mrenclave lines: remove those of builds that no longer run";
    return read_digest(value, policy->measurements[policy->measurement_count++]);
}

static const char *read_signer(struct policy *policy, const char *value)
{
    policy->has_signer = true;
    return read_digest(value, policy->signer);
}

static const char *read_product(struct policy *policy, const char *value)
{
    const char *problem = read_number(value, &policy->product);

    if (policy->product == PRODUCT_BENCH || policy->product == PRODUCT_SIMULATED_SERVER ||
        policy->product == PRODUCT_SIMULATED_BENCH)
        return "that is the id of a benchmark or simulation image, which protects nothing: the server's is 1";
    return problem;
}

static const char *read_security_version(struct policy *policy, const char *value)
{
    return read_number(value, &policy->least_security_version);
}

static const char *read_debug(struct policy *policy, const char *value)
{
    policy->allows_debug = strcasecmp(value, "yes") == 0;
    return policy->allows_debug || strcasecmp(value, "no") == 0 ? NULL : "expected yes or no";
}

static bool accept_tcb_status(struct policy *policy, const char *name, size_t size)
{
    for (size_t i = 0; i < TCB_STATUS_COUNT; i++)
        if (strlen(tcb_statuses[i].name) == size && strncasecmp(tcb_statuses[i].name, name, size) == 0)
            return policy->accepts_tcb[i] = true;
    return false;
}

static const char *read_tcb_statuses(struct policy *policy, const char *value)
{
    static const char separators[] = ", \t";

    do {
        size_t size = strcspn(value, separators);

        if (!accept_tcb_status(policy, value, size))
            return "expected some of UpToDate, SWHardeningNeeded, ConfigurationNeeded, "
                   "ConfigurationAndSWHardeningNeeded, OutOfDate and OutOfDateConfigurationNeeded";
        value += size + strspn(value + size, separators);
    } while (*value);
    return NULL;
}

enum key {
    MEASUREMENT,
    SIGNER,
    PRODUCT,
    SECURITY_VERSION,
    ALLOW_DEBUG,
    TCB_STATUS,
    KEY_COUNT
};

static const struct {
    const char *name;
    value_reader *read;
    bool repeats;
} keys[KEY_COUNT] = {
    [MEASUREMENT] = { "mrenclave", read_measurement, true },
    [SIGNER] = { "mrsigner", read_signer, false },
    [PRODUCT] = { "product_id", read_product, false },
    [SECURITY_VERSION] = { "min_security_version", read_security_version, false },
    [ALLOW_DEBUG] = { "allow_debug", read_debug, false },
    [TCB_STATUS] = { "tcb_status", read_tcb_statuses, true },
};

struct parse {
    FILE *file;
    struct policy *policy;
    int line;
    int line_of[KEY_COUNT];
    const char *problem; /* with `line`; it ends the parse */
};

/* Left to itself, inih would take the rest of a long line for a new one, and an indented line for more of the
 * value before it. */
static char *next_line(char *line, int capacity, void *context)
{
    struct parse *parse = context;
    int size = 0, byte;

    if (parse->problem || feof(parse->file) || ferror(parse->file))
        return NULL;
    parse->line++;
    while ((byte = getc(parse->file)) != EOF && byte != '\n') {
        if (byte == '\0' || size == capacity - 1) {
            parse->problem = byte ? "the line is too long" : "this is not UTF-8 text";
            return NULL;
        }
        if (size > 0 || (byte != ' ' && byte != '\t'))
            line[size++] = (char)byte;
    }
    line[size] = '\0';
    return line;
}

static const char *read_setting(struct parse *parse, const char *name, const char *value)
{
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (strcasecmp(name, keys[key].name) != 0)
            continue;
        if (parse->line_of[key] && !keys[key].repeats)
            return "that key is already set";
        parse->line_of[key] = parse->line;
        return keys[key].read(parse->policy, value);
    }
    return "unknown key: there are mrenclave, mrsigner, product_id, min_security_version, allow_debug and "
           "tcb_status";
}

static int on_setting(void *context, const char *section, const char *name, const char *value)
{
    struct parse *parse = context;

    parse->problem = *section ? "a policy has no sections" : read_setting(parse, name, value);
    return !parse->problem;
}

static ss_status fail_at(const char *name, int line, const char *problem, struct ss_error *error)
{
    return ss_fail(error, SS_INVALID, "%s, line %d: %s", name, line, problem);
}

static ss_status cannot_read(const char *name, struct ss_error *error)
{
    return ss_fail(error, SS_HOST, "cannot read the policy %s: %s", name, strerror(errno));
}

ss_status policy_parse(FILE *file, const char *name, struct policy *policy, struct ss_error *error)
{
    struct parse parse = { .file = file, .policy = policy };
    const int *line_of = parse.line_of;

    *policy = (struct policy){ .product = PRODUCT_SERVER, .accepts_tcb = { true } };
    int bad_line = ini_parse_stream(next_line, &parse, on_setting, &parse);

    if (ferror(file) || bad_line < 0)
        return cannot_read(name, error);
    if (bad_line && (!parse.problem || bad_line < parse.line))
        return fail_at(name, bad_line, "expected KEY = VALUE", error);
    if (parse.problem)
        return fail_at(name, parse.line, parse.problem, error);
    if (!line_of[MEASUREMENT] && !line_of[SIGNER])
        return ss_fail(error, SS_INVALID,
                       "%s names no enclave: add the MRENCLAVE and MRSIGNER lines of `sqlshield --version`",
                       name);
    if (!line_of[MEASUREMENT] && (!line_of[PRODUCT] || !line_of[SECURITY_VERSION]))
        return fail_at(name, line_of[SIGNER],
                       "this would accept all that the signer ever signed: add mrenclave, or product_id and "
                       "min_security_version",
                       error);
    return SS_OK;
}

/* One that is there but cannot be read, such as a broken link, must not pass for none. */
static bool is_in_home(char path[PATH_MAX])
{
    struct ss_error no_home;
    struct stat status;

    return home_path(POLICY_FILE, path, &no_home) == SS_OK &&
           (lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR));
}

ss_status policy_load(const char *path, struct policy **policy, struct ss_error *error)
{
    char in_home[PATH_MAX];
    struct policy parsed;

    *policy = NULL;
    if (!path && !is_in_home(in_home))
        return SS_OK;
    path = path ? path : in_home;

    FILE *file = fopen(path, "re");
    if (!file)
        return cannot_read(path, error);
    ss_status status = policy_parse(file, path, &parsed, error);
    fclose(file);
    if (status != SS_OK)
        return status;

    *policy = malloc(sizeof parsed);
    if (!*policy)
        return ss_fail(error, SS_NOMEM, "out of memory");
    **policy = parsed;
    return SS_OK;
}

void policy_free(struct policy *policy)
{
    free(policy);
}
