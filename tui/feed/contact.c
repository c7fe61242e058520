#include "tui/feed/contact.h"

#include <string.h>

#include "client/keeper.h"
#include "client/local_server.h"
#include "client/maintenance.h"
#include "client/passphrase.h"

enum {
    RECONNECT_MILLISECONDS = 5000
};

ss_status contact_open(struct model *model, struct ss_error *error)
{
    struct target *target = &model->target;
    struct client *client = NULL;
    struct keeper_info keeper;
    struct key_slots keys;

    target->is_file = target->name && !is_url(target->name);
    target->is_served = target->name && (!target->is_file || is_served(target->name));
    if (login_keep_password(&target->options.login, target->password, error) ||
        client_open(target->name, &target->options, &client, error))
        return error->status;
    model->query.client = client;
    model->query.wants_schema = true;
    target->is_read_only = client_database(client) && client_database(client)->read_only;
    target->has_keeper =
        client_database(client) && !client_describe_keeper(client, &keeper) && *keeper.keeping.name;
    if ((target->is_served = client_server(client))) {
        model->contact.server = *client_server(client);
        model->sessions.own[0] = (int64_t)client_server(client)->session_id;
    } else if (target->is_file) {
        target->has_key_at_home = !client_list_keys(client, &keys) && home_holds_any_key(&keys);
    }

    const char *notice = client_take_notice(client);

    model_say(model, SS_OK, "%s", notice ? notice : "");
    return SS_OK;
}

ss_status contact_again(const struct target *target, struct client **client, struct ss_error *error)
{
    struct client_options options = { .purpose = target->options.purpose, .login = target->options.login };
    struct local_server server;

    *client = NULL;
    options.login.time_limit = RECONNECT_MILLISECONDS;
    if (!target->is_file)
        return client_open(target->name, &options, client, error);
    if (!local_server_find(target->name, &server))
        return ss_fail(error, SS_HOST, "no server holds %s now", target->name);
    if (!options.login.server_key)
        options.login.server_key = server.fingerprint.text;
    options.login.pins_nothing = true;
    return client_open(server.url.text, &options, client, error);
}

void contact_note_failure(struct model *model, const struct ss_error *failure)
{
    if (failure->status == SS_VIOLATION && model->contact.reach != REACH_REFUSED) {
        model->contact.reach = REACH_REFUSED;
        model->contact.cause = *failure;
    }
}
