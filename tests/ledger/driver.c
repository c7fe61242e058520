/* driver.c: lends a ledger to tests/integration/ledgers.py. Its arguments are NAME=VALUE settings, and it
 * first answers for the opening, with the tag 0. Each line of input then runs in a thread of its own:
 *
 *   TAG read NAME  |  TAG swap NAME EXPECTED HEX  |  TAG list PREFIX LIMIT  |  TAG syncs  |  TAG at-sync
 * FAULT
 *
 * An answer is the tag, a status, and the results or the message. Tabs separate words. FAULT is what the next
 * fdatasync does: fail, die, or hang until the one after it has run. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "host/record.h"
#include "keeper/ledger.h"

enum {
    URLS_MAX = 32,
    RUNNING_MAX = 64
};

static struct ledger *ledger;
static atomic_int syncs, fault;
static atomic_bool is_hanging;
static sem_t released, vacancies;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_fdatasync(int descriptor), __wrap_fdatasync(int descriptor);

int __wrap_fdatasync(int descriptor)
{
    int now = atomic_exchange(&fault, 0);

    if (now != 'h' && atomic_exchange(&is_hanging, false))
        sem_post(&released);
    if (now == 'h')
        is_hanging = true;
    syncs++;
    if (now == 'h')
        sem_wait(&released);
    if (now == 'd')
        raise(SIGKILL);
    if (now != 'f')
        return __real_fdatasync(descriptor);
    errno = EIO;
    return -1;
}

static ss_status run_read(const char *name, FILE *results, struct ss_error *error)
{
    struct ledger_record record;
    char hex[2 * LEDGER_RECORD_MAX + 1];
    ss_status status = ledger_read(ledger, name, &record, error);

    hex_encode(record.bytes, record.size, hex);
    fprintf(results, "\t%" PRIu64 "\t%s", record.revision, hex);
    return status;
}

static ss_status run_swap(const char *name, uint64_t expected, const char *hex, FILE *results,
                          struct ss_error *error)
{
    uint8_t bytes[LEDGER_RECORD_MAX + 1];
    size_t size = strlen(hex) / 2;
    uint64_t revision = 0;

    if (size > sizeof bytes || !hex_decode(hex, bytes, size))
        abort();
    ss_status status = ledger_swap(ledger, name, expected, bytes, size, &revision, error);
    fprintf(results, "\t%" PRIu64, revision);
    return status;
}

struct listing {
    FILE *results;
    uint64_t room;
};

static ss_status note_name(void *context, const char *name, struct ss_error *error)
{
    struct listing *listing = context;

    fprintf(listing->results, "\t%s", name);
    return listing->room-- ? SS_OK : ss_fail(error, SS_CANCELLED, "stopped at %s", name);
}

static const char *next_word(char **line)
{
    const char *word = strsep(line, "\t\n");

    return word ? word : "";
}

static ss_status run(char *line, FILE *results, struct ss_error *error)
{
    const char *verb = next_word(&line), *name = next_word(&line);
    uint64_t number = strtoull(next_word(&line), NULL, 10);

    if (strcmp(verb, "read") == 0)
        return run_read(name, results, error);
    if (strcmp(verb, "swap") == 0)
        return run_swap(name, number, next_word(&line), results, error);
    if (strcmp(verb, "list") == 0)
        return ledger_list(ledger, name, note_name, &(struct listing){ results, number }, error);
    if (strcmp(verb, "at-sync") == 0)
        fault = (unsigned char)name[0];
    fprintf(results, "\t%d", syncs);
    return SS_OK;
}

static void answer(const char *tag, ss_status status, const char *results, const struct ss_error *error)
{
    printf("%s\t%d%s%s\n", tag, status, status ? "\t" : "", status ? error->message : results);
    fflush(stdout);
}

static void *serve_line(void *line)
{
    char *rest = line, *text = NULL;
    const char *tag = next_word(&rest);
    size_t size;
    struct ss_error error;
    FILE *results = open_memstream(&text, &size);
    ss_status status = run(rest, results, &error);

    fclose(results);
    answer(tag, status, text, &error);
    free(text);
    free(line);
    OPENSSL_thread_stop(); /* the process may end before this thread does */
    sem_post(&vacancies);
    return NULL;
}

static ss_status open_ledger(char **arguments, struct ss_error *error)
{
    const char *urls[URLS_MAX];
    struct ledger_settings settings = { .etcd_urls = urls };

    for (; *arguments && settings.etcd_url_count < URLS_MAX; arguments++) {
        char *value = *arguments;
        const char *name = strsep(&value, "=");

        *(strcmp(name, "folder") == 0   ? &settings.folder
          : strcmp(name, "prefix") == 0 ? &settings.etcd_prefix
          : strcmp(name, "ca") == 0     ? &settings.etcd_ca
          : strcmp(name, "cert") == 0   ? &settings.etcd_certificate
          : strcmp(name, "key") == 0    ? &settings.etcd_key
                                        : &urls[settings.etcd_url_count++]) = value;
    }
    return ledger_open(&settings, &ledger, error);
}

int main(int count, char **arguments)
{
    struct ss_error error;
    ss_status status = open_ledger(arguments + (count > 0), &error);
    char *line = NULL;
    size_t capacity = 0;

    sem_init(&released, 0, 0);
    sem_init(&vacancies, 0, RUNNING_MAX);
    answer("0", status, "", &error);
    while (status == SS_OK && getline(&line, &capacity, stdin) > 0) {
        pthread_t thread;

        sem_wait(&vacancies);
        if (pthread_create(&thread, NULL, serve_line, strdup(line)) || pthread_detach(thread))
            abort();
    }
    for (int i = 0; i < RUNNING_MAX; i++)
        sem_wait(&vacancies);
    free(line);
    ledger_close(ledger);
    return 0;
}
