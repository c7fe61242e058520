/* caller.h (keeper): one connection's requests, apart from how they travel (docs/keeper.md). One thread at a
 * time. Every request is judged by the account as it then stands, so a change reaches open connections. */
#pragma once

#include "attest/attest.h"
#include "keeper/account.h"

struct caller {
    /* Set these, and zero the rest. */
    struct ledger *ledger;
    const struct policy *policy; /* NULL if there is none */
    uint8_t binding[KEEPER_BINDING_BYTES];

    bool is_admitted;
    char name[KEPT_NAME_BYTES_MAX + 1];
    uint8_t id[DATABASE_ID_BYTES], token[KEEPER_TOKEN_BYTES], host[PUBLIC_KEY_BYTES];
    uint8_t measurement[BUILD_BYTES]; /* from the quote if the account attests, else the caller's word */
    bool is_debug;
    struct account account; /* as last read or written; it may be out of date */
    const char *news;       /* NULL, or what the last request did that an operator would want to hear of */
};

/* Appends the reply's fields. SS_VIOLATION is a conflict with the account, and SS_HOST leaves the outcome
 * unknown. */
ss_status caller_answer(struct caller *caller, enum keeper_request type, struct reader *request,
                        struct writer *reply, struct ss_error *error);

/* admission.c */
ss_status greet_caller(struct caller *caller, struct reader *request, struct writer *reply,
                       struct ss_error *error);
/* By the account that the caller has. */
ss_status check_admission(const struct caller *caller, struct ss_error *error);
ss_status refuse_malformed(struct ss_error *error);
