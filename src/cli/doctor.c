/* doctor.c (untrusted): one line for each thing checked, and under each problem its fix. */
#include "cli/doctor.h"

#include <errno.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/shell_word.h"
#include "common/exit_status.h"
#include "common/self_test.h"
#include "common/settings.h"
#include "host/about.h"
#include "host/backend.h"
#include "host/home.h"
#include "host/sgx_support.h"
#include "shell/output.h"

#define MEMLOCK_FOR_RDMA (64 * MIB)

enum verdict {
    FINE,
    NOTE,    /* missing, but this build works without it */
    PROBLEM, /* this build does not */
};

/* Returns whether it is a problem. `fix` is shown unless all is fine. */
__attribute__((format(printf, 4, 5))) static bool say(enum verdict verdict, const char *topic,
                                                      const char *fix, const char *format, ...)
{
    static const char *const marks[] = { [FINE] = "ok", [NOTE] = "note", [PROBLEM] = "PROBLEM" };
    va_list arguments;

    printf("%-8s%-15s", marks[verdict], topic);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    if (verdict != FINE && fix)
        printf("%23s%s\n", "", fix);
    return verdict == PROBLEM;
}

static bool say_of_sgx(const char *topic, const struct problem *problem, const char *if_fine)
{
    if (!problem)
        return say(FINE, topic, NULL, "%s", if_fine);
    return say(backend_needs_sgx() ? PROBLEM : NOTE, topic, problem->fix, "%s", problem->cause);
}

static bool check_processor(void)
{
    struct processor processor = processor_probe();
    bool failed = say(FINE, "CPU", NULL, "%s", processor.name + strspn(processor.name, " "));

    say(processor.aes_ni ? FINE : NOTE, "AES-NI",
        "Sealing is about ten times slower without it: turn it on in the firmware or the hypervisor.",
        processor.aes_ni ? "yes" : "no");
    failed |= say_of_sgx("SGX", sgx_processor_problem(&processor), processor.sgx2 ? "SGX1 and SGX2" : "SGX1");
    failed |= say_of_sgx("SGX driver", sgx_driver_problem(SGX_DEVICE), SGX_DEVICE);
    say(processor.epc_bytes ? FINE : NOTE, "EPC", NULL, "%s",
        processor.epc_bytes ? format_size(processor.epc_bytes).text : "none, so epc_bytes is NULL");
    return failed;
}

static void check_rdma(void)
{
    struct rlimit limit = { 0 };
    glob_t devices = { 0 };

    if (glob("/sys/class/infiniband/*", 0, NULL, &devices) != 0)
        say(NOTE, "RDMA", "Only RDMA needs one: fit a card, or add Soft-RoCE with `rdma link add`.",
            "no device");
    for (size_t i = 0; i < devices.gl_pathc; i++)
        say(FINE, "RDMA", NULL, "%s", basename(devices.gl_pathv[i]));
    globfree(&devices);
    getrlimit(RLIMIT_MEMLOCK, &limit);
    say(limit.rlim_cur >= MEMLOCK_FOR_RDMA ? FINE : NOTE, "memlock limit",
        "Only RDMA locks memory: for it, set `ulimit -l unlimited` or systemd's LimitMEMLOCK=infinity.", "%s",
        limit.rlim_cur == RLIM_INFINITY ? "unlimited" : format_size(limit.rlim_cur).text);
}

