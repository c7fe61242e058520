#include "client/serve.h"

#include "client/internal.h"

static void write_request(struct writer *out, const struct serve_request *request)
{
    const struct server_limits *limits = &request->limits;

    write_u64(out, limits->connections);
    write_u64(out, limits->workers);
    write_u64(out, limits->message_bytes);
    write_u64(out, limits->session_memory_bytes);
    write_u64(out, limits->handshake_time);
    write_u64(out, limits->statement_time);
    write_u64(out, limits->idle_transaction_time);
    write_u64(out, limits->kv_pool_bytes);
    write_u8(out, request->is_for_absent_owners);
    write_u32(out, (uint32_t)request->owner_count);
    for (size_t i = 0; i < request->owner_count; i++) {
        write_text(out, request->owners[i].name);
        write_bytes(out, request->owners[i].public_key, PUBLIC_KEY_BYTES);
    }
}

ss_status client_serve(struct client *client, const struct serve_request *request, struct served *served)
{
    size_t start = frame_begin(&client->requests, FRAME_SERVE);

    write_request(&client->requests, request);
    if (client_request(client, start, (struct answer){ .served = served }))
        return client->error.status;
    client->must_close = false;
    return SS_OK;
}
