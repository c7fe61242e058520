/* replacements.h (untrusted): what to use in place of the things that sqlite3 has and sqlshield has not.
 * Each lookup returns NULL for anything else. */
#pragma once

struct replacement {
    const char *name;
    const char *advice; /* follows a colon */
};

/* By name or prefix, without the dot. */
const struct replacement *replacement_for_command(const char *word);
/* `word` has its dashes. */
const struct replacement *replacement_for_flag(const char *word);
/* For SQLite's message about a function, module or table that it lacks. */
const struct replacement *replacement_in_error(const char *message);
