#include "link/url.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define NAME_CHARACTERS LETTERS DIGITS "._-"
#define FORMS "tcp://HOST:PORT, rdma://HOST:PORT or shm://NAME"

static const char *const SCHEMES[] = {
    [LINK_TCP] = "tcp://", [LINK_SHM] = "shm://", [LINK_RDMA] = "rdma://"
};

bool is_url(const char *text)
{
    return strspn(text, LETTERS) > 0 && strncmp(text + strspn(text, LETTERS DIGITS "+.-"), "://", 3) == 0;
}

/* Each parser returns NULL, or what is wrong. */
static const char *parse_name(const char *text, struct url *url)
{
    size_t size = strspn(text, NAME_CHARACTERS);

    if (size == 0 || size > URL_NAME_MAX || text[size] != '\0')
        return "the name after shm:// is 1 to 64 letters, digits, dots, hyphens and underscores";
    memcpy(url->host, text, size);
    return NULL;
}

static const char *parse_port(const char *text, struct url *url)
{
    url->port = DEFAULT_PORT;
    if (*text == ':') {
        size_t digits = strspn(++text, DIGITS);
        unsigned long port = strtoul(text, NULL, 10);

        if (digits == 0 || port > UINT16_MAX)
            return "the port is a number from 0 to 65535";
        url->port = (uint16_t)port;
        text += digits;
    }
    return *text == '\0' || strcmp(text, "/") == 0 ? NULL : "only a host and a port follow the scheme";
}

/* The shortest spelling, so that one address has one name. A zone such as %eth0 is kept. */
static const char *parse_ipv6(const char *text, struct url *url)
{
    char written[INET6_ADDRSTRLEN] = "", shortest[INET6_ADDRSTRLEN];
    struct in6_addr address;
    size_t size = strcspn(text, "%]");
    const char *zone = text + size;
    size_t zone_size = *zone == '%' ? 1 + strspn(zone + 1, NAME_CHARACTERS) : 0;

    if (size < sizeof written)
        memcpy(written, text, size);
    if (inet_pton(AF_INET6, written, &address) != 1 || zone[zone_size] != ']' || zone_size == 1 ||
        zone_size > URL_NAME_MAX)
        return "brackets hold an IPv6 address, as in tcp://[::1]:7433";
    inet_ntop(AF_INET6, &address, shortest, sizeof shortest);
    snprintf(url->host, sizeof url->host, "%s%.*s", shortest, (int)zone_size, zone);
    return parse_port(zone + zone_size + 1, url);
}

static const char *parse_host(const char *text, struct url *url)
{
    size_t size = strspn(text, NAME_CHARACTERS);

    if (strchr(text, '@'))
        return "it holds no user or password; give the user with --user";
    if (*text == '[')
        return parse_ipv6(text + 1, url);
    if (strchr(text, ':') != strrchr(text, ':'))
        return "an IPv6 address goes in brackets, as in tcp://[::1]:7433";
    if (size == 0)
        return "a host follows the scheme, as in tcp://localhost:7433; 0.0.0.0 listens on every address";
    if (size >= sizeof url->host)
        return "the host's name is too long";
    for (size_t i = 0; i < size; i++) /* not tolower, which follows the locale */
        url->host[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    return parse_port(text + size, url);
}

/* The text is not repeated: it may hold a password, or bytes that a terminal would act on. */
ss_status url_parse(const char *text, struct url *url, struct ss_error *error)
{
    const char *fault = "write " FORMS;

    *url = (struct url){ 0 };
    for (enum link_kind kind = LINK_TCP; kind <= LINK_RDMA; kind++) {
        size_t size = strlen(SCHEMES[kind]);

        if (strncasecmp(text, SCHEMES[kind], size) == 0) {
            url->kind = kind;
            fault = kind == LINK_SHM ? parse_name(text + size, url) : parse_host(text + size, url);
        }
    }
    return fault ? ss_fail(error, SS_INVALID, "bad URL: %s", fault) : SS_OK;
}

struct url_text url_format(const struct url *url)
{
    struct url_text result;
    bool is_ipv6 = strchr(url->host, ':') != NULL;

    if (url->kind == LINK_SHM)
        snprintf(result.text, sizeof result.text, "%s%s", SCHEMES[url->kind], url->host);
    else
        snprintf(result.text, sizeof result.text, "%s%s%s%s:%u", SCHEMES[url->kind], is_ipv6 ? "[" : "",
                 url->host, is_ipv6 ? "]" : "", url->port);
    return result;
}
