/* Identities, known servers, and which servers are accepted. A quote here is genuine if it is its data. */
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include "channel/known_servers.h"
#include "channel/trust.h"
#include "host/record.h"
#include "support/temporary_home.h"

#define URL "tcp://db.example:7433"
#define KNOWN_SERVERS "home/known_servers"

static struct ss_error error;

ss_status policy_load(const char *path, struct policy **policy, struct ss_error *failure)
{
    static char any_policy;

    (void)failure;
    *policy = path ? (struct policy *)&any_policy : NULL;
    return SS_OK;
}

void policy_free(struct policy *policy)
{
    (void)policy;
}

ss_status quote_check(const struct policy *policy, const uint8_t *quote, size_t size,
                      const uint8_t data[QUOTE_DATA_BYTES], struct ss_error *failure)
{
    assert_non_null(policy);
    return size == QUOTE_DATA_BYTES && memcmp(quote, data, size) == 0
               ? SS_OK
               : ss_fail(failure, SS_REFUSED, "bad quote");
}

TEST(keys_and_fingerprints_are_not_taken_for_each_other)
{
    const uint8_t bytes[PUBLIC_KEY_BYTES] = { 0xab, 1, [31] = 0xff };
    uint8_t parsed[PUBLIC_KEY_BYTES];
    struct key_text key = public_key_format(bytes), fingerprint = fingerprint_format(bytes);
    char text[200];

    snprintf(text, sizeof text, " \tSHA256:AB%.20s\r\n  %s\n", fingerprint.text + 9, fingerprint.text + 29);
    assert_ok(fingerprint_parse(text, parsed, &error));
    assert_memory_equal(parsed, bytes, sizeof bytes);
    assert_ok(public_key_parse(key.text, parsed, &error));
    assert_int_equal(public_key_parse(fingerprint.text, parsed, &error), SS_INVALID);
    assert_contains(error.message, "that is a server's fingerprint");
    assert_int_equal(fingerprint_parse(key.text, parsed, &error), SS_INVALID);
    assert_contains(error.message, "that is a user's public key");
    assert_int_equal(public_key_parse(strchr(key.text, ':') + 1, parsed, &error), SS_INVALID);
    for (int size = 0; size < 150; size++) {
        snprintf(text, sizeof text, "ed25519:%.*d", size, 0);
        assert_int_equal(public_key_parse(text, parsed, &error), size == 64 ? SS_OK : SS_INVALID);
    }
}

static int make_and_note_identity(int index)
{
    uint8_t key[PUBLIC_KEY_BYTES];
    bool is_new = false;

    (void)index;
    if (identity_public_key(NULL, key, &is_new, &error))
        return 100;
    put_text(public_key_format(key).text, "");
    return is_new;
}

TEST(racers_agree_on_one_private_identity)
{
    EVP_PKEY *key = NULL;
    uint8_t bytes[PUBLIC_KEY_BYTES];

    assert_ok(identity_load(NULL, &key, &error));
    assert_true(!key && count_files("home") == 0);
    assert_int_equal(sum_in_processes(8, make_and_note_identity), 1);
    assert_int_equal(count_files("ed25519:*"), 1);
    assert_int_equal(status_of("home/identity.pem").st_mode & 0777, 0600);
    assert_ok(identity_load(NULL, &key, &error));
    assert_true(public_bytes_of(key, bytes));
    assert_int_equal(count_files(public_key_format(bytes).text), 1);
    EVP_PKEY_free(key);
}

static void put_key(const char *path, EVP_PKEY *key, const EVP_CIPHER *cipher)
{
    FILE *file = fopen(path, "w");

    assert_true(PEM_write_PrivateKey(file, key, cipher, (const uint8_t *)"secret", 6, NULL, NULL));
    fclose(file);
    EVP_PKEY_free(key);
}

TEST(what_is_no_identity_is_refused_and_left_alone)
{
    const char *const paths[] = { "text", "other-kind", "encrypted" };
    uint8_t bytes[PUBLIC_KEY_BYTES];
    EVP_PKEY *key = NULL;
    bool is_new = false;

    put_text("text", "precious");
    put_key("other-kind", EVP_PKEY_Q_keygen(NULL, NULL, "X25519"), NULL);
    put_key("encrypted", EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"), EVP_aes_256_cbc());
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_int_equal(identity_public_key(paths[i], bytes, &is_new, &error), SS_REFUSED);
        assert_contains(error.message, "is not an identity");
    }
    assert_file_holds("text", "precious");
    assert_int_equal(identity_load("missing", &key, &error), SS_REFUSED);
    assert_int_equal(count_files("missing"), 0);
}

static const struct url *url_of(const char *text)
{
    static struct url url;

    assert_ok(url_parse(text, &url, &error));
    return &url;
}

