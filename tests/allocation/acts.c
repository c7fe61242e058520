#include "allocation/acts.h"

#include "common/payload.h"
#include "common/settings.h"
#include "simulation/host.h"
#include "support/testing.h"

enum {
    OWNER = 1,
    MEMBER = 2
};

static const struct secret owner_key = { SLOT_KEY_FILE, SECRET_KEY_BYTES, "the owner's" };
static const struct secret spare_key = { SLOT_RECOVERY, SECRET_KEY_BYTES, "a spare" };
static struct process process;
const char *last_opened;

static ss_status ask_plainly(enum frame_type type)
{
    caller_request(type);
    return caller_ask();
}

static void write_secret(struct writer *request, const struct secret *secret)
{
    write_u8(request, (uint8_t)secret->kind);
    write_string(request, secret->bytes, secret->size);
}

static struct writer *request_opening(enum frame_type type)
{
    struct writer *request = caller_request(type);

    write_u32(request, WIRE_VERSION);
    write_text(request, "");
    write_u64(request, WARM_SIZE_MIN);
    return request;
}

static ss_status open_for(const char *path, enum purpose purpose)
{
    ss_status status = caller_begin_locally();
    struct writer *request = request_opening(FRAME_OPEN_FILE);

    last_opened = path;
    write_text(request, path);
    write_u8(request, (uint8_t)purpose);
    write_secret(request, &owner_key);
    return status ? status : caller_ask();
}

static ss_status keep_file(const char *path, ss_status status)
{
    file_sync(disk_find(path), KEEPS_ALL, NULL);
    disk_sync_folder();
    return status;
}

ss_status create(const char *path)
{
    disk_create(path);
    return keep_file(path, open_for(path, PURPOSE_CREATE));
}

ss_status open_to_write(const char *path)
{
    return open_for(path, PURPOSE_WRITE);
}

ss_status verify(const char *path)
{
    ss_status status = open_for(path, PURPOSE_VERIFY);

    while (!status && !(status = ask_plainly(FRAME_VERIFY)) && heard.has_more)
        ;
    return status;
}

static ss_status copy(const char *from, enum purpose purpose, const char *to)
{
    ss_status status = open_for(from, purpose);

    disk_create(to);
    write_text(caller_request(FRAME_COPY), to);
    return status ? status : keep_file(to, caller_ask());
}

ss_status back_up_to(const char *path)
{
    return copy(DATABASE, PURPOSE_BACK_UP, path);
}

ss_status restore_to(const char *path)
{
    ss_status status = copy(BACKUP, PURPOSE_RESTORE, path);

    host.event_count -= host.event_count && host.last_event.kind == EVENT_DELIBERATE_RESTORE;
    return status;
}

ss_status serve(const char *path)
{
    const uint64_t limits[] = { 4, 2, MIB, 64 * MIB, 1000, 1000, 1000, MIB };
    ss_status status = open_for(path, PURPOSE_SERVE);
    struct writer *request = caller_request(FRAME_SERVE);
    uint8_t key[PUBLIC_KEY_BYTES];

    for (size_t i = 0; i < COUNT_OF(limits); i++)
        write_u64(request, limits[i]);
    caller_public_key(OWNER, key);
    write_u8(request, false);
    write_u32(request, 1);
    write_text(request, "owner");
    write_bytes(request, key, sizeof key);
    return status || (status = caller_ask()) ? status : caller_start_server();
}

ss_status open_in_memory(const char *text)
{
    ss_status status = caller_begin_locally();

    (void)text;
    request_opening(FRAME_OPEN);
    return status ? status : caller_ask();
}

ss_status close_database(const char *text)
{
    (void)text;
    return ask_plainly(FRAME_CLOSE);
}

ss_status sql(const char *text)
{
    write_text(caller_request(FRAME_PREPARE), text);

    ss_status status = caller_ask();
    struct writer *request = caller_request(FRAME_EXECUTE);
    write_u32(request, heard.statement);
    write_u32(request, strchr(text, '?') != NULL);
    if (strchr(text, '?'))
        write_value(request, &(struct value){ VALUE_TEXT, .bytes = text, .size = strlen(text) });
    while (!status && !(status = caller_ask()) && heard.has_more)
        write_u32(caller_request(FRAME_FETCH), heard.statement);
    return status;
}

ss_status is_refused(const char *text)
{
    ss_status status = sql(text);

    assert_int_not_equal(status, SS_OK);
    return strstr(heard.error.message, "permission denied") ? SS_OK : status;
}

