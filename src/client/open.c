/* open.c (untrusted): from a target and its options to a client. Secrets are read here. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/internal.h"
#include "client/local_server.h"
#include "client/passphrase.h"
#include "host/disk.h"
#include "host/real_path.h"

size_t client_begin_open(struct client *client, enum frame_type type, const struct client_options *options)
{
    size_t start = frame_begin(&client->requests, type);

    write_u32(&client->requests, WIRE_VERSION);
    write_text(&client->requests, options->vme_mode ? options->vme_mode->name : NULL);
    write_u64(&client->requests, options->warm_size);
    return start;
}

bool names_a_file(const char *target)
{
    return target && *target && strcmp(target, ":memory:") != 0;
}

/* Before connecting, because a server does not wait for someone to type. */
static ss_status read_credential(struct client *client, const char *url, const struct client_options *options,
                                 struct secret *secret, struct credential *credential)
{
    const struct login *login = &options->login;
    const struct question question = { "password", login->user, "--password-file", .twice = false };
    const struct key_source *key = &options->key;

    *credential = credential_of(login);
    if (options->purpose == PURPOSE_MANAGE &&
        (key->secret ? key->secret->kind : key->kind) == SLOT_RECOVERY) {
        if (key_source_read(key, url, false, secret, &client->error))
            return client->error.status;
        *credential = (struct credential){ CREDENTIAL_RECOVERY_KEY, secret->bytes, secret->size };
    } else if (!login->password && (login->password_path || login->asks_password)) {
        if (login->user && passphrase_read(login->password_path, &question, secret, &client->error))
            return client->error.status;
        *credential = (struct credential){ CREDENTIAL_PASSWORD, secret->bytes, secret->size };
    }
    return SS_OK;
}

static ss_status apply_vme_options(struct client *client, const struct client_options *options)
{
    char mode[64], size[64];

    snprintf(mode, sizeof mode, "PRAGMA vme_mode = '%s'", options->vme_mode ? options->vme_mode->name : "");
    snprintf(size, sizeof size, "PRAGMA vme_warm_size = '%" PRIu64 "'", options->warm_size);
    if ((options->vme_mode && client_run(client, mode)) || (options->warm_size && client_run(client, size)))
        return client->error.status;
    return SS_OK;
}

static ss_status open_server(struct client *client, const char *target, const struct client_options *options)
{
    struct url url;
    struct secret secret = { 0 };
    struct credential credential;
    bool failed = url_parse(target, &url, &client->error) ||
                  read_credential(client, target, options, &secret, &credential) ||
                  client_log_in(client, &url, options->purpose ? options->purpose : PURPOSE_WRITE,
                                &options->login, &credential);

    secret_wipe(&secret);
    if (!failed && options->key.kind != SLOT_NONE && credential.kind != CREDENTIAL_RECOVERY_KEY)
        client_add_notice(client, "Note: the server has let you in as %s, and needed no key of the database.",
                          client->server.user);
    return failed ? client->error.status : apply_vme_options(client, options);
}

static bool has_local_server(const char *target, const struct client_options *options,
                             struct local_server *server)
{
    bool is_session = options->purpose <= PURPOSE_READ || options->purpose == PURPOSE_MANAGE;

    return is_session && !options->opens_file_itself && names_a_file(target) &&
           local_server_find(target, server);
}

static ss_status open_local_server(struct client *client, const char *target, struct client_options options,
                                   const struct local_server *server)
{
    if (!options.login.server_key)
        options.login.server_key = server->fingerprint.text;
    options.login.pins_nothing = true;
    if (open_server(client, server->url.text, &options)) {
        struct ss_error cause = client->error;

        return ss_fail(&client->error, cause.status, "a server holds %s: %s", target, cause.message);
    }
    return real_path(target, client->path, &client->error);
}

static ss_status open_database(struct client *client, const char *target,
                               const struct client_options *options)
{
    struct local_server server;

    if (target && is_url(target))
        return open_server(client, target, options);
    if (has_local_server(target, options, &server))
        return open_local_server(client, target, *options, &server);
    if (transport_open_local(options->heap_size, &client->transport, &client->error))
        return client->error.status;
    if (names_a_file(target))
        return client_open_file(client, target, options);
    return client_request(client, client_begin_open(client, FRAME_OPEN, options), (struct answer){ 0 });
}

/* The notice would be lost with the client, and may be the only word of a new key file. */
static void hand_over_failure(struct client *client, struct ss_error *error)
{
    *error = client->error;
    if (client->has_notice) {
        ss_fail(error, error->status, "%s\n%s", client->error.message, client->notice);
        error->sqlite_code = client->error.sqlite_code;
    }
}

ss_status client_connect(uint64_t heap_size, struct client **client, struct ss_error *error)
{
    if (!(*client = client_new()))
        return ss_fail(error, SS_NOMEM, "out of memory");

    ss_status status = transport_open_local(heap_size, &(*client)->transport, error);

    if (status) {
        client_close(*client);
        *client = NULL;
    }
    return status;
}

static void keep_secret(struct client *client, const struct secret *secret)
{
    client->kept_secret = *secret;
    client->key.secret = &client->kept_secret;
}

/* The working folder may change. Links are not followed, since /dev/fd/N leads to no name. */
static void remember_key(struct client *client, const struct key_source *key)
{
    char folder[PATH_MAX];

    client->key = *key;
    if (key->path && (*key->path != '/' && getcwd(folder, sizeof folder)
                          ? format_path(client->key_path, "%s/%s", folder, key->path)
                          : format_path(client->key_path, "%s", key->path)))
        client->key.path = client->key_path;
    if (key->secret)
        keep_secret(client, key->secret);
}

ss_status client_read_key(struct client *client, const char *subject, bool is_new, struct secret *secret)
{
    struct stat file;

    if (key_source_read(&client->key, subject, is_new, secret, &client->error))
        return client->error.status;
    if (client->key.path && stat(client->key.path, &file) == 0 && !S_ISREG(file.st_mode))
        keep_secret(client, secret);
    return SS_OK;
}

ss_status client_open(const char *target, const struct client_options *options, struct client **client,
                      struct ss_error *error)
{
    struct client *opened = client_new();

    *client = NULL;
    if (!opened)
        return ss_fail(error, SS_NOMEM, "out of memory");
    remember_key(opened, &options->key);
    opened->anchor = options->anchor;
    if (open_database(opened, target, options)) {
        hand_over_failure(opened, error);
        client_close(opened);
        return error->status;
    }
    *client = opened;
    return SS_OK;
}
