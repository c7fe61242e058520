#include "dump/full_text.h"

#include <string.h>

#include "text/module_call.h"
#include "text/tokens.h"

int full_text_version(const char *definition)
{
    struct word module = module_name(definition);

    return word_is(module, "fts3") ? 3 : word_is(module, "fts4") ? 4 : word_is(module, "fts5") ? 5 : 0;
}

char *full_text_option(struct job *job, const char *definition, const char *name)
{
    struct word word =
        full_text_version(definition) >= 4 ? module_option(definition, name) : (struct word){ 0 };

    if (!word.start)
        return NULL;

    struct sql_token token = { TOKEN_WORD, { word.start, word.length } };

    if (word.length && strchr("'\"`", word.start[-1])) /* so that doubled quotes inside are undone */
        token = (struct sql_token){ TOKEN_QUOTED, { word.start - 1, word.length + 2 } };
    return job_allocated(job, token_value(token));
}
