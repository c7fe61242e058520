#include "proxy/translate.h"

#include <string.h>

#include <sqlite3.h>

#include "proxy/catalog.h"
#include "proxy/decode.h"
#include "proxy/recipes.h"
#include "proxy/words.h"
#include "text/exact_literal.h"

enum {
    DEPTH_MAX = 32,
    ARGUMENTS_MAX = 3,
    CATALOG_QUERY_BYTES_MAX = 64 * 1024, /* a cast moves its operand, so the time can be quadratic */
};

struct rewriter {
    struct pg_session *session;
    struct writer *sql;
    bool is_query; /* only a query may use the session's functions */
    bool names_catalog, differs;
    unsigned depth;
};

/* Of one level of parentheses. */
struct level {
    struct text rest;
    struct sql_token previous;
    size_t operand; /* where the last one starts in the output */
    bool lists_results;
};

static bool rewrite(struct rewriter *rewriter, struct text text);

static void write_piece(struct writer *sql, struct text text)
{
    write_bytes(sql, text.bytes, text.size);
}

static void write_quoted(struct writer *sql, const char *text)
{
    write_exact_literal(sql, &(struct value){ VALUE_TEXT, .bytes = text, .size = strlen(text) }, true);
}

/* After an opening parenthesis: takes all up to the closing one, and returns what is between them. */
static struct text take_inside(struct text *rest)
{
    struct text inside = *rest;

    pg_skip_to(rest, ")");
    inside.size -= rest->size;
    take_token(rest);
    return inside;
}

/* Puts text before the last operand. */
static void open_operand(struct rewriter *rewriter, const struct level *level, const char *opening)
{
    struct writer *sql = rewriter->sql;
    size_t size = strlen(opening), operand_size = sql->size - level->operand;

    write_sql(sql, opening);
    if (!sql->failed) {
        memmove(sql->bytes + level->operand + size, sql->bytes + level->operand, operand_size);
        memcpy(sql->bytes + level->operand, opening, size); /* NOLINT(bugprone-not-null-terminated-result) */
    }
}

static bool write_setting(struct rewriter *rewriter, struct text argument)
{
    struct pg_session *session = rewriter->session;
    size_t variable = 0;

    if (!token_is_string(pg_peek(argument)))
        return pg_fail(&session->fault, PG_NOT_SUPPORTED,
                       "current_setting takes a name in quotes, and no more");
    if (!pg_take_variable(session, &argument, &variable))
        return false;
    write_quoted(rewriter->sql, pg_variable_value(&session->variables, variable));
    return true;
}

/* In a definition, #1 to #3 are the arguments, and #d, #n and #s the database, the session and a setting. */
static bool expand(struct rewriter *rewriter, const char *definition, struct text list)
{
    struct text arguments[ARGUMENTS_MAX];
    char number[16];

    for (size_t i = 0; i < ARGUMENTS_MAX; i++) {
        arguments[i] = list;
        pg_skip_to(&list, ",");
        arguments[i].size -= list.size;
        take_token(&list);
    }
    write_u8(rewriter->sql, '(');
    for (const char *next = definition; *next; next++) {
        if (*next != '#') {
            write_u8(rewriter->sql, (uint8_t)*next);
        } else if (*++next == 'd') {
            write_quoted(rewriter->sql, rewriter->session->database);
        } else if (*next == 'n') {
            snprintf(number, sizeof number, "%u", rewriter->session->number);
            write_sql(rewriter->sql, number);
        } else if (!(*next == 's' ? write_setting(rewriter, arguments[0])
                                  : rewrite(rewriter, arguments[*next - '1']))) {
            return false;
        }
    }
    write_u8(rewriter->sql, ')');
    return true;
}

/* A call that is a whole column gives it its name, as in PostgreSQL. */
static bool rewrite_call(struct rewriter *rewriter, struct level *level, const struct pg_function *function)
{
    struct text arguments = take_keyword(&level->rest, "(") ? take_inside(&level->rest) : text_of("");
    struct sql_token next = pg_peek(level->rest);

    if (!expand(rewriter, function->definition, arguments))
        return false;
    if (level->lists_results && pg_is_one_of(level->previous, "SELECT ,") &&
        (next.kind == TOKEN_END || pg_is_one_of(next, ", ; FROM"))) {
        write_sql(rewriter->sql, " AS ");
        write_sql(rewriter->sql, function->name);
    }
    return true;
}

/* Drivers that fill in values themselves write 'TEXT'::TYPE. */
static bool rewrite_typed_literal(struct rewriter *rewriter, struct sql_token literal,
                                  const struct pg_type *type)
{
    struct pg_session *session = rewriter->session;
    char *text = token_value(literal);
    struct value value;
    bool succeeded = text ? pg_decode(text_of(text), type, false, &session->scratch, &value, &session->fault)
                          : pg_fail_for_memory(&session->fault);

    if (succeeded && text) {
        write_u8(rewriter->sql, '(');
        write_exact_literal(rewriter->sql, &value, true);
        write_u8(rewriter->sql, ')');
    }
    sqlite3_free(text);
    return succeeded;
}

