#include "policy/policy.h"

#include <stdio.h>

#include "sql/connection.h"
#include "sql/listing.h"

struct policy *policy_of(sqlite3 *db)
{
    struct connection *connection = connection_of(db);

    return connection ? &connection->policy : NULL;
}

struct actor author_of(const struct policy_rule *rule)
{
    struct actor author = { .holds_key = !*rule->author, .role = ROLE_OWNER };

    snprintf(author.user, sizeof author.user, "%s", rule->author);
    return author;
}

bool shares_errors(const struct policy *policy, const struct actor *definer)
{
    return policy->session.holds_key || policy->blames_session ||
           (policy->session.role == ROLE_OWNER && sqlite3_stricmp(policy->session.user, definer->user) == 0);
}

bool policy_encrypts(const struct policy *policy)
{
    return vme_stats(policy->database->vme).mode.encrypts;
}

static void list_text_or_null(struct writer *rows, const char *text)
{
    if (*text)
        list_text(rows, text);
    else
        write_value(rows, &(struct value){ .type = VALUE_NULL });
}

static ss_status list_grants(void *context, struct writer *rows, struct ss_error *error)
{
    const struct policy *policy = context;

    (void)error;
    for (size_t i = 0; i < policy->rules.count; i++) {
        const struct policy_rule *rule = &policy->rules.list[i];

        if (policy->session.role == ROLE_MEMBER ? !is_granted_to(rule, policy->session.user)
                                                : rule->kind == RULE_PROCEDURE)
            continue;
        list_text(rows, rule->grantee);
        list_text(rows, rule_kind_names[rule->kind]);
        list_text(rows, rule->object);
        list_text_or_null(rows, rule->part);
        list_text_or_null(rows, rule->author);
    }
    return SS_OK;
}

static ss_status list_procedures(void *context, struct writer *rows, struct ss_error *error)
{
    const struct policy *policy = context;
    bool is_member = policy->session.role == ROLE_MEMBER;

    (void)error;
    for (size_t i = 0; i < policy->rules.count; i++) {
        const struct policy_rule *rule = &policy->rules.list[i];

        if (rule->kind != RULE_PROCEDURE || (is_member && !find_grant(&policy->rules, policy->session.user,
                                                                      RULE_EXECUTE, rule->object, NULL)))
            continue;
        list_text(rows, rule->object);
        list_text(rows, rule->part);
        list_text_or_null(rows, rule->author);
        list_text_or_null(rows, is_member ? "" : rule->sql);
    }
    return SS_OK;
}

static void current_user(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const struct policy *policy = sqlite3_user_data(call);

    (void)count, (void)arguments;
    if (*policy->session.user)
        sqlite3_result_text(call, policy->session.user, -1,
                            SQLITE_TRANSIENT); /* NOLINT(performance-no-int-to-ptr) */
}

int register_policy(sqlite3 *db, struct policy *policy)
{
    static const struct listing grants = { "sqlshield_grants",
                                           "CREATE TABLE x(grantee, privilege, object, column_name, grantor)",
                                           5, list_grants };
    static const struct listing procedures = { "sqlshield_procedures",
                                               "CREATE TABLE x(name, parameters, definer, body)", 4,
                                               list_procedures };
    int code = register_public_listing(db, &grants, policy);

    if (!code)
        code = register_public_listing(db, &procedures, policy);
    return code ? code
                : sqlite3_create_function(db, "current_user", 0, SQLITE_UTF8 | SQLITE_INNOCUOUS, policy,
                                          current_user, NULL, NULL);
}
