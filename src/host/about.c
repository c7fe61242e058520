#include "host/about.h"

#include <openssl/crypto.h>
#include <sqlite3.h>

void print_version(FILE *out)
{
    const struct image_identity *identity = backend_identity();

    fprintf(out, "sqlshield %s\nback end: %s\nSQLite: %s\nOpenSSL: %s\n", SQLSHIELD_VERSION, backend_name(),
            sqlite3_libversion(), OpenSSL_version(OPENSSL_VERSION_STRING));
    if (identity)
        fprintf(out, "OpenSSL in the enclave: %s\nMRENCLAVE: %s\nMRSIGNER: %s\ndebug: %s\n",
                identity->openssl, identity->measurement, identity->signer, identity->debug ? "on" : "off");
}
