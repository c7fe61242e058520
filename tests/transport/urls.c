#include <string.h>

#include "link/rdma_endpoint.h"
#include "transport/rig.h"

static void a_url_has_one_spelling(void **state)
{
    static const char *const urls[][2] = {
        { "tcp://db.example:1", "tcp://db.example:1" },
        { "TCP://DB.Example/", "tcp://db.example:7433" },
        { "rdma://192.0.2.1:65535", "rdma://192.0.2.1:65535" },
        { "tcp://[0:0::00A1]:0", "tcp://[::a1]:0" },
        { "tcp://[fe80::1%eth0]", "tcp://[fe80::1%eth0]:7433" },
        { "shm://Sales_2.db-a", "shm://Sales_2.db-a" },
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        struct url url = url_of(urls[i][0]);
        struct url_text text = url_format(&url);

        assert_true(is_url(urls[i][0]));
        assert_string_equal(text.text, urls[i][1]);
    }
}

static void a_bad_url_is_explained(void **state)
{
    static const char *const urls[][2] = {
        { "http://a", "tcp://HOST:PORT" },
        { "", "tcp://HOST:PORT" },
        { "tcp://", "a host" },
        { "tcp://:80", "a host" },
        { "tcp://a:", "port" },
        { "tcp://a:65536", "port" },
        { "tcp://a:-1", "port" },
        { "tcp://a:1/b", "only" },
        { "tcp://a\033b", "only" },
        { "tcp://::1", "brackets" },
        { "tcp://[::1", "brackets" },
        { "tcp://[a]", "brackets" },
        { "tcp://[::1%]", "brackets" },
        { "tcp://u:secret@a", "--user" },
        { "shm://", "name" },
        { "shm://a/b", "name" },
        { "tcp://a:18446744073709551617", "port" },
    };
    struct ss_error error;
    struct url url;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        assert_int_equal(url_parse(urls[i][0], &url, &error), SS_INVALID);
        assert_mentions(&error, urls[i][1]);
        assert_null(strstr(error.message, "secret"));
    }
}

static void names_have_a_longest_size(void **state)
{
    char host[URL_BYTES] = "tcp://", name[URL_BYTES] = "shm://";
    struct ss_error error;
    struct url url;

    (void)state;
    memset(host + 6, 'a', URL_HOST_BYTES - 1);
    memset(name + 6, 'a', URL_NAME_MAX);
    assert_int_equal(url_parse(host, &url, &error), SS_OK);
    assert_int_equal(url_parse(name, &url, &error), SS_OK);
    host[strlen(host)] = name[strlen(name)] = 'a';
    assert_int_equal(url_parse(host, &url, &error), SS_INVALID);
    assert_int_equal(url_parse(name, &url, &error), SS_INVALID);
}

static void a_path_is_not_a_url(void **state)
{
    (void)state;
    assert_true(is_url("postgresql://a"));
    assert_false(is_url("tcp:/a"));
    assert_false(is_url("./tcp://a"));
    assert_false(is_url("://a"));
    assert_false(is_url(":memory:"));
}

static void without_a_device_rdma_tells_how_to_get_one(void **state)
{
    struct url url = url_of("rdma://127.0.0.1:0");
    struct ss_error error;
    struct link *link;
    struct hub *hub;

    (void)state;
    if (rdma_require_device(&url, &error) == SS_OK)
        skip();
    assert_int_equal(link_connect(&url, PATIENCE_MILLISECONDS, &link, &error), SS_HOST);
    assert_mentions(&error, "Soft-RoCE");
    assert_int_equal(hub_create(&(struct hub_settings){ .workers = 1, .links = 1 }, &hub, &error), SS_OK);
    assert_int_equal(hub_listen(hub, &url, &error), SS_HOST);
    assert_mentions(&error, "rdma link add");
    hub_destroy(hub);
}

int run_url_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_has_one_spelling),
        cmocka_unit_test(a_bad_url_is_explained),
        cmocka_unit_test(names_have_a_longest_size),
        cmocka_unit_test(a_path_is_not_a_url),
        cmocka_unit_test(without_a_device_rdma_tells_how_to_get_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