/* The name of the type, if a cast follows. */
static bool take_cast(struct text *rest, struct sql_token *type)
{
    if (!pg_take_phrase(rest, ": :"))
        return false;
    pg_take_phrase(rest, "pg_catalog .");
    *type = take_token(rest);
    return true;
}

static void rewrite_catalog_cast(struct rewriter *rewriter, const struct level *level, struct sql_token type)
{
    const struct pg_type *known = pg_type_named(type.text);

    if (token_is_name(type, "regclass")) {
        bool is_literal = token_is_string(level->previous);

        open_operand(rewriter, level,
                     is_literal ? "(SELECT _oid FROM _relations WHERE "
                                : "(SELECT _name FROM _relations WHERE ");
        write_sql(rewriter->sql,
                  is_literal ? " COLLATE NOCASE IN (_name, 'public.' || _name, '' || _oid))" : " = _oid)");
    } else if (known && (known->kind == PG_TEXT || known->kind == PG_INTEGER)) {
        open_operand(rewriter, level, "CAST(");
        write_sql(rewriter->sql, known->kind == PG_TEXT ? " AS TEXT)" : " AS INTEGER)");
    } else if (token_is_name(type, "regtype")) {
        open_operand(rewriter, level, "(SELECT _name FROM _types WHERE _oid = ");
        write_sql(rewriter->sql, ")");
    } else {
        write_sql(rewriter->sql, "::"); /* for SQLite to refuse, unless it ends a parameter's name */
        write_piece(rewriter->sql, type.text);
    }
}

/* SQLite's names have no letter case, and psql lowers the patterns that it is given. */
static void rewrite_match(struct rewriter *rewriter, struct level *level, bool is_negated)
{
    struct sql_token pattern = pg_peek(level->rest);
    struct writer opening = { 0 };

    if (!token_is_string(pattern)) {
        write_sql(rewriter->sql, is_negated ? " NOT REGEXP " : " REGEXP ");
        return;
    }
    write_sql(&opening, is_negated ? "(NOT regexpi(" : "(regexpi(");
    write_piece(&opening, take_token(&level->rest).text);
    write_bytes(&opening, ",", sizeof ",");
    rewriter->sql->failed |= opening.failed;
    open_operand(rewriter, level, opening.failed ? "" : (const char *)opening.bytes);
    write_sql(rewriter->sql, "))");
    writer_free(&opening);
}

/* E'TEXT', in which psql doubles each backslash. */
static void rewrite_escaped(struct writer *sql, struct text literal)
{
    for (size_t i = 0; i < literal.size; i++) {
        char byte = literal.bytes[i];

        if (byte == '\\' && i + 2 < literal.size && strchr("\\n", literal.bytes[i + 1]))
            byte = literal.bytes[++i] == 'n' ? '\n' : '\\';
        write_u8(sql, (uint8_t)byte);
    }
}

/* True if it has dealt with what comes next. */
static bool rewrite_catalog_syntax(struct rewriter *rewriter, struct level *level)
{
    struct text *rest = &level->rest, after = *rest;
    struct sql_token token = take_token(&after);

    if (take_cast(rest, &token)) {
        rewrite_catalog_cast(rewriter, level, token);
    } else if (pg_take_phrase(rest, "OPERATOR ( pg_catalog . ~ )") || take_keyword(rest, "~")) {
        rewrite_match(rewriter, level, false);
    } else if (pg_take_phrase(rest, "! ~")) {
        rewrite_match(rewriter, level, true);
    } else if (pg_is_one_of(token, "LIKE ILIKE") && token_is_string(pg_peek(after))) {
        write_sql(rewriter->sql, "LIKE ");
        write_piece(rewriter->sql, take_token(&after).text);
        write_sql(rewriter->sql, token_is_keyword(pg_peek(after), "ESCAPE") ? "" : " ESCAPE '\\'");
        *rest = after;
    } else if (pg_take_phrase(rest, "information_schema .")) {
        write_sql(rewriter->sql, "information_schema_");
    } else {
        return pg_take_phrase(rest, "COLLATE pg_catalog . default");
    }
    return true;
}

static bool is_schema(struct sql_token token, const struct level *level, const char *name)
{
    return token_is_name(token, name) && !token_is_string(token) &&
           token_is_keyword(pg_peek(level->rest), ".");
}

/* As the parts of a qualified name do, and a function's arguments. */
static bool continues_operand(struct sql_token previous, struct sql_token token)
{
    return token_is_keyword(previous, ".") || token_is_keyword(token, ".") ||
           (token_is_keyword(token, "(") && previous.kind == TOKEN_WORD &&
            previous.text.bytes + previous.text.size == token.text.bytes);
}

