#include "serve/exposure.h"

#include <openssl/evp.h>

#include "console/report.h"
#include "host/about.h"
#include "host/home.h"

#define KEY_FIX                                                                                              \
    "  Fix: on SGX hardware, make the database with `serve --owner PUBLIC_KEY`, which keeps every secret "   \
    "off "                                                                                                   \
    "the host."

static void warn_of_memory(void)
{
    if (!backend_needs_sgx())
        report("Warning: root on this host can read the server's memory and keys: the back end is %s.\n"
               "  Fix: serve from SGX hardware, with a build of `make SGX_MODE=HW`.",
               backend_name());
    else if (backend_identity()->debug)
        report("Warning: root on this host can read the server's memory and keys: it is a debug enclave.\n"
               "  Fix: build it without SGX_DEBUG=1.");
}

static bool home_has_identity(void)
{
    EVP_PKEY *identity = NULL;
    struct ss_error ignored;
    bool has_one = !identity_load(NULL, &identity, &ignored) && identity;

    EVP_PKEY_free(identity);
    return has_one;
}

static void warn_of_keys(const struct handover *handover)
{
    if (handover->home_key[0])
        report("Warning: root on this host can read the database's key in %s\n" KEY_FIX, handover->home_key);
    else if (handover->given_secret)
        report("Warning: root on this host can read the %s that has just opened the database.\n" KEY_FIX,
               handover->given_secret == SLOT_PASSPHRASE ? "passphrase" : "key");
    else if (handover->was_unsealed && home_has_identity())
        report("Warning: root on this host can log in with the identity in SQLSHIELD_HOME, if that is a "
               "user's.\n"
               "  Fix: have an owner elsewhere run `sqlshield user remove` on it, and delete it.");
}

static void tell_of_keeper(const struct keeper_info *keeper)
{
    report("Its anchor is at the keeper %s, as '%s'.", fingerprint_format(keeper->keeping.fingerprint).text,
           keeper->keeping.name);
    if (!keeper->attests)
        report("Warning: root on this host can fetch the database's key from the keeper, which asks it for "
               "no quote.\n"
               "  Fix: on SGX hardware, use a name that was allowed without --unattested.");
}

static void warn_of_rollback(void)
{
    char home[PATH_MAX] = "SQLSHIELD_HOME";
    struct ss_error ignored;

    home_path("", home, &ignored);
    report("Warning: root on this host can roll the database back: its anchor is a file in %s\n"
           "  Fix: give it a keeper on a machine that you trust, with `sqlshield keeper attach`.",
           home);
}

void warn_of_exposure(const struct handover *handover)
{
    warn_of_memory();
    warn_of_keys(handover);
    if (*handover->keeper.keeping.name)
        tell_of_keeper(&handover->keeper);
    else
        warn_of_rollback();
}
