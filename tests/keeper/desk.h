/* desk.h: a ledger in the test's folder, in which this home's host may use the name "ward". */
#pragma once

#include "host/about.h"
#include "keeper/account.h"
#include "keeper/host_key.h"
#include "support/temporary_home.h"

bool backend_needs_sgx(void)
{
    return false;
}

static inline struct ledger *open_desk(void)
{
    struct ledger *ledger = NULL;
    struct ss_error error;

    assert_ok(ledger_open(&(struct ledger_settings){ .folder = "state" }, &ledger, &error));
    return ledger;
}

static inline void allow_ward(struct ledger *ledger, bool attests)
{
    struct account wanted = { .attests = attests, .host_count = 1 };
    struct ss_error error;
    bool is_new = false;

    assert_ok(host_key_public(wanted.hosts[0], &error));
    assert_ok(account_allow(ledger, "ward", &wanted, &is_new, &error));
}

static inline struct account ward_account(struct ledger *ledger)
{
    struct account account;
    struct ss_error error;

    assert_ok(account_read(ledger, "ward", &account, &error));
    return account;
}
