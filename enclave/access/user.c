#include "access/user.h"

#include <string.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "platform/backend.h"
#include "platform/untrusted.h"

/* A hash is stored only under the database's key, so this has only to slow down guesses made by logging in. A
 * memory-hard function would let strangers take the enclave's heap. */
enum {
    PASSWORD_ROUNDS = 100000
};

const char *const role_names[ROLE_LAST + 1] = { "recovery", "reader", "writer", "owner", "member" };

static bool is_name(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@-");

    return size && size <= USER_NAME_BYTES_MAX && !name[size];
}

struct credential read_credential(struct reader *request)
{
    struct credential credential = { .kind = read_u8(request) };

    credential.bytes = (const uint8_t *)read_string(request, &credential.size);
    return credential;
}

static bool is_password(struct credential credential)
{
    return credential.kind == CREDENTIAL_PASSWORD && credential.size && credential.size <= PASSWORD_BYTES_MAX;
}

static ss_status no_memory(struct ss_error *error)
{
    return ss_fail(error, SS_NOMEM, "out of trusted memory for a password: raise --heap-size");
}

static bool hash_password(const struct user *user, struct credential password, uint8_t hash[PUBLIC_KEY_BYTES])
{
    return PKCS5_PBKDF2_HMAC((const char *)password.bytes, (int)password.size, user->salt, sizeof user->salt,
                             (int)user->rounds, EVP_sha256(), PUBLIC_KEY_BYTES, hash) == 1;
}

ss_status user_create(struct user *user, const char *name, enum role role, struct credential credential,
                      struct ss_error *error)
{
    *user = (struct user){ .role = role, .kind = credential.kind, .added = (uint64_t)host_clock() };
    if (!is_name(name))
        return ss_fail(error, SS_INVALID, "a user's name is 1 to %d letters, digits, and any of _ . @ -",
                       USER_NAME_BYTES_MAX);
    if (role < ROLE_READER || role > ROLE_LAST)
        return ss_fail(error, SS_INVALID, "a role is owner, writer, reader or member");
    memcpy(user->name, name, strlen(name));
    if (credential.kind == CREDENTIAL_KEY && credential.size == PUBLIC_KEY_BYTES) {
        memcpy(user->verifier, credential.bytes, PUBLIC_KEY_BYTES);
        return SS_OK;
    }
    if (!is_password(credential))
        return ss_fail(error, SS_INVALID, "a user needs a public key, or a password of 1 to %d bytes",
                       PASSWORD_BYTES_MAX);
    user->rounds = PASSWORD_ROUNDS;
    return random_bytes(user->salt, sizeof user->salt) && hash_password(user, credential, user->verifier)
               ? SS_OK
               : no_memory(error);
}

ss_status user_check_password(const struct user *user, struct credential password, struct ss_error *error)
{
    static const struct user nobody = { .rounds = PASSWORD_ROUNDS };
    bool has_one = user && user->kind == CREDENTIAL_PASSWORD;
    uint8_t hash[PUBLIC_KEY_BYTES];

    if (!is_password(password))
        return SS_REFUSED;
    if (!hash_password(has_one ? user : &nobody, password, hash))
        return no_memory(error);
    return has_one && CRYPTO_memcmp(hash, user->verifier, sizeof hash) == 0 ? SS_OK : SS_REFUSED;
}

void write_user(struct writer *writer, const struct user *user)
{
    write_text(writer, user->name);
    write_u8(writer, (uint8_t)user->role);
    write_u8(writer, (uint8_t)user->kind);
    write_bytes(writer, user->verifier, sizeof user->verifier);
    write_bytes(writer, user->salt, sizeof user->salt);
    write_u32(writer, user->rounds);
    write_u64(writer, user->added);
}

struct user read_user(struct reader *reader)
{
    const char *name = read_string(reader, NULL);
    struct user user = { .role = read_u8(reader) };

    user.kind = read_u8(reader);
    read_into(reader, user.verifier, sizeof user.verifier);
    read_into(reader, user.salt, sizeof user.salt);
    user.rounds = read_u32(reader);
    user.added = read_u64(reader);
    reader->failed |= !is_name(name) || user.role < ROLE_READER || user.role > ROLE_LAST;
    if (!reader->failed)
        memcpy(user.name, name, strlen(name));
    return user;
}
