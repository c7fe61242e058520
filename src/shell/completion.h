/* completion.h (untrusted): what the word at the end of a text could become. It knows no line editor, prints
 * nothing, and offers nothing that a terminal could take for a command. */
#pragma once

#include "client/client.h"
#include "text/text_list.h"

struct completions {
    size_t start;           /* the offset from which a word replaces the text */
    struct text_list words; /* the likeliest kind first, quoted where need be, and each once */
};

/* `text` is a dot-command, or SQL from the start of a statement. Free the words afterwards. */
void find_completions(struct client *client, const char *text, struct completions *found);
