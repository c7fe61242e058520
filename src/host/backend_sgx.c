/* backend_sgx.c (untrusted): loads the signed images that are embedded in the program. A hardware build that
 * cannot load them fails; it never falls back to anything weaker. */
#include "host/about.h"
#include "host/backend.h"
#include "host/backend_sgx_runtime.h"
#include "host/sgx_support.h"

/* From scripts/embed-image. */
extern uint8_t sqlshield_image[], sqlshield_image_end[], bench_image[], bench_image_end[];
extern const char sqlshield_image_measurement[], sqlshield_image_signer[], sqlshield_image_openssl[];

static struct {
    uint8_t *start, *end;
    sgx_enclave_id_t id;
    bool loaded;
} images[] = {
    [IMAGE_PRODUCT] = { .start = sqlshield_image, .end = sqlshield_image_end },
    [IMAGE_BENCH] = { .start = bench_image, .end = bench_image_end },
};

ss_status image_load(enum image image, struct ss_error *error)
{
    if (images[image].loaded)
        return SS_OK;

    const struct problem *problem = backend_needs_sgx() ? sgx_problem() : NULL;
    if (problem)
        return ss_fail(error, SS_HOST, "this build runs only on SGX hardware, and %s. %s", problem->cause,
                       problem->fix);

    size_t size = (size_t)(images[image].end - images[image].start);
    images[image].loaded = !runtime_create_enclave(images[image].start, size, &images[image].id, error);
    return images[image].loaded ? SS_OK : error->status;
}

sgx_enclave_id_t image_id(enum image image)
{
    return images[image].id;
}

ss_status ecall_status(sgx_status_t transition, const uint32_t *result)
{
    switch (transition) {
    case SGX_SUCCESS:
        return (ss_status)*result;
    case SGX_ERROR_INVALID_PARAMETER:
        return SS_INVALID;
    case SGX_ERROR_OUT_OF_MEMORY:
        return SS_NOMEM;
    case SGX_ERROR_OUT_OF_TCS:
        return SS_BUSY;
    default:
        return SS_HOST;
    }
}

const char *backend_name(void)
{
    return SQLSHIELD_SGX_HARDWARE ? "sgx" : "simulation";
}

const char *backend_protection(void)
{
    if (!SQLSHIELD_SGX_HARDWARE)
        return "The enclave is only simulated: sealed pages are protected, but root can read this process "
               "and its keys.";
    if (SQLSHIELD_SGX_DEBUG)
        return "This is a debug enclave: sealed pages are protected, but root can read the enclave and its "
               "keys.";
    return "SGX keeps the enclave's memory and keys from root, but root controls this process and can use "
           "its session to read and change the data.";
}

const struct image_identity *backend_identity(void)
{
    static const struct image_identity identity = { sqlshield_image_measurement, sqlshield_image_signer,
                                                    sqlshield_image_openssl, SQLSHIELD_SGX_DEBUG };

    return &identity;
}

bool backend_needs_sgx(void)
{
    return SQLSHIELD_SGX_HARDWARE;
}