static ss_status remember(const char *url, int first_byte)
{
    return known_server_remember(url_of(url), (uint8_t[FINGERPRINT_BYTES]){ (uint8_t)first_byte }, &error);
}

/* The fingerprint's first byte, or -1. */
static int recall(const char *url)
{
    uint8_t fingerprint[FINGERPRINT_BYTES];
    bool is_known = false;

    assert_ok(known_server_recall(url_of(url), fingerprint, &is_known, &error));
    return is_known ? fingerprint[0] : -1;
}

TEST(spellings_of_this_machine_find_each_other)
{
    const char *const same[] = { "tcp://LocalHost", "tcp://127.0.0.1:7433", "tcp://[::1]", "tcp://0.0.0.0",
                                 "tcp://[::]" };

    for (int i = 0; i < (int)COUNT_OF(same); i++) {
        assert_ok(remember(same[i], i));
        for (size_t j = 0; j < COUNT_OF(same); j++)
            assert_int_equal(recall(same[j]), i);
    }
    assert_true(recall("tcp://localhost:1") == -1 && recall("rdma://localhost") == -1 && recall(URL) == -1);
    assert_ok(known_server_forget(url_of(same[1]), &error));
    assert_int_equal(recall(same[0]), -1);
}

#define ZEROES "00000000000000000000000000000000000000000000000000000000000000"

TEST(what_a_user_wrote_is_read_and_kept)
{
    uint8_t fingerprint[FINGERPRINT_BYTES];
    bool is_known = true;

    mkdir("home", 0700);
    put_text(KNOWN_SERVERS, "# mine\n\n  tcp://DB.example\tSHA256:01" ZEROES " # office\r\nnonsense\n"
                            "shm://torn sha256:12\n" URL " sha256:02" ZEROES "\nshm://last sha256:03" ZEROES);
    assert_true(recall(URL) == 1 && recall("shm://last") == 3);
    assert_int_equal(known_server_recall(url_of("shm://torn"), fingerprint, &is_known, &error), SS_REFUSED);
    assert_contains(error.message, "known_servers, line 5");
    assert_ok(remember(URL, 4));
    assert_file_holds(KNOWN_SERVERS, "# mine\n\n" URL " sha256:04" ZEROES "\nnonsense\nshm://torn sha256:12\n"
                                     "shm://last sha256:03" ZEROES "\n");
}

static const char *numbered_url(int number)
{
    static char url[32];

    snprintf(url, sizeof url, "shm://server%d", number);
    return url;
}

static int remember_numbered(int number)
{
    return remember(numbered_url(number), number) == SS_OK;
}

TEST(concurrent_writers_lose_no_line)
{
    assert_int_equal(sum_in_processes(12, remember_numbered), 12);
    for (int i = 0; i < 12; i++)
        assert_int_equal(recall(numbered_url(i)), i);
}

enum flaw {
    SOUND,
    NO_QUOTE,
    QUOTE_OF_ANOTHER_CHANNEL,
    QUOTE_OF_ANOTHER_SERVER,
    SELF_SIGNED,
    NO_SERVER_KEY,
    SHORT_SERVER_KEY
};

static EVP_PKEY *key_from(uint8_t seed, uint8_t public_key[PUBLIC_KEY_BYTES])
{
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, (uint8_t[32]){ seed }, 32);

    assert_true(public_bytes_of(key, public_key));
    return key;
}

static const char *pin_of(uint8_t server)
{
    static struct key_text text;
    uint8_t key[PUBLIC_KEY_BYTES], fingerprint[FINGERPRINT_BYTES];

    EVP_PKEY_free(key_from(server, key));
    text = fingerprint_format(SHA256(key, sizeof key, fingerprint));
    return text.text;
}

