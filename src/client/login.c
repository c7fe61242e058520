/* login.c (untrusted): from a URL to a session with a server. */
#include <stdio.h>
#include <string.h>

#include <openssl/evp.h>

#include "channel/channel.h"
#include "client/internal.h"

enum {
    DEFAULT_TIME_LIMIT = 30 * 1000,
    LEAST_MESSAGE_BYTES = 16
};

struct credential credential_of(const struct login *login)
{
    if (login->password)
        return (struct credential){ CREDENTIAL_PASSWORD, login->password, strlen(login->password) };
    return (struct credential){ CREDENTIAL_KEY, "", 0 };
}

/* That the home has no identity is told last, since a server that is down or unknown matters more. */
static ss_status open_channel(struct client *client, struct trust *trust, const struct login *login,
                              bool uses_key)
{
    EVP_PKEY *identity = NULL;
    ss_status status = uses_key ? identity_load(login->identity_path, &identity, &client->error) : SS_OK;

    if (!status)
        status = channel_open(trust, identity, login->time_limit > 0 ? login->time_limit : DEFAULT_TIME_LIMIT,
                              &client->transport, &client->error);
    if (!status && uses_key && !identity)
        status = ss_fail(
            &client->error, SS_REFUSED,
            "you have no identity to log in with. Run `sqlshield user identity`, and have an owner "
            "add the key that it prints with `sqlshield user add`; or give --user NAME and --password");
    EVP_PKEY_free(identity);
    return status;
}

/* The server does not tell a stranger how a user logs in. */
static ss_status suggest_password(struct ss_error *error, const char *user)
{
    size_t size = strlen(error->message);

    if (strstr(error->message, "no such user with your key"))
        snprintf(error->message + size, sizeof error->message - size,
                 ". To log in with a password, add %s--password", user && *user ? "" : "--user NAME and ");
    return error->status;
}

static ss_status request_session(struct client *client, enum purpose purpose, const char *user,
                                 const struct credential *credential, struct server_info *session)
{
    size_t start = frame_begin(&client->requests, FRAME_LOG_IN);

    write_u32(&client->requests, WIRE_VERSION);
    write_u8(&client->requests, (uint8_t)purpose);
    write_text(&client->requests, credential->kind == CREDENTIAL_RECOVERY_KEY ? "" : user);
    client_write_credential(client, credential->kind, credential->bytes, credential->size);
    if (client_request(client, start, (struct answer){ .session = session, .database = &client->database }))
        return suggest_password(&client->error, user);
    return session->message_bytes < LEAST_MESSAGE_BYTES ? client_reject_reply(client) : SS_OK;
}

static void begin_session(struct client *client, const struct trust *trust, const struct server_info *session,
                          bool pins)
{
    char notice[SS_MESSAGE_MAX] = "";

    channel_lift_time_limit(client->transport);
    client->server = *session;
    client->server.url = client->url.text;
    client->server.is_attested = trust->policy != NULL;
    memcpy(client->server.fingerprint, trust->fingerprint, FINGERPRINT_BYTES);
    client->must_close = true;
    if (pins)
        trust_remember(trust, notice);
    if (*notice)
        client_add_notice(client, "%s", notice);
}

ss_status client_log_in(struct client *client, const struct url *url, enum purpose purpose,
                        const struct login *login, const struct credential *credential)
{
    struct trust trust;
    struct server_info session = { 0 };

    if (credential->kind == CREDENTIAL_PASSWORD && (!login->user || !*login->user))
        return ss_fail(&client->error, SS_INVALID, "a password needs the name of its user: add --user NAME");
    client->url = url_format(url);

    ss_status status = trust_load(&trust, url, login->server_key, login->policy_path, &client->error);

    trust.only_claims = login->only_claims;
    if (!status)
        status = open_channel(client, &trust, login, credential->kind == CREDENTIAL_KEY);
    if (!status)
        status = request_session(client, purpose, login->user, credential, &session);
    if (!status)
        begin_session(client, &trust, &session, !login->pins_nothing);
    trust_free(&trust);
    return status;
}