static bool rewrite_token(struct rewriter *rewriter, struct level *level, struct sql_token token)
{
    struct text after = level->rest;
    struct sql_token type_name;
    const struct pg_type *type = NULL;
    const struct pg_function *function = NULL;
    bool is_qualified = token_is_keyword(level->previous, ".");

    if (!continues_operand(level->previous, token))
        level->operand = rewriter->sql->size;
    if (token_is_keyword(token, "(")) {
        struct text inside = take_inside(&level->rest);

        write_u8(rewriter->sql, '(');
        if (!rewrite(rewriter, inside))
            return false;
        write_sql(rewriter->sql, inside.bytes + inside.size < level->rest.bytes ? ")" : "");
        return true;
    }
    if (token_is_string(token) && take_cast(&after, &type_name) && (type = pg_type_named(type_name.text))) {
        level->rest = after;
        rewriter->differs = true;
        return rewrite_typed_literal(rewriter, token, type);
    }
    if (rewriter->is_query && !is_qualified &&
        (function = pg_function_named(token, token_is_keyword(pg_peek(after), "(")))) {
        rewriter->differs = true;
        return rewrite_call(rewriter, level, function);
    }
    if (is_schema(token, level, "public") && !is_qualified) {
        rewriter->differs = true;
        token.text = text_of("main");
    }
    write_piece(rewriter->sql, token.text);
    return true;
}

static bool take_escaped(struct rewriter *rewriter, struct level *level)
{
    struct text after = level->rest;

    if (!rewriter->names_catalog || !take_keyword(&after, "E") || !after.size || after.bytes[0] != '\'')
        return false;
    rewrite_escaped(rewriter->sql, take_token(&after).text);
    level->rest = after;
    return true;
}

static bool rewrite(struct rewriter *rewriter, struct text text)
{
    struct level level = { .rest = text, .previous.text.bytes = text.bytes, .operand = rewriter->sql->size };

    if (++rewriter->depth > DEPTH_MAX)
        return pg_fail(&rewriter->session->fault, PG_PAST_LIMIT,
                       "SQLite refuses the statement, and it is too deeply nested to translate");
    for (struct sql_token token; (token = pg_peek(level.rest)).kind != TOKEN_END;) {
        if (token.text.bytes != level.rest.bytes)
            write_u8(rewriter->sql, ' ');
        level.rest = text_after(level.rest, (size_t)(token.text.bytes - level.rest.bytes));
        if (rewriter->names_catalog && pg_take_phrase(&level.rest, "pg_catalog ."))
            continue;
        if (!take_escaped(rewriter, &level) &&
            !(rewriter->names_catalog && rewrite_catalog_syntax(rewriter, &level)) &&
            !rewrite_token(rewriter, &level, take_token(&level.rest)))
            return false;
        if (pg_is_one_of(token, "SELECT FROM ORDER GROUP"))
            level.lists_results = token_is_keyword(token, "SELECT");
        level.previous = token;
    }
    rewriter->depth--;
    return true;
}

static bool names_catalog(struct text sql)
{
    if (sql.size > CATALOG_QUERY_BYTES_MAX)
        return false;
    for (struct sql_token token; (token = take_token(&sql)).kind != TOKEN_END;)
        if (token.kind == TOKEN_WORD &&
            (token_starts_with(token, "pg_") || pg_is_one_of(token, "information_schema format_type")))
            return true;
    return false;
}

static bool translate_show(struct pg_session *session, struct text rest, struct writer *sql)
{
    size_t variable = 0;

    if (take_keyword(&rest, "ALL")) {
        write_sql(sql, "SELECT name, setting, '' AS description FROM pg_settings ORDER BY lower(name)");
        return pg_expect_end(session, rest);
    }
    if (!pg_take_variable(session, &rest, &variable))
        return false;
    write_sql(sql, "SELECT ");
    write_quoted(sql, pg_variable_value(&session->variables, variable));
    write_sql(sql, " AS ");
    write_sql(sql, pg_variable_name(variable));
    return pg_expect_end(session, rest);
}

static struct text text_in(const struct writer *writer)
{
    return writer->size ? (struct text){ (const char *)writer->bytes, writer->size } : text_of("");
}

bool pg_translate(struct pg_session *session, const struct pg_prepared *prepared, bool imitates,
                  struct pg_translation *translation)
{
    struct writer body = { 0 }, recipe = { 0 };
    bool is_show = prepared->command.verb == PG_SHOW,
         is_query = imitates && prepared->command.verb == PG_SELECT;
    struct rewriter rewriter = {
        session, &body, is_query, is_query && names_catalog(prepared->sql), false, 0
    };
    bool has_recipe = rewriter.names_catalog && pg_follow_recipe(prepared->sql, &recipe);
    bool succeeded = is_show ? translate_show(session, prepared->command.arguments, &body)
                             : rewrite(&rewriter, has_recipe ? text_in(&recipe) : prepared->sql);

    translation->differs = is_show || rewriter.differs || rewriter.names_catalog;
    translation->names_catalog = rewriter.names_catalog;
    if (succeeded && (is_show || rewriter.names_catalog))
        pg_catalog_wrap(session, text_in(&body), &translation->sql);
    else
        write_piece(&translation->sql, text_in(&body));
    if (body.failed || recipe.failed || translation->sql.failed)
        succeeded = pg_fail_for_memory(&session->fault);
    writer_free(&body);
    writer_free(&recipe);
    return succeeded;
}