ss_status add_key(const char *label)
{
    struct writer *request = caller_request(FRAME_ADD_KEY);

    write_secret(request, &spare_key);
    write_text(request, label);
    return caller_ask();
}

ss_status rotate_key(const char *slot_to_remove)
{
    write_u32(caller_request(FRAME_ROTATE_KEY), (uint32_t)(*slot_to_remove - '0'));
    return caller_ask();
}

ss_status list_keys(const char *text)
{
    (void)text;
    return ask_plainly(FRAME_LIST_KEYS);
}

static ss_status add_user(const char *name, enum credential_kind kind, const void *credential, size_t size)
{
    struct writer *request = caller_request(FRAME_ADD_USER);

    write_text(request, name);
    write_u8(request, ROLE_MEMBER);
    write_u8(request, (uint8_t)kind);
    write_string(request, credential, size);
    write_u8(request, false);
    return caller_ask();
}

ss_status add_member(const char *name)
{
    uint8_t key[PUBLIC_KEY_BYTES];

    caller_public_key(MEMBER, key);
    return add_user(name, CREDENTIAL_KEY, key, sizeof key);
}

ss_status add_password_user(const char *text)
{
    return add_user(text, CREDENTIAL_PASSWORD, text, strlen(text));
}

ss_status list_users(const char *text)
{
    (void)text;
    return ask_plainly(FRAME_LIST_USERS);
}

static ss_status present(uint8_t identity, enum purpose purpose, const char *name, enum credential_kind kind,
                         const void *credential, size_t size)
{
    ss_status status = caller_begin_as_guest(identity);
    struct writer *request = caller_request(FRAME_LOG_IN);

    write_u32(request, WIRE_VERSION);
    write_u8(request, (uint8_t)purpose);
    write_text(request, name);
    write_u8(request, (uint8_t)kind);
    write_string(request, credential, size);
    return status ? status : caller_ask();
}

static ss_status log_in(uint8_t identity, enum purpose purpose)
{
    return present(identity, purpose, "", CREDENTIAL_KEY, "", 0);
}

ss_status log_in_by_password(const char *text)
{
    return present(MEMBER, PURPOSE_WRITE, text, CREDENTIAL_PASSWORD, text, strlen(text));
}

ss_status log_in_by_spare_key(const char *text)
{
    return present(MEMBER, PURPOSE_MANAGE, text, CREDENTIAL_RECOVERY_KEY, spare_key.bytes, spare_key.size);
}

ss_status log_in_as_owner(const char *text)
{
    (void)text;
    return log_in(OWNER, PURPOSE_WRITE);
}

ss_status log_in_as_member(const char *text)
{
    (void)text;
    return log_in(MEMBER, PURPOSE_WRITE);
}

ss_status read_backup(const char *text)
{
    ss_status status = log_in(OWNER, PURPOSE_BACK_UP);

    (void)text;
    write_u64(caller_request(FRAME_READ_BACKUP), 0);
    return status ? status : caller_ask();
}

ss_status stop_server(const char *text)
{
    (void)text;
    return caller_stop_server();
}

ss_status put(const char *text)
{
    struct writer *request = caller_request(FRAME_KV_PUT);

    write_text(request, text);
    write_text(request, text);
    return caller_ask();
}

ss_status put_payload(const char *text)
{
    struct writer *request = caller_request(FRAME_KV_PUT_PAYLOAD);
    struct payload_cipher cipher = { 0 };
    struct payload_secret secret = { 0 };
    uint8_t payload[UINT8_MAX];

    caller_enclose(payload, strlen(text));
    assert_true(payload_cipher_prepare(&cipher) &&
                payload_seal(&cipher, &secret, (const uint8_t *)text, payload, strlen(text)));
    payload_cipher_free(&cipher);
    write_text(request, text);
    write_u32(request, (uint32_t)strlen(text));
    write_bytes(request, &secret, sizeof secret);
    return caller_ask();
}

ss_status get(const char *key)
{
    struct writer *request = caller_request(FRAME_KV_GET);

    write_text(request, key);
    write_u8(request, false);
    return caller_ask();
}

ss_status discard(const char *key)
{
    write_text(caller_request(FRAME_KV_DELETE), key);
    return caller_ask();
}

ss_status crash(const char *text)
{
    (void)text;
    process.killed = true;
    caller_stop_server();
    host_lose_power();
    process.killed = false;
    return SS_OK;
}

void start_machine(void)
{
    host.process = &process;
    crash("");
    host_reset(0);
    host.process = &process;
    host.key_file = &owner_key;
}
