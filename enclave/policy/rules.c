#include "policy/rules.h"

#include <string.h>

#include "common/status.h"
#include "policy/compiler.h"

const char *const rule_kind_names[RULE_KINDS] = { "SELECT", "INSERT",  "UPDATE",
                                                  "DELETE", "EXECUTE", "PROCEDURE" };

void rules_free(struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        sqlite3_free(rules->list[i].object);
    sqlite3_free(rules->list);
    *rules = (struct rules){ .generation = rules->generation + 1 };
}

/* Its texts share one block, which the first owns. */
static int read_rule(sqlite3_stmt *row, struct policy_rule *rule)
{
    char **texts[] = { &rule->object, &rule->part, &rule->grantee, &rule->author, &rule->sql };
    const char *kind = (const char *)sqlite3_column_text(row, COUNT_OF(texts));
    size_t size = 0;

    for (rule->kind = 0; kind && rule->kind < RULE_KINDS && strcmp(kind, rule_kind_names[rule->kind]) != 0;)
        rule->kind++;
    for (int i = 0; i < (int)COUNT_OF(texts); i++) {
        if (!kind || !sqlite3_column_text(row, i))
            return SQLITE_NOMEM;
        size += (size_t)sqlite3_column_bytes(row, i) + 1;
    }
    if (rule->kind == RULE_KINDS)
        return SQLITE_CORRUPT; /* a later release's rule may forbid something */

    char *next = sqlite3_malloc64(size);
    for (int i = 0; next && i < (int)COUNT_OF(texts); i++) {
        size = (size_t)sqlite3_column_bytes(row, i) + 1;
        *texts[i] = memcpy(next, sqlite3_column_text(row, i), size);
        next += size;
    }
    return next ? SQLITE_OK : SQLITE_NOMEM;
}

static int append_rule(struct rules *rules, sqlite3_stmt *row)
{
    if (!(rules->count & (rules->count + 1))) { /* the room doubles */
        void *list = sqlite3_realloc64(rules->list, 2 * (rules->count + 1) * sizeof *rules->list);

        if (!list)
            return SQLITE_NOMEM;
        rules->list = list;
    }

    int code = read_rule(row, &rules->list[rules->count]);
    rules->count += !code;
    return code;
}

int rules_load(struct rules *rules, sqlite3 *db, bool has_table)
{
    sqlite3_stmt *rows = NULL;

    rules_free(rules);
    if (!has_table)
        return SQLITE_OK;

    int code =
        compile(db, BY_ENCLAVE,
                "SELECT object, part, grantee, author, sql, kind FROM main." RULES_TABLE " ORDER BY object",
                -1, &rows, NULL);
    while (!code && (code = sqlite3_step(rows)) == SQLITE_ROW)
        code = append_rule(rules, rows);

    /* While the schema loads, a step that fails says only SQLITE_ERROR, and this says why. */
    int cause = sqlite3_finalize(rows);
    code = cause ? cause : code;
    if (code != SQLITE_DONE)
        rules_free(rules);
    rules->has_table = true;
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

static size_t first_on(const struct rules *rules, const char *object)
{
    size_t low = 0, high = rules->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (sqlite3_stricmp(rules->list[middle].object, object) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool is_granted_to(const struct policy_rule *rule, const char *user)
{
    return rule->kind != RULE_PROCEDURE &&
           (sqlite3_stricmp(rule->grantee, user) == 0 || strcmp(rule->grantee, EVERYONE) == 0);
}

const struct policy_rule *find_grant(const struct rules *rules, const char *user, enum rule_kind kind,
                                     const char *object, const char *column)
{
    for (size_t i = first_on(rules, object);
         i < rules->count && sqlite3_stricmp(rules->list[i].object, object) == 0; i++) {
        const struct policy_rule *rule = &rules->list[i];

        if (rule->kind == kind && (!user || is_granted_to(rule, user)) &&
            (!column || sqlite3_stricmp(rule->part, column) == 0))
            return rule;
    }
    return NULL;
}

const struct policy_rule *find_procedure(const struct rules *rules, const char *name)
{
    return find_grant(rules, NULL, RULE_PROCEDURE, name, NULL);
}

bool has_grants(const struct rules *rules, const char *user)
{
    for (size_t i = 0; i < rules->count; i++)
        if (is_granted_to(&rules->list[i], user))
            return true;
    return false;
}
