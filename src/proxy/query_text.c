#include "proxy/query_text.h"

#include <string.h>

#include "proxy/message.h"
#include "proxy/words.h"

bool pg_query_text_open(struct pg_query_text *text, const char *sql, struct pg_fault *fault)
{
    *text = (struct pg_query_text){ .sql = (char *)sql, .rest = text_of(sql) };
    return pg_valid_size(text->rest) == text->rest.size ||
           pg_fail(fault, PG_NOT_UTF8, "the SQL text is not UTF-8: set the client's encoding to that");
}

bool pg_query_text_advance(struct pg_query_text *text)
{
    size_t start = text->scanner.position;
    bool has_end =
        memchr(text->rest.bytes, ';', text->rest.size) && scan_statement(&text->scanner, text->sql);

    text->statement =
        (struct text){ text->rest.bytes, has_end ? text->scanner.position - start : text->rest.size };
    text->rest = text_after(text->rest, text->statement.size);
    return pg_is_at_end(text->rest);
}

bool pg_query_text_locate(const struct pg_query_text *text, struct pg_fault *fault)
{
    if (fault->code && fault->offset >= 0 && (size_t)fault->offset <= text->statement.size) {
        fault->position = 1;
        for (const char *byte = text->sql; byte < text->statement.bytes + fault->offset; byte++)
            fault->position += !is_continuation_byte(*byte);
    }
    return false;
}
