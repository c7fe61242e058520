#include "link/shm_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "link/network.h"

static const char GREETING[] = "sqlshield shm 1";

_Static_assert(sizeof(struct ring_pair) == 135168 && offsetof(struct ring_pair, client_sleeps) == 131392,
               "another layout needs another greeting");

struct parcel {
    char greeting[sizeof GREETING];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec part;
};

static struct msghdr message_of(struct parcel *parcel)
{
    *parcel = (struct parcel){ .part = { parcel->greeting, sizeof parcel->greeting } };
    return (struct msghdr){ .msg_iov = &parcel->part,
                            .msg_iovlen = 1,
                            .msg_control = parcel->control,
                            .msg_controllen = CMSG_LEN(sizeof(int)) };
}

socklen_t shm_address(const struct url *url, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };

    int size = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "sqlshield/%.*s", URL_NAME_MAX,
                        url->host);

    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size);
}

bool shm_hand_over(int socket, int memory)
{
    struct parcel parcel;
    struct msghdr message = message_of(&parcel);
    struct cmsghdr *header = (struct cmsghdr *)parcel.control;

    memcpy(parcel.greeting, GREETING, sizeof GREETING);
    header->cmsg_len = CMSG_LEN(sizeof memory);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &memory, sizeof memory);
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof GREETING;
}

/* Touching a file that has shrunk would raise SIGBUS. */
static int map_rings(int memory, struct ring_pair **rings)
{
    struct stat about;
    int seals = fcntl(memory, F_GET_SEALS);

    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory, &about) != 0 ||
        about.st_size != sizeof **rings)
        return EPROTO;

    void *mapped = mmap(NULL, sizeof **rings, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (mapped == MAP_FAILED)
        return errno;
    *rings = mapped;
    return 0;
}

int shm_take_over(int socket, struct ring_pair **rings)
{
    struct parcel parcel;
    struct msghdr message = message_of(&parcel);
    ssize_t size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    const struct cmsghdr *header = (struct cmsghdr *)parcel.control;
    int memory;

    if (size <= 0)
        return size == 0 || errno == ECONNRESET ? EUSERS : errno;
    if (header->cmsg_type != SCM_RIGHTS || header->cmsg_len != CMSG_LEN(sizeof memory))
        return message.msg_flags & MSG_CTRUNC ? EMFILE : EPROTO;
    memcpy(&memory, CMSG_DATA(header), sizeof memory);

    bool is_known = size == sizeof GREETING && memcmp(parcel.greeting, GREETING, sizeof GREETING) == 0;
    int reason = is_known ? map_rings(memory, rings) : EPROTO;

    close(memory);
    return reason;
}

/* A full socket has rung enough. */
bool doorbell_ring(int socket)
{
    return send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1 || is_transient(errno);
}

bool doorbell_answer(int socket)
{
    char rings[256];
    ssize_t size = recv(socket, rings, sizeof rings, MSG_DONTWAIT);

    return size > 0 || (size < 0 && is_transient(errno));
}
