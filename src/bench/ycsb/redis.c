/* redis.c (untrusted): a request is one send, and a reply that has arrived one receive, under the cipher that
 * sqlshield's own channel has. */
#include "bench/ycsb/redis.h"

#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "host/disk.h"
#include "link/network.h"
#include "text/words.h"

#define ADVICE "run the suite under scripts/with-redis"

enum {
    BUFFER_BYTES = 64 * 1024,
    LINE_BYTES_MAX = 512
};

struct redis_shelf {
    struct shelf shelf;
    int socket;
    SSL *tls;
    struct writer request, reply;
};

static ss_status fail_in_tls(const char *action, struct ss_error *error)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());

    ERR_clear_error();
    return ss_fail(error, SS_HOST, "cannot %s Redis (%s): " ADVICE, action, reason ? reason : "it hung up");
}

/* Such as "$16\r\n". */
static void write_counted(struct writer *request, char kind, size_t count)
{
    char line[24], *start = line + sizeof line - 2;

    start[0] = '\r';
    start[1] = '\n';
    do
        *--start = (char)('0' + count % 10);
    while (count /= 10);
    *--start = kind;
    write_bytes(request, start, (size_t)(line + sizeof line - start));
}

static void write_word(struct writer *request, const void *bytes, size_t size)
{
    write_counted(request, '$', size);
    write_bytes(request, bytes, size);
    write_bytes(request, "\r\n", 2);
}

static ss_status receive_more(struct redis_shelf *redis, struct ss_error *error)
{
    uint8_t *room = writer_reserve(&redis->reply, BUFFER_BYTES);
    size_t size = 0;

    if (!room)
        return ss_fail(error, SS_NOMEM, "out of memory");
    if (!SSL_read_ex(redis->tls, room, BUFFER_BYTES, &size))
        return fail_in_tls("hear from", error);
    redis->reply.size += size;
    return SS_OK;
}

/* The answer is a bulk string, or else the rest of the reply's one line, and a NUL follows it. */
static ss_status take_reply(struct redis_shelf *redis, struct kv_value *answer, struct ss_error *error)
{
    struct writer *reply = &redis->reply;
    const uint8_t *end = NULL;

    for (writer_rewind(reply, 0); !end && reply->size < LINE_BYTES_MAX;
         end = memmem(reply->bytes, reply->size, "\r\n", 2))
        if (receive_more(redis, error))
            return error->status;

    size_t line = end ? (size_t)(end - reply->bytes) : 0;
    char *text = (char *)reply->bytes;

    text[line] = '\0';
    if (text[0] == '+' || text[0] == ':') {
        *answer = (struct kv_value){ reply->bytes + 1, line - 1 };
        return SS_OK;
    }

    size_t size = 0;

    *answer = (struct kv_value){ 0 };
    if (strcmp(text, "$-1") == 0)
        return SS_OK;
    if (text[0] != '$' || !parse_count(text + 1, &size) || size > KV_VALUE_BYTES_MAX)
        return ss_fail(error, SS_HOST, "Redis answered '%.200s': " ADVICE, text);
    while (reply->size < line + size + 4)
        if (receive_more(redis, error))
            return error->status;
    reply->bytes[line + 2 + size] = '\0';
    *answer = (struct kv_value){ reply->bytes + line + 2, size };
    return SS_OK;
}

/* A word and a value may follow the command's name. */
static ss_status command(struct shelf *shelf, const char *name, const char *word, struct kv_value value,
                         struct kv_value *answer, struct ss_error *error)
{
    struct redis_shelf *redis = (struct redis_shelf *)shelf;
    struct writer *request = &redis->request;
    size_t sent = 0;

    writer_rewind(request, 0);
    write_counted(request, '*', value.bytes ? 3 : word ? 2 : 1);
    write_word(request, name, strlen(name));
    if (word)
        write_word(request, word, strlen(word));
    if (value.bytes)
        write_word(request, value.bytes, value.size);
    if (request->failed)
        return ss_fail(error, SS_NOMEM, "out of memory");
    if (!SSL_write_ex(redis->tls, request->bytes, request->size, &sent) ||
        BIO_flush(SSL_get_wbio(redis->tls)) <= 0)
        return fail_in_tls("write to", error);
    return take_reply(redis, answer, error);
}

static ss_status get_string(struct shelf *shelf, const char *key, struct kv_value *value,
                            struct ss_error *error)
{
    return command(shelf, "GET", key, (struct kv_value){ 0 }, value, error);
}

static ss_status set_string(struct shelf *shelf, const char *key, const void *value, size_t size,
                            struct ss_error *error)
{
    return command(shelf, "SET", key, (struct kv_value){ value, size }, &(struct kv_value){ 0 }, error);
}

static ss_status order(struct shelf *shelf, const char *name, const char *word, struct ss_error *error)
{
    return command(shelf, name, word, (struct kv_value){ 0 }, &(struct kv_value){ 0 }, error);
}