static void judge_home(const char *path, const struct stat *home)
{
    char fix[2 * SS_MESSAGE_MAX];

    snprintf(fix, sizeof fix, "Whoever can enter it may get at its keys and anchors: run `chmod 700 %s`.",
             shell_word(path).text);
    if (!S_ISDIR(home->st_mode))
        say(NOTE, "home", "Database files need one: set SQLSHIELD_HOME to a folder.", "%s is not a folder",
            path);
    else if (home->st_uid != geteuid())
        say(NOTE, "home",
            "That user controls its keys and anchors: set SQLSHIELD_HOME to a folder of your own.",
            "%s belongs to another user", path);
    else if (home->st_mode & (S_IRWXG | S_IRWXO))
        say(NOTE, "home", fix, "%s is open to other users (mode %04o)", path, home->st_mode & ALLPERMS);
    else if (access(path, W_OK) != 0)
        say(NOTE, "home",
            "Databases can be read, but a commit has to move an anchor there: make it writable.",
            "%s is read-only", path);
    else
        say(FINE, "home", NULL, "%s, closed to other users", path);
}

/* A database in memory needs no home, so nothing here is a problem. */
static void check_home(void)
{
    static const char fix[] = "Database files need one: set SQLSHIELD_HOME to a folder of your own.";
    char path[PATH_MAX];
    struct ss_error error;
    struct stat home;

    if (home_path("", path, &error))
        say(NOTE, "home", fix, "%s", error.message);
    else if (stat(path, &home) == 0)
        judge_home(path, &home);
    else if (errno == ENOENT)
        say(FINE, "home", NULL, "%s, which the first database file will create", path);
    else
        say(NOTE, "home", fix, "%s: %s", path, strerror(errno));
}

static bool check_reports(uint32_t working, const uint8_t measurement[32])
{
    struct hex_text hex = hex_text(measurement, 32);

    if (working & WORKS_REPORTS && strcmp(hex.text, backend_identity()->measurement) == 0)
        return say(FINE, "reports", NULL, "the running enclave is MRENCLAVE %s", hex.text);
    return say(PROBLEM, "reports", "Build the program again.",
               "the enclave does not report this build's MRENCLAVE");
}

static bool check_enclave(void)
{
    static const char update[] = "Update the processor's microcode and Intel's SGX runtime.";
    struct ss_error error;
    uint32_t working = 0;
    uint8_t measurement[32] = { 0 };

    if (image_load(IMAGE_PRODUCT, &error))
        return say(PROBLEM, "enclave", NULL, "%s", error.message);
    if (ECALL(IMAGE_PRODUCT, ecall_self_test, &working, measurement))
        return say(PROBLEM, "enclave", update, "it loads, but does not answer");

    bool random = working & WORKS_RANDOMNESS, fast = working & WORKS_AES_NI, seals = working & WORKS_SEALING;
    bool failed = say(random ? FINE : PROBLEM, "randomness", update, random ? "works" : "fails");
    failed |= say(fast                  ? FINE
                  : backend_needs_sgx() ? PROBLEM
                                        : NOTE,
                  "OpenSSL", "It needs AES-NI, a build with assembly, and no OPENSSL_ia32cap that hides it.",
                  "%s AES-NI in trusted code", fast ? "uses" : "does not use");
    if (!backend_identity())
        return failed;
    failed |= say(seals ? FINE : PROBLEM, "sealing", update, "%s",
                  !seals                ? "fails"
                  : backend_needs_sgx() ? "works"
                                        : "works, under keys that are public");
    return check_reports(working, measurement) || failed;
}

int doctor_main(int argc, char **argv)
{
    if (argc > 1) {
        fprintf(stderr, "sqlshield %s takes no arguments\n", argv[0]);
        return EXIT_USAGE;
    }

    bool failed = check_processor();
    check_rdma();
    check_home();
    if (!failed)
        failed = check_enclave();
    printf("\nBack end: %s. %s\n", backend_name(),
           failed ? "It cannot run here, and nothing weaker takes its place." : backend_protection());
    if (!failed)
        puts("Anchors and key files in the home stop whoever controls a database's disk, but not whoever "
             "controls the home.\n"
             "A database that has a keeper has its anchor there instead, and `sqlshield verify` checks it.\n"
             "No back end hides sizes or access patterns, or stops side channels or denial of service.");
    return failed ? EXIT_ERROR : 0;
}
