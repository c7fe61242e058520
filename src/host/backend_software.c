/* backend_software.c (untrusted): without SGX the images are linked into the program, and nothing is loaded.
 */
#include "host/about.h"
#include "host/backend.h"

ss_status image_load(enum image image, struct ss_error *error)
{
    (void)image, (void)error;
    return SS_OK;
}

const char *backend_name(void)
{
    return "software";
}

const char *backend_protection(void)
{
    return "There is no SGX enclave: sealed pages are protected, but root can read this process and its "
           "keys.";
}

const struct image_identity *backend_identity(void)
{
    return NULL;
}

bool backend_needs_sgx(void)
{
    return false;
}
