/* tokens.h (untrusted): reads SQL a token at a time, past space and comments. It finds words and quotes, and
 * leaves the grammar to SQLite. */
#pragma once

#include "text/display.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD, /* a keyword, a bare name or digits */
    TOKEN_QUOTED,
    TOKEN_MARK,
};

struct sql_token {
    enum token_kind kind;
    struct text text; /* with its quotes */
};

struct sql_token take_token(struct text *rest);
/* Takes the next token only if it is that keyword or mark. */
bool take_keyword(struct text *rest, const char *keyword);

bool token_is_keyword(struct sql_token token, const char *keyword);
/* Quoted or not, in any letter case. `name` holds no quote. */
bool token_is_name(struct sql_token token, const char *name);
bool token_starts_with(struct sql_token token, const char *prefix);
bool token_is_string(struct sql_token token);
/* Without its quotes, for sqlite3_free. NULL for lack of memory. */
char *token_value(struct sql_token token);
