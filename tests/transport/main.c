/* Usage: transport [URL]. Without one to listen on, it tests all that needs no RDMA device. */
#include <stdio.h>

#include "transport/rig.h"

static int run_over(const char *url)
{
    static int (*const own_tests[])(
        void) = { [LINK_TCP] = run_tcp_tests, [LINK_SHM] = run_shm_tests, [LINK_RDMA] = run_rdma_tests };

    print_message("Over %s\n", url);
    rig_url = url_of(url);
    return run_suite() + own_tests[rig_url.kind]();
}

int main(int argc, char **argv)
{
    char shm_url[URL_BYTES];

    if (argc > 1)
        return run_over(argv[1]) != 0;
    snprintf(shm_url, sizeof shm_url, "shm://transport-test-%d", getpid());
    return run_url_tests() + run_pace_tests() + run_over("tcp://127.0.0.1:0") + run_over(shm_url) != 0;
}
