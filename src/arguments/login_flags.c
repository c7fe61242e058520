#include "arguments/login_flags.h"

#include "client/local_server.h"

enum {
    USER,
    PASSWORD,
    PASSWORD_FILE,
    IDENTITY,
    SERVER_KEY,
    POLICY,
    LOGIN_FLAG_COUNT
};

static const struct flag login_flags[LOGIN_FLAG_COUNT] = {
    [USER] = { "--user", "NAME", "Log in to a server as this user" },
    [PASSWORD] = { "--password", "", "Ask for that user's password" },
    [PASSWORD_FILE] = { "--password-file", "FILE", "Read it from the first line of FILE" },
    [IDENTITY] = { "--identity", "FILE", "Log in with this key pair, not the one in SQLSHIELD_HOME" },
    [SERVER_KEY] = { "--server-key", "FINGERPRINT", "Accept only the server that has this key" },
    [POLICY] = { "--attestation-policy", "FILE", "Accept only an SGX enclave that meets this policy" },
};

static size_t find_login_flag(const char *word)
{
    size_t index = 0;

    while (index < LOGIN_FLAG_COUNT && !flag_matches(&login_flags[index], word))
        index++;
    return index;
}

bool is_login_flag(const char *word)
{
    return find_login_flag(word) < LOGIN_FLAG_COUNT;
}

ss_status take_login_flag(struct login *login, char ***next, struct ss_error *error)
{
    const char **const fields[LOGIN_FLAG_COUNT] = { [USER] = &login->user,
                                                    [PASSWORD_FILE] = &login->password_path,
                                                    [IDENTITY] = &login->identity_path,
                                                    [SERVER_KEY] = &login->server_key,
                                                    [POLICY] = &login->policy_path };
    size_t index = find_login_flag(**next);
    const struct flag *flag = &login_flags[index];
    char *value = NULL;

    if (flag_take_value(flag, next, &value, error))
        return error->status;
    if (value && !*value)
        return ss_fail(error, SS_INVALID, "%s needs a value: %s", flag->spelling, flag->value_name);
    if (index == PASSWORD)
        login->asks_password = true;
    else
        *fields[index] = value;
    return SS_OK;
}

/* A file that no server holds gives whoever has its key an owner's session, whatever these flags say. */
ss_status check_login_flags(const struct login *login, const char *target, struct ss_error *error)
{
    int credentials = login->asks_password + !!login->password_path + !!login->identity_path;
    bool has_flags = credentials || login->user || login->server_key || login->policy_path;
    uint8_t fingerprint[FINGERPRINT_BYTES];

    if (has_flags && !(target && (is_url(target) || is_served(target))))
        return ss_fail(error, SS_INVALID,
                       "%s is not on a server, so there is no login: give a URL, or leave out --user and its "
                       "kin",
                       target ? target : "a database in memory");
    if (credentials > 1)
        return ss_fail(error, SS_INVALID, "give only one of --password, --password-file and --identity");
    if (credentials && !login->identity_path && !login->user)
        return ss_fail(error, SS_INVALID, "a password needs the name of its user: add --user NAME");
    return login->server_key ? fingerprint_parse(login->server_key, fingerprint, error) : SS_OK;
}

void print_login_flags(FILE *out)
{
    for (size_t i = 0; i < LOGIN_FLAG_COUNT; i++)
        flag_print(out, &login_flags[i]);
}
