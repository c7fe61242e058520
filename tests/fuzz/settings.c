/* settings.c: the small formats: what people type and edit, quotes, and the violation log. The first byte
 * chooses the parser. */
#include <sys/stat.h>

#include "attest/policy.h"
#include "channel/known_servers.h"
#include "cli/policy.h"
#include "cli/since.h"
#include "fuzz/support/sandbox.h"
#include "host/event_log.h"
#include "host/key_files.h"
#include "serve/config_file.h"

static struct ss_error error;

void set_up_target(void)
{
    sandbox_prepare();
}

static void parse_word(struct reader input)
{
    char *text = input_text(input);
    const struct vme_mode *mode = NULL;
    uint8_t key[PUBLIC_KEY_BYTES];
    struct url url, again;
    struct secret secret;
    uint64_t number = 0;
    int64_t time = 0;

    if (!url_parse(text, &url, &error))
        require(!url_parse(url_format(&url).text, &again, &error) && !strcmp(url.host, again.host) &&
                url.port == again.port);
    require(parse_size(text, "size", 1, GIB, &number, &error) || (number >= 1 && number <= GIB));
    parse_duration(text, &number, &error);
    parse_since(text, &time);
    parse_vme_mode(text, &mode, &error);
    public_key_parse(text, key, &error);
    recovery_key_parse(text, &secret, &error);
    free(text);
}

static void parse_quote(struct reader input)
{
    struct claims claims;

    quote_parse(input.next, input.left, &claims, &error);
}

static void parse_attestation_policy(struct reader input)
{
    struct policy *policy = NULL;

    sandbox_put("input", input);
    policy_load("input", &policy, &error);
    policy_free(policy);
}

static void parse_configuration(struct reader input)
{
    static const char *const unflagged[SERVE_SETTING_COUNT];
    struct serve_settings settings = serve_defaults();

    sandbox_put("input", input);
    read_config_file("input", unflagged, &settings, &error);
}

static void parse_key_file(struct reader input)
{
    struct secret secret;

    sandbox_put("input", input);
    key_file_read("input", &secret, &error);
}

static void parse_shares(struct reader input)
{
    char *arguments[] = { (char[]){ "policy" }, (char[]){ "combine" }, (char[]){ "input" }, NULL };

    sandbox_put("input", input);
    policy_main(COUNT_OF(arguments) - 1, arguments);
}

static void parse_known_servers(struct reader input)
{
    const struct url url = { LINK_TCP, "db.example", DEFAULT_PORT };
    uint8_t fingerprint[FINGERPRINT_BYTES] = { 1 }, recalled[FINGERPRINT_BYTES];
    bool is_known = false;

    mkdir("home", 0700);
    sandbox_put("home/known_servers", input);
    known_server_recall(&url, recalled, &is_known, &error);
    if (!known_server_remember(&url, fingerprint, &error))
        require(!known_server_recall(&url, recalled, &is_known, &error) && is_known &&
                !memcmp(recalled, fingerprint, sizeof recalled));
}

static void parse_violation_log(struct reader input)
{
    struct event_list list = { 0 };

    mkdir("home", 0700);
    mkdir("home/logs", 0700);
    sandbox_put("home/logs/violations.log", input);
    event_log_add("a.db", NULL, &(struct event){ .kind = EVENT_MODIFIED }, &error);
    event_log_read(NULL, 0, &list, &error);
    event_list_free(&list);
}

void try_input(struct reader input)
{
    static void (*const parsers[])(struct reader) = {
        parse_word,     parse_quote,  parse_attestation_policy, parse_configuration,
        parse_key_file, parse_shares, parse_known_servers,      parse_violation_log,
    };
    size_t parser = read_u8(&input) % COUNT_OF(parsers);

    sandbox_enter();
    parsers[parser](input);
    sandbox_leave();
}
