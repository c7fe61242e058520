#include "common/approval.h"

#include <openssl/evp.h>

bool approved_of(struct approved *approved, const void *policy, size_t policy_size, const void *change,
                 size_t change_size)
{
    *approved = (struct approved){ .label = "sqlshield approval 1" };
    return EVP_Digest(policy, policy_size, approved->policy, NULL, EVP_sha256(), NULL) &&
           EVP_Digest(change, change_size, approved->change, NULL, EVP_sha256(), NULL);
}

bool approval_is_for(const struct approval *approval, const struct approved *approved)
{
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, approval->owner, PUBLIC_KEY_BYTES);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool holds = key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
                 EVP_DigestVerify(context, approval->signature, APPROVAL_SIGNATURE_BYTES,
                                  (const uint8_t *)approved, sizeof *approved) == 1;

    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return holds;
}
