#include "host/sgx_support.h"

#include <stddef.h>
#include <unistd.h>

const struct problem *sgx_processor_problem(const struct processor *processor)
{
    static const struct problem absent = {
        "this processor has no SGX",
        "Use a machine, or a virtual one, that offers Intel SGX; a plain `make` runs here without it."
    };
    static const struct problem disabled = {
        "SGX is turned off", "Turn it on, with memory for the EPC, in the firmware's settings."
    };
    static const struct problem old = {
        "this processor's SGX lacks Flexible Launch Control, which Linux needs",
        "Turn it on in the firmware's settings, or use a newer processor."
    };

    if (!processor->sgx)
        return &absent;
    if (!processor->sgx1 || !processor->epc_bytes)
        return &disabled;
    return processor->launch_control ? NULL : &old;
}

const struct problem *sgx_driver_problem(const char *device)
{
    static const struct problem missing = {
        "there is no " SGX_DEVICE,
        "On an SGX machine, run Linux 5.11 or later with CONFIG_X86_SGX; in a container, pass the device in."
    };
    static const struct problem closed = { "this user may not open " SGX_DEVICE,
                                           "Join its group (usermod -aG sgx USER) and log in again." };

    if (access(device, F_OK) != 0)
        return &missing;
    return access(device, R_OK | W_OK) != 0 ? &closed : NULL;
}

const struct problem *sgx_problem(void)
{
    struct processor processor = processor_probe();
    const struct problem *problem = sgx_processor_problem(&processor);

    return problem ? problem : sgx_driver_problem(SGX_DEVICE);
}
