#include "channel/link_bio.h"

#include <pthread.h>

static BIO_METHOD *method;

static int write_to_link(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    struct link_end *end = BIO_get_data(bio);
    struct ss_error unreported;

    BIO_clear_retry_flags(bio);
    if (end->cannot_send || end->link->send(end->link, bytes, size, written, &unreported)) {
        end->cannot_send = true;
        *written = size;
    }
    if (!*written)
        BIO_set_retry_write(bio);
    return *written > 0;
}

static int read_from_link(BIO *bio, char *bytes, size_t capacity, size_t *received)
{
    struct link_end *end = BIO_get_data(bio);

    BIO_clear_retry_flags(bio);
    *received = 0;
    if (!end->is_drained && end->link->receive(end->link, bytes, capacity, received, &end->failure))
        return 0;
    end->is_drained = *received < capacity;
    if (!*received)
        BIO_set_retry_read(bio);
    return *received > 0;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static void make_method(void)
{
    if ((method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "sqlshield link"))) {
        BIO_meth_set_write_ex(method, write_to_link);
        BIO_meth_set_read_ex(method, read_from_link);
        BIO_meth_set_ctrl(method, control);
    }
}

BIO *link_bio_new(struct link_end *end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_method);

    BIO *bio = method ? BIO_new(method) : NULL;

    if (bio) {
        BIO_set_data(bio, end);
        BIO_set_init(bio, 1);
    }
    return bio;
}
