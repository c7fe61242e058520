#include "keeper/conversation.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "channel/identity.h"
#include "common/wire.h"
#include "link/clock.h"

enum {
    ADMISSION_MILLISECONDS = 30000 /* a host's first quote may wait for Intel's certificates */
};

struct conversation {
    const struct keeper_house *house;
    const char *peer;
    SSL *tls;
    uint64_t deadline;
    struct caller caller;
    uint8_t request[KEEPER_REQUEST_BYTES_MAX], reply[WIRE_HEADER_SIZE + KEEPER_REPLY_BYTES_MAX];
};

SSL_CTX *keeper_tls_context(EVP_PKEY *key)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());

    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_num_tickets(context, 0) || !present_key(context, key)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_CLEANSE_PLAINTEXT);
    SSL_CTX_set_read_ahead(context, 1);
    return context;
}

static bool await(const struct conversation *conversation, short events)
{
    struct pollfd files[] = { { .fd = SSL_get_fd(conversation->tls), .events = events },
                              { .fd = conversation->house->stop, .events = POLLIN } };
    int ready = poll(files, COUNT_OF(files), milliseconds_until(conversation->deadline));

    return ready < 0 ? errno == EINTR : ready && !files[1].revents && clock_now() < conversation->deadline;
}

/* Whether a TLS call that did not succeed is worth making again. */
static bool may_go_on(const struct conversation *conversation, int result)
{
    int kind = SSL_get_error(conversation->tls, result);

    return (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) &&
           await(conversation, kind == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT);
}

static bool shake_hands(struct conversation *conversation)
{
    for (int result = 0; (result = SSL_accept(conversation->tls)) != 1;)
        if (!may_go_on(conversation, result))
            return false;
    return SSL_export_keying_material(conversation->tls, conversation->caller.binding, KEEPER_BINDING_BYTES,
                                      KEEPER_BINDING_LABEL, strlen(KEEPER_BINDING_LABEL), NULL, 0, 0) == 1;
}

static bool receive(struct conversation *conversation, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t part = 0;
        int result = SSL_read_ex(conversation->tls, conversation->request + done, size - done, &part);

        if (result != 1 && !may_go_on(conversation, result))
            return false;
        done += result == 1 ? part : 0;
    }
    return true;
}

static bool send_frame(const struct conversation *conversation, const struct writer *frame)
{
    size_t sent = 0;

    ERR_clear_error(); /* of the ledger's own TLS */
    for (int result = 0; (result = SSL_write_ex(conversation->tls, frame->bytes, frame->size, &sent)) != 1;)
        if (!may_go_on(conversation, result))
            return false;
    return true;
}

static void tell_operator(const struct conversation *conversation, const char *what, const char *detail)
{
    const char *name = conversation->caller.name;

    fprintf(stderr, "%s%s%s %s%s\n", name, *name ? ": " : "", conversation->peer, what, detail);
}

/* Any failure ends the conversation, once it has been told. */
static bool answer(struct conversation *conversation, enum keeper_request type, struct reader request)
{
    struct writer reply = writer_into(conversation->reply, sizeof conversation->reply);
    size_t start = frame_begin(&reply, FRAME_REPLY), fields = reply.size;
    struct ss_error error;

    write_u8(&reply, SS_OK);

    ss_status status = caller_answer(&conversation->caller, type, &request, &reply, &error);
    if (status) {
        writer_rewind(&reply, fields);
        write_u8(&reply, (uint8_t)status);
        write_text(&reply, error.message);
        tell_operator(conversation,
                      status == SS_HOST ? "could not be served: " : "was refused: ", error.message);
    } else if (conversation->caller.news) {
        tell_operator(conversation, conversation->caller.news, "");
    }
    frame_end(&reply, start);

    bool is_sent = !reply.failed && send_frame(conversation, &reply);
    explicit_bzero(reply.bytes, reply.size);
    return is_sent && !status;
}

/* It waits before it reads, so that a caller who never pauses cannot keep the keeper from stopping. */
static bool answer_next(struct conversation *conversation)
{
    struct reader header = reader_of(conversation->request, WIRE_HEADER_SIZE);

    if ((!SSL_has_pending(conversation->tls) && !await(conversation, POLLIN)) ||
        !receive(conversation, WIRE_HEADER_SIZE))
        return false;

    size_t size = read_u32(&header);
    enum keeper_request type = read_u8(&header);
    return size <= sizeof conversation->request && receive(conversation, size) &&
           answer(conversation, type, reader_of(conversation->request, size));
}

void converse_with(const struct keeper_house *house, int socket, const char *peer, _Atomic bool *is_admitted)
{
    struct conversation conversation = { .house = house,
                                         .peer = peer,
                                         .tls = SSL_new(house->context),
                                         .deadline = deadline_after(ADMISSION_MILLISECONDS),
                                         .caller = { .ledger = house->ledger, .policy = house->policy } };

    if (conversation.tls && SSL_set_fd(conversation.tls, socket) && shake_hands(&conversation))
        while (answer_next(&conversation)) {
            conversation.deadline = NEVER;
            *is_admitted = true;
        }
    SSL_free(conversation.tls);
    explicit_bzero(&conversation, sizeof conversation);
}
