#include "proxy/command.h"

#include <ctype.h>
#include <string.h>

#include "common/status.h"
#include "proxy/words.h"

#define USE_A_PORTAL "set the driver's fetch size instead"

/* The tag is the first word, unless one is given. */
static const struct {
    const char *words;
    enum pg_verb verb;
    const char *tag, *advice;
} verbs[] = {
    { "SELECT VALUES", PG_SELECT, "SELECT", NULL },
    { "INSERT REPLACE", PG_CHANGE, "INSERT 0", NULL },
    { "UPDATE DELETE", PG_CHANGE, NULL, NULL },
    { "BEGIN", PG_BEGIN, NULL, NULL },
    { "START", PG_BEGIN, "START TRANSACTION", NULL },
    { "COMMIT END", PG_COMMIT, "COMMIT", NULL },
    { "ROLLBACK ABORT", PG_ROLLBACK, "ROLLBACK", NULL },
    { "CALL", PG_CALL, NULL, NULL },
    { "SAVEPOINT RELEASE", PG_SAVEPOINT, NULL, NULL },
    { "PRAGMA VACUUM ATTACH DETACH EXPLAIN", PG_UPKEEP, NULL, NULL },
    { "SHOW", PG_SHOW, NULL, NULL },
    { "SET", PG_SET, NULL, NULL },
    { "RESET", PG_RESET, NULL, NULL },
    { "DEALLOCATE", PG_DEALLOCATE, NULL, NULL },
    { "DISCARD", PG_DISCARD, NULL, NULL },
    { "UNLISTEN", PG_UNLISTEN, NULL, NULL },
    { "COPY", PG_UNSUPPORTED, NULL, "use INSERT and SELECT, or `sqlshield import`" },
    { "LISTEN NOTIFY", PG_UNSUPPORTED, NULL, "poll a table instead" },
    { "DECLARE FETCH MOVE CLOSE", PG_UNSUPPORTED, NULL, USE_A_PORTAL },
    { "PREPARE EXECUTE", PG_UNSUPPORTED, NULL, "use the driver's prepared statements" },
    { "TRUNCATE", PG_UNSUPPORTED, NULL, "use DELETE" },
    { "LOCK", PG_UNSUPPORTED, NULL, "use BEGIN IMMEDIATE" },
    { "DO", PG_UNSUPPORTED, NULL, "use CREATE PROCEDURE and CALL" },
    { "COMMENT", PG_UNSUPPORTED, NULL, "put an SQL comment in the definition" },
};

static void add_to_tag(struct pg_command *command, struct sql_token word)
{
    size_t size = strlen(command->tag);

    if (word.kind != TOKEN_WORD || size + word.text.size + 1 >= sizeof command->tag)
        return;
    if (size)
        command->tag[size++] = ' ';
    for (size_t i = 0; i < word.text.size; i++)
        command->tag[size++] = (char)toupper((unsigned char)word.text.bytes[i]);
}

/* A table of the WITH clause may be called REPLACE, so the verb is the word after a closing parenthesis. */
static struct sql_token take_main_verb(struct text *rest)
{
    while (pg_skip_to(rest, "(")) {
        pg_take_outer(rest);
        if (!pg_is_one_of(pg_peek(*rest), ", AS"))
            break;
    }
    return take_token(rest);
}

static void read_second_words(struct pg_command *command, struct sql_token first, struct text rest)
{
    if (command->verb == PG_DEFINE && pg_is_one_of(first, "CREATE DROP ALTER")) {
        while (pg_take_one_of(&rest, "TEMP TEMPORARY UNIQUE VIRTUAL OR REPLACE"))
            ;
        add_to_tag(command, take_token(&rest));
    } else if (command->verb == PG_ROLLBACK && pg_skip_to(&rest, "TO")) {
        command->verb = PG_ROLLBACK_TO;
    } else if (command->verb == PG_DISCARD ||
               (command->verb == PG_DEALLOCATE && token_is_keyword(pg_peek(rest), "ALL"))) {
        add_to_tag(command, take_token(&rest));
    } else if (token_is_keyword(first, "CLOSE") && take_keyword(&rest, "ALL")) {
        *command = (struct pg_command){ .verb = PG_CLOSE_ALL, .tag = "CLOSE CURSOR ALL" };
    }
}

struct pg_command pg_command_of(struct text sql)
{
    while (take_keyword(&sql, ";"))
        ;

    struct sql_token first = take_token(&sql);

    if (token_is_keyword(first, "WITH")) {
        first = take_main_verb(&sql);
        if (!pg_is_one_of(first, "INSERT REPLACE UPDATE DELETE"))
            return (struct pg_command){ .verb = PG_SELECT, .tag = "SELECT" };
    }

    struct pg_command command = { .verb = first.kind == TOKEN_END ? PG_EMPTY : PG_DEFINE, .arguments = sql };

    for (size_t i = 0; i < COUNT_OF(verbs) && command.verb == PG_DEFINE; i++)
        if (pg_is_one_of(first, verbs[i].words)) {
            command.verb = verbs[i].verb;
            command.advice = verbs[i].advice;
            if (verbs[i].tag)
                memcpy(command.tag, verbs[i].tag, strlen(verbs[i].tag));
        }
    if (!command.tag[0])
        add_to_tag(&command, first);
    read_second_words(&command, first, sql);
    return command;
}
