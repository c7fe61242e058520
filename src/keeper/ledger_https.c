/* libcurl is loaded on first use: it brings some thirty libraries, which would slow every other command's
 * start. OpenSSL 3.0's own HTTP client will not do, as it reads neither chunked bodies nor those of errors.
 */
#include "keeper/ledger_https.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keeper/ledger_store.h"

enum {
    REPLY_BYTES_MAX = 64 * 1024
};

#define CURL_FUNCTIONS(X)                                                                                    \
    X(global_init)                                                                                           \
    X(easy_init)                                                                                             \
    X(easy_setopt)                                                                                           \
    X(easy_perform) X(easy_getinfo) X(easy_strerror) X(easy_cleanup) X(slist_append) X(slist_free_all)

static struct {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(DECLARE)
    char fault[256];
} curl;

struct https {
    CURL *handle;
    struct curl_slist *headers;
    unsigned sendings;
    char cause[CURL_ERROR_SIZE];
    size_t size;
    char body[REPLY_BYTES_MAX + 1];
};

static void load_curl(void)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    bool found = library;

#define FIND(name) found = found && (*(void **)&curl.name = dlsym(library, "curl_" #name));
    CURL_FUNCTIONS(FIND)
    if (!found || curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        snprintf(curl.fault, sizeof curl.fault, "%s", found ? "it failed to start" : dlerror());
}

static size_t take_body(const char *bytes, size_t one, size_t size, void *context)
{
    struct https *https = context;

    if (one != 1 || size > REPLY_BYTES_MAX - https->size)
        return 0;
    memcpy(https->body + https->size, bytes, size);
    https->size += size;
    return size;
}

static int count_sending(void *context, const char *address, const char *our_address, int port, int our_port)
{
    (void)address, (void)our_address, (void)port, (void)our_port;
    ((struct https *)context)->sendings++;
    return CURL_PREREQFUNC_OK;
}

static bool configure(struct https *https, const struct https_files *files)
{
    const struct {
        CURLoption option;
        const void *value;
    } pointers[] = {
        { CURLOPT_PROXY, "" }, /* whatever the environment says */
        { CURLOPT_CAINFO, files->ca },
        { CURLOPT_CAPATH, NULL }, /* the default is the system's authorities */
        { CURLOPT_SSLCERT, files->certificate },
        { CURLOPT_SSLKEY, files->key },
        { CURLOPT_KEYPASSWD, "" }, /* or OpenSSL would prompt */
        { CURLOPT_HTTPHEADER, https->headers },
        { CURLOPT_ERRORBUFFER, https->cause },
        { CURLOPT_WRITEDATA, https },
        { CURLOPT_PREREQDATA, https },
    };
    static const struct {
        CURLoption option;
        long value;
    } numbers[] = {
        { CURLOPT_NOSIGNAL, 1 },
        { CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1 },
        { CURLOPT_SSLVERSION, CURL_SSLVERSION_TLSv1_2 }, /* or later */
        { CURLOPT_SSL_VERIFYPEER, 1 },
        { CURLOPT_SSL_VERIFYHOST, 2 },
    };
    bool done = !curl.easy_setopt(https->handle, CURLOPT_WRITEFUNCTION, take_body) &&
                !curl.easy_setopt(https->handle, CURLOPT_PREREQFUNCTION, count_sending);

    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        done = done && !curl.easy_setopt(https->handle, pointers[i].option, pointers[i].value);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        done = done && !curl.easy_setopt(https->handle, numbers[i].option, numbers[i].value);
    return done;
}

ss_status https_open(const struct https_files *files, const char *header, struct https **https,
                     struct ss_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_curl);
    if (curl.fault[0])
        return ss_fail(error, SS_HOST, "cannot load libcurl for etcd: install the package libcurl4 (%s)",
                       curl.fault);

    struct https *made = calloc(1, sizeof *made);
    ss_status status = SS_OK;

    if (!made || !(made->handle = curl.easy_init()) || !(made->headers = curl.slist_append(NULL, header)) ||
        !curl.slist_append(made->headers, "Content-Type: application/json"))
        status = ledger_lacks_memory(error);
    else if (!configure(made, files))
        status =
            ss_fail(error, SS_HOST, "this libcurl will not do for etcd; install 7.87 or later, with TLS");
    if (status == SS_OK)
        *https = made;
    else
        https_close(made);
    return status;
}

static enum https_outcome outcome_of(CURLcode code, const char *cause)
{
    switch (code) {
    case CURLE_OK:
        return HTTPS_ANSWERED;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
        return HTTPS_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
        return HTTPS_UNTRUSTED;
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
        return HTTPS_BAD_FILES;
    case CURLE_SSL_CONNECT_ERROR:
        return HTTPS_REJECTED;
    default: /* in TLS 1.3, a server refuses a certificate after the handshake has ended for the client */
        return strstr(cause, " alert ") ? HTTPS_REJECTED : HTTPS_UNANSWERED;
    }
}

struct https_reply https_post(struct https *https, const char *url, const char *body, int milliseconds)
{
    struct https_reply reply = { .text = https->body };
    CURLcode code = curl.easy_setopt(https->handle, CURLOPT_URL, url);

    https_forget(https);
    https->sendings = 0;
    https->cause[0] = '\0';
    curl.easy_setopt(https->handle, CURLOPT_POSTFIELDS, body);
    curl.easy_setopt(https->handle, CURLOPT_TIMEOUT_MS,
                     milliseconds > 0 ? (long)milliseconds : 1L); /* 0 is none */
    if (code == CURLE_OK)
        code = curl.easy_perform(https->handle);
    reply.outcome = outcome_of(code, https->cause);
    reply.sendings = https->sendings;
    if (code == CURLE_OK)
        curl.easy_getinfo(https->handle, CURLINFO_RESPONSE_CODE, &reply.code);
    else
        reply.text = https->cause[0] ? https->cause : curl.easy_strerror(code);
    return reply;
}

void https_forget(struct https *https)
{
    explicit_bzero(https->body, https->size);
    https->size = 0;
}

void https_close(struct https *https)
{
    if (!https)
        return;
    https_forget(https);
    curl.easy_cleanup(https->handle);
    curl.slist_free_all(https->headers);
    free(https);
}
