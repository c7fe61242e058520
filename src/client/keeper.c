#include "client/keeper.h"

#include "client/internal.h"

ss_status client_describe_keeper(struct client *client, struct keeper_info *keeper)
{
    *keeper = (struct keeper_info){ 0 };

    ss_status status = client_request(client, frame_begin(&client->requests, FRAME_DESCRIBE_KEEPER),
                                      (struct answer){ .keeper = keeper });
    return status == SS_INVALID && !client_is_lost(client) ? SS_OK : status;
}

ss_status fetch_keeper_notes(const struct keeping *keeping, struct writer *notes, struct ss_error *error)
{
    struct client *client = NULL;
    ss_status status = client_connect(0, &client, error);

    if (status)
        return status;

    size_t start = frame_begin(&client->requests, FRAME_LIST_KEEPER_NOTES);
    write_keeping(&client->requests, keeping);
    if ((status = client_request(client, start, (struct answer){ .notes = notes })))
        *error = client->error;
    client_close(client);
    return status;
}
