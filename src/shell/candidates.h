/* candidates.h (untrusted): the sources that completion draws on. Each adds what starts as the typed word
 * does, in any letter case. A source that fails adds nothing; the next statement will meet the failure too.
 */
#pragma once

#include "shell/completion.h"

struct search {
    struct client *client;
    const char *typed; /* the word so far, without its opening quote */
    char quote;        /* that quote, or 0 */
    struct text_list *words;
};

void offer_word(const struct search *search, const char *word);
void offer_files(const struct search *search);
void offer_functions(const struct search *search);
void offer_keywords(const struct search *search);
void offer_pragmas(const struct search *search);
/* Each between two of `quote`, which may be "". */
void offer_vme_modes(const struct search *search, const char *quote);

/* The tables and views of `schema`, or with NULL of all. */
void offer_tables(const struct search *search, const char *schema);
/* Those of the tables that `sql` names, or with NULL of all. False if there is no such table. */
bool offer_columns(const struct search *search, const struct text *sql);
