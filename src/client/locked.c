#include "client/locked.h"

#include "client/internal.h"

ss_status client_claim_locked(struct client *client, uint8_t threshold)
{
    size_t start = frame_begin(&client->requests, FRAME_CLAIM);

    write_u8(&client->requests, threshold);
    return client_request(client, start, (struct answer){ 0 });
}

ss_status client_read_policy(struct client *client, struct writer *text)
{
    return client_request(client, frame_begin(&client->requests, FRAME_READ_POLICY),
                          (struct answer){ .policy = text });
}

ss_status client_apply(struct client *client, const char *change, const struct approval *approvals,
                       size_t count)
{
    size_t start = frame_begin(&client->requests, FRAME_APPLY);

    write_text(&client->requests, change);
    write_bytes(&client->requests, approvals, count * sizeof *approvals);
    return client_request(client, start, (struct answer){ 0 });
}

ss_status client_read_share(struct client *client, struct share *share)
{
    return client_request(client, frame_begin(&client->requests, FRAME_READ_SHARE),
                          (struct answer){ .share = share });
}
