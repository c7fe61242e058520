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
    return has_signed(approval->owner, approved, sizeof *approved, approval->signature);
}
