/* rings.c: the rings and the board, between the server's workers and the host's hauling on one side, and two
 * clients and a lying host on the other. A record's type is an act, and then bits for the link and for
 * whether the server gets no turn before the next. */
#include <sys/mman.h>

#include "common/records.h"
#include "fuzz/support/hauler.h"
#include "fuzz/support/ward.h"
#include "sqlshield_u.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

enum {
    LINKS = 2,
    TURNS_MAX = 40,
    ON_SECOND_LINK = 0x10,
    HOLDS_SERVER = 0x20
};

struct peer {
    size_t hauled;
    struct ring_end requests, replies;
    SSL *tls;
    bool stops_reading;
};

static struct board *board;
static struct peer peers[LINKS];
static SSL_CTX *context;

void set_up_target(void)
{
    board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    context = SSL_CTX_new(TLS_client_method());
    require(board != MAP_FAILED && context);
    ward_prepare();
}

/* What finds no room is dropped. */
static void put(struct peer *peer, const void *bytes, size_t size)
{
    for (struct span room; size && (room = ring_writable(&peer->requests)).size;) {
        size_t part = smaller(room.size, size);

        memcpy(room.untrusted_bytes, bytes, part);
        ring_produce(&peer->requests, part);
        bytes = (const uint8_t *)bytes + part;
        size -= part;
    }
}

static void flush_tls(struct peer *peer)
{
    char *bytes = NULL;
    long size = BIO_get_mem_data(SSL_get_wbio(peer->tls), &bytes);

    put(peer, bytes, (size_t)size);
    (void)BIO_reset(SSL_get_wbio(peer->tls));
}

/* Only a handshake looks at them. */
static void take_replies(struct peer *peer)
{
    for (struct span span; !peer->stops_reading && (span = ring_readable(&peer->replies)).size;) {
        if (peer->tls && !SSL_is_init_finished(peer->tls))
            BIO_write(SSL_get_rbio(peer->tls), span.untrusted_bytes, (int)span.size);
        ring_consume(&peer->replies, span.size);
    }
}

static void let_server_work(void)
{
    uint32_t wants_settling = 0;

    for (unsigned turn = 0; turn < TURNS_MAX; turn++) {
        uint64_t pickups = board->pickups;
        bool has_hauled = false;

        require(!ecall_server_work(0, LINKS, &wants_settling));
        ecall_server_settle(turn == 0, NULL, 0);
        for (struct peer *peer = peers; peer < peers + LINKS; peer++) {
            has_hauled |= haul_on(board, (size_t)(peer - peers), &peer->hauled);
            take_replies(peer);
        }
        if (board->pickups == pickups && !has_hauled)
            return;
    }
}

static void send_plaintext(struct peer *peer, struct reader fields)
{
    if (peer->tls && SSL_is_init_finished(peer->tls) && fields.left) {
        SSL_write(peer->tls, fields.next, (int)fields.left);
        flush_tls(peer);
    }
}

static void send_and_free(struct peer *peer, struct writer *frames)
{
    send_plaintext(peer, reader_of(frames->bytes, frames->size));
    writer_free(frames);
}

static void open_link(struct peer *peer, struct reader fields)
{
    struct ring_pair *rings = &board->rings[peer - peers];
    struct link_words *words = &board->links[peer - peers];

    (void)fields;
    SSL_free(peer->tls);
    *peer = (struct peer){ .requests.ring = &rings->requests, .replies.ring = &rings->replies };
    rings->requests.written = rings->requests.read = rings->replies.written = rings->replies.read = 0;
    words->haul.is_ordered = 0;
    words->called = 1;
    words->opened++;
}

static void log_in_on(struct peer *peer, struct reader fields)
{
    struct writer frame = { 0 };

    open_link(peer, fields);
    require((peer->tls = SSL_new(context)));
    SSL_set_bio(peer->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    for (int flight = 0; flight < 2; flight++) {
        SSL_connect(peer->tls);
        flush_tls(peer);
        let_server_work();
    }
    write_log_in(&frame, 1 + read_u8(&fields) % ROLE_LAST, PURPOSE_WRITE);
    send_and_free(peer, &frame);
}

static void send_frame(struct peer *peer, struct reader fields)
{
    struct writer frame = { 0 };
    enum frame_type type = read_u8(&fields);

    write_frame(&frame, type, fields);
    send_and_free(peer, &frame);
}

static void send_bytes(struct peer *peer, struct reader fields)
{
    put(peer, fields.next, fields.left);
}

static void send_payload(struct peer *peer, struct reader fields)
{
    static const uint8_t zeroes[RING_BYTES];
    uint8_t header[RECORD_HEADER_BYTES];
    struct writer writer = writer_into(header, sizeof header);
    size_t size = read_u32(&fields);

    write_payload_header(&writer, size);
    put(peer, header, sizeof header);
    put(peer, zeroes, smaller(size, sizeof zeroes));
}

/* The haul's other words are the host's own to read. */
static void tell_lie(struct peer *peer, struct reader fields)
{
    struct link_words *words = &board->links[peer - peers];
    struct ring_pair *rings = &board->rings[peer - peers];
    _Atomic uint64_t *const targets[] = {
        &board->now,          &board->link_count,       &board->stopping,      &words->opened,
        &words->hung_up,      &words->finished,         &words->called,        &words->due,
        &words->seen_written, &words->seen_read,        &words->attended,      &words->haul.is_awaited,
        &rings->replies.read, &rings->requests.written, &rings->requests.read, &rings->replies.written,
    };
    _Atomic uint64_t *target = targets[read_u8(&fields) % COUNT_OF(targets)];
    uint64_t change = 0;

    read_into(&fields, &change, smaller(fields.left, sizeof change));
    *target += change;
}

static void feign_haul(struct peer *peer, struct reader fields)
{
    (void)fields;
    board->links[peer - peers].haul.is_ordered = 0;
    peer->hauled = 0;
}

static void toggle_reading(struct peer *peer, struct reader fields)
{
    (void)fields;
    peer->stops_reading = !peer->stops_reading;
}

/* The host lets go of a payload before it says that the client has gone. */
static void hang_up(struct peer *peer, struct reader fields)
{
    struct link_words *words = &board->links[peer - peers];

    feign_haul(peer, fields);
    words->hung_up = words->opened;
}

static void let_time_run_out(void)
{
    board->now += 24 * 3600 * 1000;
}

void try_input(struct reader input)
{
    static void (*const acts[])(struct peer *, struct reader) = {
        log_in_on,    open_link, send_frame, send_plaintext, send_bytes,
        send_payload, tell_lie,  feign_haul, toggle_reading, hang_up,
    };
    struct input_record record;

    memset(board, 0, offsetof(struct board, links[LINKS]));
    board->link_count = LINKS;
    watch_time(let_time_run_out);
    ward_serve();
    require(!ecall_server_start(board, NULL, 0));
    for (struct peer *peer = peers; peer < peers + LINKS; peer++)
        open_link(peer, input);
    while (take_record(&input, &record)) {
        acts[record.type % ON_SECOND_LINK % COUNT_OF(acts)](&peers[record.type & ON_SECOND_LINK ? 1 : 0],
                                                            record.fields);
        if (!(record.type & HOLDS_SERVER))
            let_server_work();
    }
    ward_close();
    ERR_clear_error();
}
