/* contentless.h (untrusted): fills a full-text index whose text is gone. Its tokens, put back in their order,
 * make a text that most tokenizers cut into the same tokens again. The job fails unless the new index has
 * exactly the postings and the sizes of the old. */
#pragma once

#include "dump/staged.h"

/* Returns the number of rows. */
int64_t feed_contentless(const struct staged *table);
