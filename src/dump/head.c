#include "dump/head.h"

#include "common/status.h"

static const struct {
    const char *keyword;
    enum verb verb;
} verbs[] = {
    { "INSERT", VERB_INSERT },   { "REPLACE", VERB_INSERT },    { "UPDATE", VERB_UPDATE },
    { "DELETE", VERB_DELETE },   { "CREATE", VERB_CREATE },     { "DROP", VERB_DROP },
    { "ALTER", VERB_ALTER },     { "BEGIN", VERB_BEGIN },       { "COMMIT", VERB_COMMIT },
    { "END", VERB_COMMIT },      { "ROLLBACK", VERB_ROLLBACK }, { "SAVEPOINT", VERB_SAVEPOINT },
    { "RELEASE", VERB_RELEASE }, { "PRAGMA", VERB_PRAGMA },     { "ATTACH", VERB_ATTACH },
    { "DETACH", VERB_ATTACH },   { "VACUUM", VERB_VACUUM },     { "EXPLAIN", VERB_EXPLAIN },
};

static enum verb verb_of(struct sql_token token)
{
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (token_is_keyword(token, verbs[i].keyword))
            return verbs[i].verb;
    return token.kind == TOKEN_END ? VERB_NONE : VERB_OTHER;
}

/* The verb is the first word after a closing parenthesis, other than the AS that follows a list of columns.
 */
static struct sql_token take_verb_after_with(struct text *rest)
{
    size_t depth = 0;

    for (bool after_group = false;;) {
        struct sql_token token = take_token(rest);

        if (token.kind == TOKEN_END ||
            (after_group && token.kind == TOKEN_WORD && !token_is_keyword(token, "AS")))
            return token;
        depth += token_is_keyword(token, "(");
        after_group = token_is_keyword(token, ")") && depth && !--depth;
    }
}

static void read_name(struct head *head)
{
    head->name = take_token(&head->rest);
    if (take_keyword(&head->rest, ".")) {
        head->is_outside_main |= !token_is_name(head->name, "main");
        head->name = take_token(&head->rest);
    }
}

static void read_object(struct head *head)
{
    static const char *const types[] = { "table", "index", "view", "trigger" };
    struct text *rest = &head->rest;

    head->is_outside_main = take_keyword(rest, "TEMP") || take_keyword(rest, "TEMPORARY");
    head->is_virtual = take_keyword(rest, "VIRTUAL");
    take_keyword(rest, "UNIQUE");

    struct sql_token type = take_token(rest);

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!token_is_keyword(type, types[i]))
            continue;
        if (take_keyword(rest, "IF")) {
            take_keyword(rest, "NOT");
            take_keyword(rest, "EXISTS");
        }
        head->type = types[i];
        read_name(head);
        return;
    }
    head->verb = VERB_OTHER;
}

static void read_changed_table(struct head *head)
{
    if (take_keyword(&head->rest, "OR"))
        head->overwrites = token_is_keyword(take_token(&head->rest), "REPLACE");
    take_keyword(&head->rest, head->verb == VERB_DELETE ? "FROM" : "INTO");
    read_name(head);
}

struct head read_head(struct text sql)
{
    struct sql_token first = take_token(&sql);

    while (token_is_keyword(first, ";"))
        first = take_token(&sql);

    struct head head = { .type = "table", .rest = sql };
    struct sql_token keyword = token_is_keyword(first, "WITH") ? take_verb_after_with(&head.rest) : first;

    head.verb = keyword.kind == TOKEN_END && first.kind != TOKEN_END ? VERB_OTHER : verb_of(keyword);
    head.overwrites = token_is_keyword(keyword, "REPLACE");
    switch (head.verb) {
    case VERB_INSERT:
    case VERB_UPDATE:
    case VERB_DELETE:
        read_changed_table(&head);
        break;
    case VERB_CREATE:
    case VERB_DROP:
    case VERB_ALTER:
        read_object(&head);
        break;
    case VERB_ROLLBACK:
        take_keyword(&head.rest, "TRANSACTION");
        head.verb = take_keyword(&head.rest, "TO") ? VERB_ROLLBACK_TO : VERB_ROLLBACK;
        break;
    case VERB_RELEASE:
    case VERB_SAVEPOINT:
    case VERB_PRAGMA:
        take_keyword(&head.rest, "SAVEPOINT");
        read_name(&head);
        break;
    default:
        break;
    }
    return head;
}

bool head_is(const struct head *head, enum verb verb, const char *name)
{
    return head->verb == verb && !head->is_outside_main && token_is_name(head->name, name);
}
