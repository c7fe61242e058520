/* sealer SIGNED_IMAGE seal|unseal: from standard input to standard output. Status 1: refused; 2: did not run.
 */
#include <stdio.h>
#include <string.h>

#include "host/backend_sgx_runtime.h"
#include "sealer_u.h"

int main(int argc, char **argv)
{
    static _Alignas(4096) uint8_t image[32 << 20];
    uint8_t input[592] = { 0 }, output[592];
    struct ss_error error;
    sgx_enclave_id_t id = 0;
    uint32_t done = 0;
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;

    if (!file || runtime_create_enclave(image, fread(image, 1, sizeof image, file), &id, &error) ||
        !fread(input, 1, sizeof input, stdin))
        return 2;

    int seals = strcmp(argv[2], "seal") == 0;
    if ((seals ? ecall_seal : ecall_unseal)(id, &done, input, output) != SGX_SUCCESS)
        return 2;
    return done && fwrite(output, seals ? 592 : 32, 1, stdout) ? 0 : 1;
}
