/* postgres.c: what a client sends to the proxy. The first byte chooses the login or a session, and whether
 * the rest is the stream itself or a record for each message. In the login, type 0 is a message that has
 * none. */
#include "fuzz/support/sandbox.h"
#include "proxy/greeting.h"
#include "proxy/message.h"

enum {
    IS_LOGIN = 1,
    IS_STREAM = 2
};

static struct scram_verifier verifier;
static struct pg_session session;

static void stop_session(void)
{
    session.is_stopping = true;
    if (session.client)
        client_cancel(session.client);
}

void set_up_target(void)
{
    char password[SCRAM_PASSWORD_DIGITS + 1];

    sandbox_prepare();
    require(scram_generate(password, &verifier));
    watch_time(stop_session);
}

static void write_messages(struct writer *stream, struct reader input)
{
    for (struct input_record record; take_record(&input, &record);) {
        if (record.type)
            write_u8(stream, record.type);
        pg_write_u32(stream, (uint32_t)(PG_SIZE_BYTES + record.fields.left));
        write_bytes(stream, record.fields.next, record.fields.left);
    }
}

static void run_session(void)
{
    const struct client_options options = { .warm_size = WARM_SIZE_MIN, .heap_size = 32 * MIB };
    struct ss_error error;

    require(!client_open(NULL, &options, &session.client, &error));
    require(
        !client_run(session.client,
                    "CREATE TABLE t(i INT PRIMARY KEY, r REAL, n NUMERIC, b BOOL, s TEXT, x BLOB, d DATE, "
                    "h TIME, z TIMESTAMPTZ, u UUID);"
                    "INSERT INTO t VALUES (1, 0.1, 1.5, 1, 'a', x'00', '2024-02-29', '23:59:59.5', "
                    "'2024-02-29 12:00:00+01', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11')"));
    pg_session_run(&session);
}

void try_input(struct reader input)
{
    uint8_t choices = read_u8(&input);
    struct pg_cancel_key key;

    pg_session_init(&session, -1);
    if (choices & IS_STREAM)
        write_bytes(&session.stream.ahead, input.next, input.left);
    else
        write_messages(&session.stream.ahead, input);
    if (choices & IS_LOGIN)
        require(pg_greet(&session, &verifier, &key) != PG_KNOWS_PASSWORD);
    else
        run_session();
    pg_session_end(&session);

    struct client *client = session.client;

    session.client = NULL;
    client_close(client);
}
