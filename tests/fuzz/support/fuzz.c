#include "fuzz/support/fuzz.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <openssl/evp.h>

enum {
    RECORD_SEPARATOR = 0x1e,
    PATIENCE_MICROSECONDS = 500000
};

static void (*interrupt_input)(void);
static int complaints = STDERR_FILENO;

void give_up(const char *file, int line, const char *what)
{
    dprintf(complaints, "%s:%d: this does not hold: %s\n", file, line, what);
    abort();
}

bool take_record(struct reader *input, struct input_record *record)
{
    if (!input->left)
        return false;
    record->type = read_u8(input);

    const uint8_t *end = memchr(input->next, RECORD_SEPARATOR, input->left);

    record->fields = reader_of(input->next, end ? (size_t)(end - input->next) : input->left);
    read_bytes(input, record->fields.left + (end != NULL));
    return true;
}

char *input_text(struct reader bytes)
{
    char *text = strndup((const char *)bytes.next, bytes.left);

    require(text);
    return text;
}

static void on_overtime(int signal_number)
{
    (void)signal_number;
    interrupt_input();
}

void watch_time(void (*interrupt)(void))
{
    interrupt_input = interrupt;
    signal(SIGVTALRM, on_overtime);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    complaints = dup(STDERR_FILENO); /* libFuzzer is about to close it */
    set_up_target();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct timeval patience = { .tv_usec = interrupt_input ? PATIENCE_MICROSECONDS : 0 };

    setitimer(ITIMER_VIRTUAL, &(struct itimerval){ patience, patience }, NULL);
    try_input(reader_of(data, size));
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){ 0 }, NULL);
    return 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(PKCS5_PBKDF2_HMAC) __real_PKCS5_PBKDF2_HMAC, __wrap_PKCS5_PBKDF2_HMAC;
__typeof__(EVP_PBE_scrypt) __real_EVP_PBE_scrypt, __wrap_EVP_PBE_scrypt;
const char *__asan_default_options(void);

/* Stretching a password would take most of the time. */
int __wrap_PKCS5_PBKDF2_HMAC(const char *password, int size, const unsigned char *salt, int salt_size,
                             int rounds, const EVP_MD *digest, int key_size, unsigned char *key)
{
    return __real_PKCS5_PBKDF2_HMAC(password, size, salt, salt_size, rounds > 0, digest, key_size, key);
}

int __wrap_EVP_PBE_scrypt(const char *password, size_t size, const unsigned char *salt, size_t salt_size,
                          uint64_t n, uint64_t r, uint64_t p, uint64_t memory, unsigned char *key,
                          size_t key_size)
{
    (void)n, (void)r, (void)p, (void)memory;
    return __real_EVP_PBE_scrypt(password, size, salt, salt_size, 2, 1, 1, 0, key, key_size);
}

/* An input may ask for a huge warm store, and is then to be refused. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=256:quarantine_size_mb=32:malloc_context_size="
           "12";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
