#include "serve/engine.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "attest/attest.h"
#include "console/report.h"
#include "host/about.h"
#include "host/backend.h"

static bool report_first_failure(struct enclave_engine *engine, ss_status status, const char *text)
{
    ss_status none = SS_OK;

    if (!status || !atomic_compare_exchange_strong(&engine->failure, &none, status))
        return false;
    if (*text)
        report_failure(status, "%s", text);
    else
        report_failure(status, "the enclave failed or crashed (status %d): run `sqlshield doctor`", status);
    return true;
}

static void check_running(struct enclave_engine *engine, ss_status status, const char *text)
{
    if (!report_first_failure(engine, status, text))
        return;
    if (status == SS_VIOLATION)
        report("The server stays up, but only to tell its clients so. Stop it, and see `sqlshield log`.");
    else
        kill(getpid(), SIGTERM);
}

static bool work(struct hub_engine *engine, struct shift shift)
{
    uint32_t wants_settling = 0;
    ss_status status =
        ECALL(IMAGE_PRODUCT, ecall_server_work, shift.idle_spins, shift.links_max, &wants_settling);

    check_running((struct enclave_engine *)engine, status, "");
    return wants_settling;
}

/* Once for each outage. Only the settling thread comes here. */
static void report_reach(struct enclave_engine *engine, const char *trouble)
{
    if (*trouble && !engine->lacks_keeper)
        report("Warning: every request is refused for now, because %s", trouble);
    else if (!*trouble && engine->lacks_keeper)
        report("The keeper answers again.");
    engine->lacks_keeper = *trouble;
}

static void settle(struct hub_engine *engine, bool is_tick)
{
    char text[SS_MESSAGE_MAX] = "";
    ss_status status = ECALL(IMAGE_PRODUCT, ecall_server_settle, is_tick, text, sizeof text);

    if (!status)
        report_reach((struct enclave_engine *)engine, text);
    check_running((struct enclave_engine *)engine, status, text);
}

static ss_status make_quote(uint8_t **quote, size_t *size, struct ss_error *error)
{
    uint8_t target[SGX_TARGET_INFO_BYTES], report[SGX_REPORT_BYTES];

    if (quote_target(target, error))
        return error->status;
    if (ECALL(IMAGE_PRODUCT, ecall_server_report, target, report))
        return ss_fail(error, SS_HOST, "the enclave gave no report: run `sqlshield doctor`");
    return quote_create(report, quote, size, error);
}

ss_status engine_start(struct enclave_engine *engine, struct board *board)
{
    uint8_t *quote = NULL;
    size_t size = 0;
    struct ss_error error;

    engine->engine = (struct hub_engine){ work, settle };
    if (backend_needs_sgx() && make_quote(&quote, &size, &error)) {
        report("Warning: this server cannot attest, so clients can only pin its key: %s", error.message);
        size = 0;
    }

    ss_status status = ECALL(IMAGE_PRODUCT, ecall_server_start, board, size ? quote : NULL, size);

    free(quote);
    report_first_failure(engine, status, "");
    return status;
}

ss_status engine_stop(struct enclave_engine *engine)
{
    char text[SS_MESSAGE_MAX] = "";
    ss_status status = ECALL(IMAGE_PRODUCT, ecall_server_stop, text, sizeof text);

    if (!status && *text)
        report("%s", text);
    report_first_failure(engine, status, text);
    return engine->failure;
}