static ss_status inspect(struct shelf *shelf, char version[REDIS_VERSION_BYTES], struct ss_error *error)
{
    static const char field[] = "redis_version:";
    struct kv_value answer = { 0 };

    if (command(shelf, "DBSIZE", NULL, (struct kv_value){ 0 }, &answer, error))
        return error->status;
    if (!answer.bytes || strcmp((const char *)answer.bytes, "0") != 0)
        return ss_fail(error, SS_HOST, "Redis holds keys, which the suite might overwrite: " ADVICE);
    if (command(shelf, "INFO", "server", (struct kv_value){ 0 }, &answer, error))
        return error->status;

    const char *found = answer.bytes ? strstr((const char *)answer.bytes, field) : NULL;

    found = found ? found + strlen(field) : "";
    snprintf(version, REDIS_VERSION_BYTES, "%.*s", (int)strspn(found, "0123456789."), found);
    return SS_OK;
}

static void close_connection(struct shelf *shelf)
{
    struct redis_shelf *redis = (struct redis_shelf *)shelf;

    if (redis->tls && SSL_is_init_finished(redis->tls))
        SSL_shutdown(redis->tls);
    SSL_free(redis->tls);
    ERR_clear_error();
    close_quietly(redis->socket);
    writer_free(&redis->request);
    writer_free(&redis->reply);
    free(redis);
}

static ss_status reach(struct redis_shelf *redis, uint16_t port, struct ss_error *error)
{
    struct sockaddr_in address = { AF_INET, htons(port), .sin_addr = { htonl(INADDR_LOOPBACK) } };

    if ((redis->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
        connect(redis->socket, (struct sockaddr *)&address, sizeof address) != 0)
        return ss_fail(error, SS_HOST, "cannot reach Redis on port %u (%s): " ADVICE, port, strerror(errno));
    network_tune(redis->socket);
    return SS_OK;
}

/* Once the handshake is over, a buffer gathers a large request's records. */
static ss_status secure(struct redis_shelf *redis, const char *certificate, struct ss_error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    BIO *buffer = BIO_new(BIO_f_buffer());

    if (context && buffer && SSL_CTX_load_verify_file(context, certificate) &&
        SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
        SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256")) {
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
        SSL_CTX_set_read_ahead(context, 1);
        SSL_CTX_set_default_read_buffer_len(context, BUFFER_BYTES);
        redis->tls = SSL_new(context);
    }
    SSL_CTX_free(context);
    if (!redis->tls || !SSL_set_fd(redis->tls, redis->socket) || SSL_connect(redis->tls) != 1 ||
        BIO_set_write_buffer_size(buffer, BUFFER_BYTES) != 1 || !BIO_up_ref(SSL_get_wbio(redis->tls))) {
        BIO_free(buffer);
        return fail_in_tls("set up TLS with", error);
    }
    SSL_set0_wbio(redis->tls, BIO_push(buffer, SSL_get_wbio(redis->tls)));
    return SS_OK;
}

ss_status redis_shelf_open(struct shelf **shelf, struct ss_error *error)
{
    const char *certificate = getenv("REDIS_CERTIFICATE"), *password = getenv("REDIS_PASSWORD");
    size_t port = 0;

    if (!certificate || !parse_count(getenv("REDIS_PORT"), &port) || port > UINT16_MAX)
        return ss_fail(error, SS_HOST, "--redis needs REDIS_PORT and REDIS_CERTIFICATE: " ADVICE);

    struct redis_shelf *made = calloc(1, sizeof *made);

    if (!made)
        return ss_fail(error, SS_NOMEM, "out of memory");
    made->shelf = (struct shelf){ get_string, set_string, NULL, NULL, close_connection };
    signal(SIGPIPE, SIG_IGN); /* OpenSSL's writes would raise it */
    if (reach(made, (uint16_t)port, error) || secure(made, certificate, error) ||
        (password && order(&made->shelf, "AUTH", password, error))) {
        close_connection(&made->shelf);
        return error->status;
    }
    *shelf = &made->shelf;
    return SS_OK;
}

ss_status redis_inspect(char version[REDIS_VERSION_BYTES], struct ss_error *error)
{
    struct shelf *shelf = NULL;
    ss_status status = redis_shelf_open(&shelf, error);

    if (shelf) {
        status = inspect(shelf, version, error);
        close_connection(shelf);
    }
    return status;
}

ss_status redis_remove(const struct dataset *dataset, struct ss_error *error)
{
    struct shelf *shelf = NULL;
    ss_status status = redis_shelf_open(&shelf, error);

    if (shelf) {
        for (unsigned index = 0; index < dataset->count && !status; index++) {
            struct dataset_key key = dataset_key(dataset, index);

            status = order(shelf, "DEL", key.text, error);
        }
        close_connection(shelf);
    }
    return status;
}
