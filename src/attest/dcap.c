#include "attest/dcap.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct library {
    const char *file, *package, *job;
    ss_status failure;
};

static const struct library quoting = { DCAP_QUOTING_LIBRARY, "libsgx-dcap-ql", "make a quote", SS_HOST };
static const struct library verifying = { DCAP_VERIFYING_LIBRARY, "libsgx-dcap-quote-verify",
                                          "verify the server's quote", SS_REFUSED };

/* Intel's verifier keeps the state of a call in global variables. */
static pthread_mutex_t one_verification = PTHREAD_MUTEX_INITIALIZER;

/* The library stays loaded, as it holds enclaves and caches between calls. */
static void *find(const struct library *library, const char *name, struct ss_error *error)
{
    void *handle = dlopen(library->file, RTLD_NOW | RTLD_LOCAL);
    void *function = handle ? dlsym(handle, name) : NULL;

    if (!function)
        ss_fail(error, library->failure,
                "cannot %s: install Intel's packages %s and libsgx-dcap-default-qpl (%s)", library->job,
                library->package, dlerror());
    return function;
}

static const char *remedy(uint32_t code)
{
    switch (code) {
    case DCAP_NO_PROVIDER:
        return "install Intel's package libsgx-dcap-default-qpl";
    case DCAP_NO_CERTIFICATE:
    case DCAP_NETWORK_ERROR:
    case DCAP_NO_COLLATERAL:
    case DCAP_CANNOT_GET_COLLATERAL:
    case DCAP_NETWORK_FAILURE:
    case DCAP_PLATFORM_UNKNOWN:
    case DCAP_CERTIFICATES_UNAVAILABLE:
        return "check that the service in /etc/sgx_default_qcnl.conf answers, and knows the server's "
               "processor";
    case DCAP_NO_PRIVILEGE:
        return "add this user to the group sgx_prv";
    case DCAP_SERVICE_UNAVAILABLE:
        return "check the service in /etc/sgx_default_qcnl.conf and, if SGX_AESM_ADDR is set, aesmd";
    default:
        return "Intel's sgx_ql_lib_common.h explains that number";
    }
}

static ss_status outcome(const struct library *library, uint32_t code, struct ss_error *error)
{
    if (code == 0)
        return SS_OK;
    return ss_fail(error, library->failure, "cannot %s (DCAP error 0x%04x): %s", library->job, code,
                   remedy(code));
}

ss_status quote_target(uint8_t target_info[SGX_TARGET_INFO_BYTES], struct ss_error *error)
{
    dcap_get_target_info *get_target_info = find(&quoting, "sgx_qe_get_target_info", error);
    _Alignas(uint64_t) uint8_t aligned[SGX_TARGET_INFO_BYTES] = { 0 };
    ss_status status = get_target_info ? outcome(&quoting, get_target_info(aligned), error) : SS_HOST;

    memcpy(target_info, aligned, sizeof aligned);
    return status;
}

static ss_status ask_quote_size(uint32_t *size, struct ss_error *error)
{
    dcap_get_quote_size *get_quote_size = find(&quoting, "sgx_qe_get_quote_size", error);

    if (!get_quote_size || outcome(&quoting, get_quote_size(size), error) != SS_OK)
        return SS_HOST;
    if (*size == 0 || *size > QUOTE_BYTES_MAX)
        return ss_fail(error, SS_HOST, "cannot make a quote: it would have %u bytes, and the limit is %d",
                       *size, QUOTE_BYTES_MAX);
    return SS_OK;
}

ss_status quote_create(const uint8_t report[SGX_REPORT_BYTES], uint8_t **quote, size_t *size,
                       struct ss_error *error)
{
    dcap_get_quote *get_quote = find(&quoting, "sgx_qe_get_quote", error);
    _Alignas(uint64_t) uint8_t aligned[SGX_REPORT_BYTES];
    uint32_t needed = 0;

    *quote = NULL;
    *size = 0;
    if (!get_quote || ask_quote_size(&needed, error) != SS_OK)
        return SS_HOST;

    uint8_t *bytes = calloc(1, needed);
    if (!bytes)
        return ss_fail(error, SS_NOMEM, "out of memory");
    memcpy(aligned, report, sizeof aligned);
    if (outcome(&quoting, get_quote(aligned, needed, bytes), error) != SS_OK) {
        free(bytes);
        return SS_HOST;
    }
    *quote = bytes;
    *size = needed;
    return SS_OK;
}

ss_status dcap_verify(const uint8_t *quote, uint32_t size, struct verdict *verdict, struct ss_error *error)
{
    dcap_verify_quote *verify = find(&verifying, "sgx_qv_verify_quote", error);
    uint32_t expired = 1, result = DCAP_UNSPECIFIED;

    if (!verify)
        return SS_REFUSED;
    /* The library fetches the collateral itself. Asked for no report, it needs no SGX on this machine. */
    pthread_mutex_lock(&one_verification);
    uint32_t code = verify(quote, size, NULL, time(NULL), &expired, &result, NULL, 0, NULL);
    pthread_mutex_unlock(&one_verification);

    *verdict = (struct verdict){ .result = result, .expired = expired != 0 };
    /* These two verdicts may come with an error, and say more than its number. */
    if (result == DCAP_REVOKED || result == DCAP_INVALID_SIGNATURE)
        return SS_OK;
    return outcome(&verifying, code, error);
}
