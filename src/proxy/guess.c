#include "proxy/guess.h"

#include <ctype.h>
#include <string.h>

#include "proxy/words.h"

enum {
    INTEGER_DIGITS_MAX = 18
};

static const struct {
    const char *names;
    enum pg_kind kind;
} functions[] = {
    { "count length octet_length instr unicode sign random changes total_changes last_insert_rowid "
      "row_number rank dense_rank ntile json_array_length json_valid true false",
      PG_INTEGER },
    { "avg total round julianday median percentile variance var_samp var_pop stddev stddev_samp stddev_pop "
      "percent_rank cume_dist sqrt pow power exp ln log log2 log10 pi mod sin cos tan asin acos atan atan2 "
      "degrees radians",
      PG_FLOAT },
    { "sum abs ceil ceiling floor trunc unixepoch", PG_NUMERIC },
    { "randomblob zeroblob unhex sha3 jsonb", PG_BYTEA },
};

/* CAST goes by affinity alone. */
static enum pg_kind kind_of_cast(struct text inside)
{
    char name[32] = "";

    if (!pg_skip_to(&inside, "AS"))
        return PG_TEXT;
    take_token(&inside);

    struct text word = take_token(&inside).text;

    snprintf(name, sizeof name, "%.*s", (int)word.size, word.bytes);

    enum pg_kind kind = pg_declared_kind(name);

    return kind == PG_INTEGER || kind == PG_FLOAT || kind == PG_TEXT ? kind
           : strcasestr(name, "BLOB")                                ? PG_BYTEA
                                                                     : PG_NUMERIC;
}

static enum pg_kind kind_of_operand(struct text rest)
{
    struct sql_token first = take_token(&rest);
    char next = (char)(rest.size ? rest.bytes[0] : '\0');

    if (first.kind != TOKEN_WORD)
        return PG_TEXT;
    if (isdigit((unsigned char)first.text.bytes[0]))
        return next == '.' || memchr(first.text.bytes, 'e', first.text.size) ? PG_FLOAT
               : first.text.size <= INTEGER_DIGITS_MAX && !memchr(first.text.bytes, 'E', first.text.size)
                   ? PG_INTEGER
                   : PG_NUMERIC;
    if (next == '\'' && token_is_keyword(first, "x"))
        return PG_BYTEA;
    if (!take_keyword(&rest, "(") && !pg_is_one_of(first, "true false"))
        return PG_TEXT;
    if (token_is_keyword(first, "CAST"))
        return kind_of_cast(rest);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (pg_is_one_of(first, functions[i].names))
            return functions[i].kind;
    return PG_TEXT;
}

/* The operator that binds least decides. */
static enum pg_kind kind_of_expression(struct text expression)
{
    bool computes = false, joins = false;
    struct text rest = expression;

    for (struct sql_token token; (token = pg_take_outer(&rest)).kind != TOKEN_END;) {
        if (token_is_keyword(token, "CASE"))
            return PG_TEXT;
        if ((token_is_keyword(token, "-") && take_keyword(&rest, ">")) ||
            (token_is_keyword(token, "|") && take_keyword(&rest, "|"))) {
            take_keyword(&rest, ">");
            joins = true;
        } else if (pg_is_one_of(token, "= < > & | IS IN NOT AND OR LIKE GLOB REGEXP BETWEEN EXISTS ISNULL")) {
            return PG_INTEGER;
        } else {
            computes |= pg_is_one_of(token, "- * / %") ||
                        (token_is_keyword(token, "+") && token.text.bytes != expression.bytes);
        }
    }
    return computes ? PG_NUMERIC : joins ? PG_TEXT : kind_of_operand(expression);
}

/* What follows RETURNING, or the SELECT of a query that is no compound. */
static struct text find_result_list(struct text sql)
{
    struct text returning = sql, compound = sql, list = sql;

    if (pg_skip_to(&returning, "RETURNING"))
        list = returning;
    else if (pg_skip_to(&compound, "UNION") || !pg_skip_to(&list, "SELECT"))
        return text_after(sql, sql.size);
    take_token(&list);
    if (!take_keyword(&list, "DISTINCT"))
        take_keyword(&list, "ALL");

    struct text after = list;

    pg_skip_to(&after, "FROM WHERE GROUP HAVING WINDOW ORDER LIMIT EXCEPT INTERSECT ;");
    return (struct text){ list.bytes, list.size - after.size };
}

static bool take_item(struct text *list, struct text *item)
{
    struct text rest = *list;

    item->bytes = take_token(&rest).text.bytes;
    rest = *list;
    pg_skip_to(&rest, ",");
    item->size = rest.bytes > item->bytes ? (size_t)(rest.bytes - item->bytes) : 0;
    take_token(&rest);
    *list = rest;
    return item->size;
}

static bool is_star(struct text item)
{
    struct sql_token last = { 0 };

    for (struct sql_token token; (token = pg_take_outer(&item)).kind != TOKEN_END;)
        last = token;
    return last.kind == TOKEN_MARK && token_is_keyword(last, "*");
}

/* A star stands for any number of columns, so items count from the front before it and from the back after.
 */
void pg_guess_kinds(struct text sql, enum pg_kind *kinds, size_t count)
{
    struct text list = find_result_list(sql), item;
    size_t items = 0, first_star = SIZE_MAX, last_star = 0;

    for (struct text rest = list; take_item(&rest, &item); items++)
        if (is_star(item)) {
            last_star = items;
            first_star = first_star == SIZE_MAX ? items : first_star;
        }
    if (items == count || (items < count && first_star != SIZE_MAX))
        for (size_t i = 0; take_item(&list, &item); i++) {
            size_t column = i < first_star ? i : count - (items - i);

            if ((i < first_star || i > last_star) && kinds[column] == PG_UNKNOWN_KIND)
                kinds[column] = kind_of_expression(item);
        }
    for (size_t i = 0; i < count; i++)
        if (kinds[i] == PG_UNKNOWN_KIND)
            kinds[i] = PG_TEXT;
}