static void extend(X509 *certificate, const char *oid, const uint8_t *bytes, int size)
{
    char description[4 + 2 * QUOTE_DATA_BYTES + 1] = "DER:";

    hex_encode(bytes, (size_t)size, description + 4);

    X509_EXTENSION *extension = X509V3_EXT_nconf(NULL, NULL, oid, description);

    assert_true(X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

static X509 *certificate_of(uint8_t server, enum flaw flaw)
{
    uint8_t server_public[PUBLIC_KEY_BYTES], channel_public[PUBLIC_KEY_BYTES], quote[QUOTE_DATA_BYTES];
    EVP_PKEY *server_key = key_from(server, server_public), *channel_key = key_from(200, channel_public);
    X509 *certificate = X509_new();

    SHA256(channel_public, PUBLIC_KEY_BYTES, quote);
    SHA256(server_public, PUBLIC_KEY_BYTES, quote + 32);
    quote[0] ^= flaw == QUOTE_OF_ANOTHER_CHANNEL;
    quote[63] ^= flaw == QUOTE_OF_ANOTHER_SERVER;
    if (flaw != NO_SERVER_KEY)
        extend(certificate, OID_SERVER_KEY, server_public, PUBLIC_KEY_BYTES - (flaw == SHORT_SERVER_KEY));
    if (flaw != NO_QUOTE)
        extend(certificate, OID_QUOTE, quote, sizeof quote);
    assert_true(X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 0) &&
                X509_set_pubkey(certificate, channel_key) &&
                X509_sign(certificate, flaw == SELF_SIGNED ? channel_key : server_key, NULL));
    EVP_PKEY_free(server_key);
    EVP_PKEY_free(channel_key);
    return certificate;
}

static char notice[SS_MESSAGE_MAX];
static bool only_claims;

static ss_status visit(uint8_t server, enum flaw flaw, const char *pin, const char *policy)
{
    X509 *certificate = certificate_of(server, flaw);
    struct trust trust;

    assert_ok(trust_load(&trust, url_of(URL), pin, policy, &error));
    trust.only_claims = only_claims;

    ss_status status = trust_accept(&trust, certificate, &error);

    if (!status)
        trust_remember(&trust, notice);
    trust_free(&trust);
    X509_free(certificate);
    return status;
}

TEST(an_unknown_server_is_refused_until_it_is_pinned)
{
    assert_int_equal(visit(1, SOUND, NULL, NULL), SS_REFUSED);
    assert_contains(error.message, "--server-key");
    assert_contains(error.message, pin_of(1));
    assert_int_equal(visit(1, NO_QUOTE, pin_of(2), NULL), SS_REFUSED);
    assert_int_equal(recall(URL), -1);
    assert_ok(visit(1, NO_QUOTE, pin_of(1), NULL));
    assert_contains(notice, "Remembered");
    assert_ok(visit(1, NO_QUOTE, pin_of(1), NULL));
    assert_string_equal(notice, "");
    assert_ok(visit(1, NO_QUOTE, NULL, NULL));
}

TEST(a_quote_stands_in_for_a_pin_only_to_claim)
{
    assert_int_equal(visit(1, SOUND, NULL, "policy"), SS_REFUSED);
    assert_contains(error.message, "user claim");
    only_claims = true;
    assert_int_equal(visit(1, SOUND, NULL, NULL), SS_REFUSED);
    assert_int_equal(visit(1, NO_QUOTE, NULL, "policy"), SS_REFUSED);
    assert_ok(visit(1, SOUND, NULL, "policy"));
    only_claims = false;
    assert_int_equal(recall(URL), -1);
}

TEST(a_changed_key_is_refused_until_it_is_given)
{
    assert_ok(visit(1, SOUND, pin_of(1), "policy"));
    assert_contains(notice, "attested");
    assert_int_equal(visit(2, SOUND, NULL, NULL), SS_REFUSED);
    assert_int_equal(visit(2, SOUND, NULL, "policy"), SS_REFUSED);
    assert_contains(error.message, "restored, adopted");
    assert_int_equal(visit(1, SOUND, pin_of(2), "policy"), SS_REFUSED);
    assert_ok(visit(2, SOUND, pin_of(2), "policy"));
    assert_contains(notice, "in place of an earlier one");
    assert_int_equal(visit(1, SOUND, NULL, NULL), SS_REFUSED);
}

TEST(no_pin_makes_up_for_a_quote_or_a_signature)
{
    for (enum flaw flaw = NO_QUOTE; flaw <= SHORT_SERVER_KEY; flaw++) {
        assert_int_equal(visit(1, flaw, NULL, "policy"), SS_REFUSED);
        assert_int_equal(visit(1, flaw, pin_of(1), "policy"), SS_REFUSED);
        assert_contains(error.message, flaw < SELF_SIGNED ? "bad quote" : "not signed");
        assert_int_equal(visit(1, flaw, pin_of(1), NULL), flaw < SELF_SIGNED ? SS_OK : SS_REFUSED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_and_fingerprints_are_not_taken_for_each_other),
        HOME_TEST(racers_agree_on_one_private_identity),
        HOME_TEST(what_is_no_identity_is_refused_and_left_alone),
        HOME_TEST(spellings_of_this_machine_find_each_other),
        HOME_TEST(what_a_user_wrote_is_read_and_kept),
        HOME_TEST(concurrent_writers_lose_no_line),
        HOME_TEST(an_unknown_server_is_refused_until_it_is_pinned),
        HOME_TEST(a_quote_stands_in_for_a_pin_only_to_claim),
        HOME_TEST(a_changed_key_is_refused_until_it_is_given),
        HOME_TEST(no_pin_makes_up_for_a_quote_or_a_signature),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
