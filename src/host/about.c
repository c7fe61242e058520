#include "host/about.h"

#include <openssl/crypto.h>
#include <sqlite3.h>

void print_version(FILE *out)
{
    fprintf(out, "sqlshield %s\nback end: %s\nSQLite: %s\nOpenSSL: %s\n", SQLSHIELD_VERSION, backend_name(),
            sqlite3_libversion(), OpenSSL_version(OPENSSL_VERSION_STRING));
}
