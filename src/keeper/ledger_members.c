#include "keeper/ledger_members.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "host/disk.h"
#include "link/network.h"

#define PLAIN "http://"
#define SECURE "https://"
#define OURS "tcp://"

static bool has_scheme(const char *text, const char *scheme)
{
    return strncasecmp(text, scheme, strlen(scheme)) == 0;
}

/* No other name counts, as its address could change. libcurl answers for localhost without asking. */
static bool is_loopback(const char *host)
{
    struct sockaddr_in four = { .sin_family = AF_INET };
    struct sockaddr_in6 six = { .sin6_family = AF_INET6 };

    if (inet_pton(AF_INET, host, &four.sin_addr) == 1)
        return network_is_loopback((struct sockaddr *)&four);
    if (inet_pton(AF_INET6, host, &six.sin6_addr) == 1)
        return network_is_loopback((struct sockaddr *)&six);
    return strcmp(host, "localhost") == 0;
}

/* Past the scheme it is one of our own URLs, but that the port must be there. */
static bool parse(const char *rest, struct url *url)
{
    char text[PATH_MAX];
    struct ss_error in_other_terms;
    const char *colon = strrchr(rest, ':');

    return colon && !strchr(colon, ']') && format_path(text, OURS "%s", rest) &&
           url_parse(text, url, &in_other_terms) == SS_OK;
}

static ss_status check_url(const char *text, bool has_ca, struct url_text *checked, struct ss_error *error)
{
    bool is_secure = has_scheme(text, SECURE);
    const char *scheme = is_secure ? SECURE : PLAIN;
    struct url url;

    if (!has_scheme(text, scheme) || !parse(text + strlen(scheme), &url))
        return ss_fail(error, SS_INVALID,
                       "bad URL for etcd: write https://HOST:PORT, as in https://etcd1:2379");
    snprintf(checked->text, sizeof checked->text, "%s%.*s", scheme, URL_BYTES - (int)sizeof SECURE,
             url_format(&url).text + strlen(OURS));
    if (!is_secure && !is_loopback(url.host))
        return ss_fail(error, SS_INVALID,
                       "%s would carry keys unencrypted; use https://, as http:// is only for loopback",
                       checked->text);
    if (is_secure && !has_ca)
        return ss_fail(error, SS_INVALID,
                       "%s needs --etcd-ca FILE, the authority that signed etcd's certificates",
                       checked->text);
    return SS_OK;
}

static bool can_read(const char *path, const char *action, struct ss_error *error)
{
    if (!path)
        return true;
    int descriptor = open_regular(path, O_RDONLY);

    if (descriptor < 0)
        disk_fail(error, action, path);
    close_quietly(descriptor);
    return descriptor >= 0;
}

ss_status members_check(const struct ledger_settings *settings, struct url_text urls[MEMBERS_MAX],
                        struct ss_error *error)
{
    if (settings->etcd_url_count > MEMBERS_MAX)
        return ss_fail(error, SS_INVALID, "there are too many URLs for etcd; give %d at most", MEMBERS_MAX);
    if (!settings->etcd_certificate != !settings->etcd_key)
        return ss_fail(error, SS_INVALID, "--etcd-cert and --etcd-key go together; give both");
    for (size_t i = 0; i < settings->etcd_url_count; i++)
        if (check_url(settings->etcd_urls[i], settings->etcd_ca, &urls[i], error) != SS_OK)
            return SS_INVALID;
    return can_read(settings->etcd_ca, "read --etcd-ca", error) &&
                   can_read(settings->etcd_certificate, "read --etcd-cert", error) &&
                   can_read(settings->etcd_key, "read --etcd-key", error)
               ? SS_OK
               : SS_HOST;
}
