/* preloaded_witness.c: for LD_PRELOAD, a host that forgets nothing. In the folder that WITNESS_FOLDER names
 * it keeps, past the end of any process:
 *
 *     written-*   every byte that was written to a file, named or not, other than through stdio
 *     mapped-*    the memory that the host maps for the enclave: cold store, key-value pool and rings
 *     shared-*    the rings of a shm:// client, as they were when it let go of them */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local void *shared;

static int new_file(const char *kind)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s-XXXXXX", getenv("WITNESS_FOLDER"), kind);

    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        abort();
    return file;
}

static void keep(const char *kind, const void *bytes, size_t size)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s-%d", getenv("WITNESS_FOLDER"), kind, (int)getpid());

    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (syscall(SYS_write, file, bytes, size) != (long)size)
        abort();
    close(file);
}

static void keep_if_for_a_file(int file, const void *bytes, size_t size)
{
    struct stat status;

    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        keep("written", bytes, size);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    keep_if_for_a_file(fd, buf, n);
    return syscall(SYS_write, fd, buf, n);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    keep_if_for_a_file(fd, buf, n);
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return pwrite(fd, buf, n, offset);
}

/* An allocator's memory, and the simulator's enclave, are mapped with other flags. */
void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    int file = flags == (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE) && !addr ? new_file("mapped") : -1;

    if (file >= 0 && ftruncate(file, (off_t)len) != 0)
        abort();

    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    void *start = (void *)syscall(SYS_mmap, addr, len, prot, file < 0 ? flags : MAP_SHARED,
                                  file < 0 ? fd : file, offset);
    if (file >= 0)
        close(file);
    if (flags == MAP_SHARED && prot & PROT_WRITE)
        shared = start;
    return start;
}

int munmap(void *addr, size_t len)
{
    if (addr && addr == shared) {
        keep("shared", addr, len);
        shared = NULL;
    }
    return (int)syscall(SYS_munmap, addr, len);
}
