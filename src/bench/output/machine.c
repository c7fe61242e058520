#include "bench/output/machine.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/settings.h"
#include "host/processor.h"

/* Keeps printable ASCII, with single spaces between its words. */
static void tidy(char *text)
{
    char *kept = text;

    for (const char *next = text; *next; next++)
        if ((*next > ' ' && *next <= '~') || (*next == ' ' && kept > text && kept[-1] != ' '))
            *kept++ = *next;
    kept[kept > text && kept[-1] == ' ' ? -1 : 0] = '\0';
}

static void read_os_name(struct machine *machine)
{
    FILE *release = fopen("/etc/os-release", "re");
    char line[256];

    while (release && fgets(line, sizeof line, release) &&
           sscanf(line, "PRETTY_NAME=\"%63[^\"]", machine->os) != 1)
        ;
    if (release)
        fclose(release);
}

void machine_probe(struct machine *machine)
{
    struct utsname system = { 0 };
    cpu_set_t usable;

    *machine = (struct machine){
        .os = "unknown",
        .cores = (unsigned)(sched_getaffinity(0, sizeof usable, &usable) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                         : CPU_COUNT(&usable)),
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)
    };
    uname(&system);
    snprintf(machine->kernel, sizeof machine->kernel, "%s %s", system.sysname, system.release);
    snprintf(machine->processor, sizeof machine->processor, "%s", processor_probe().name);
    read_os_name(machine);
    tidy(machine->processor);
    tidy(machine->os);
    tidy(machine->kernel);
    snprintf(machine->summary, sizeof machine->summary, "%s, %u %s, %s; %s, %s", machine->processor,
             machine->cores, machine->cores == 1 ? "core" : "cores", format_size(machine->memory_bytes).text,
             machine->os, machine->kernel);
}
