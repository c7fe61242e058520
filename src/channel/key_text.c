/* key_text.c (untrusted): public keys and fingerprints as a label and 64 hexadecimal digits. */
#include <ctype.h>
#include <string.h>

#include <openssl/sha.h>

#include "channel/identity.h"
#include "host/record.h"

_Static_assert((int)PUBLIC_KEY_BYTES == (int)FINGERPRINT_BYTES, "the two differ only by their labels");

struct form {
    const char *label, *noun, *source;
};

static const struct form public_key_form = { "ed25519:", "a user's public key", "sqlshield user identity" };
static const struct form fingerprint_form = { "sha256:", "a server's fingerprint", "sqlshield serve" };

static struct key_text format(const struct form *form, const uint8_t *bytes)
{
    struct key_text result;

    hex_encode(bytes, PUBLIC_KEY_BYTES, stpcpy(result.text, form->label));
    return result;
}

/* Without white space, wherever a mail program put it. What is cut short is still too long to be valid. */
static struct key_text squeeze(const char *text)
{
    struct key_text word = { "" };

    for (size_t size = 0; *text && size + 1 < sizeof word.text; text++)
        if (!isspace((unsigned char)*text))
            word.text[size++] = *text;
    return word;
}

static bool has_label(const struct key_text *word, const struct form *form)
{
    return strncasecmp(word->text, form->label, strlen(form->label)) == 0;
}

/* The text is never repeated: it may be a secret that was pasted by mistake. */
static ss_status parse(const struct form *form, const struct form *other, const char *text, uint8_t *bytes,
                       struct ss_error *error)
{
    struct key_text word = squeeze(text);

    if (has_label(&word, form) && hex_decode(word.text + strlen(form->label), bytes, PUBLIC_KEY_BYTES))
        return SS_OK;
    if (has_label(&word, other))
        return ss_fail(error, SS_INVALID, "that is %s, not %s, which starts with %s and is printed by `%s`",
                       other->noun, form->noun, form->label, form->source);
    return ss_fail(error, SS_INVALID,
                   "that is not %s, which is %s and 64 hexadecimal digits, as `%s` prints it", form->noun,
                   form->label, form->source);
}

struct key_text public_key_format(const uint8_t key[PUBLIC_KEY_BYTES])
{
    return format(&public_key_form, key);
}

ss_status public_key_parse(const char *text, uint8_t key[PUBLIC_KEY_BYTES], struct ss_error *error)
{
    return parse(&public_key_form, &fingerprint_form, text, key, error);
}

bool fingerprint_of(const uint8_t server_key[PUBLIC_KEY_BYTES], uint8_t fingerprint[FINGERPRINT_BYTES])
{
    return SHA256(server_key, PUBLIC_KEY_BYTES, fingerprint);
}

struct key_text fingerprint_format(const uint8_t fingerprint[FINGERPRINT_BYTES])
{
    return format(&fingerprint_form, fingerprint);
}

ss_status fingerprint_parse(const char *text, uint8_t fingerprint[FINGERPRINT_BYTES], struct ss_error *error)
{
    return parse(&fingerprint_form, &public_key_form, text, fingerprint, error);
}
