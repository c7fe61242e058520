/* dice.h: seeded chance, so that every engine gets the same data and the same transactions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct dice {
    uint64_t state;
};

/* From `least` to `most`, both included. */
int roll(struct dice *dice, int least, int most);
bool one_in(struct dice *dice, int count);
/* The skewed choice of TPC-C's clause 2.1.6, NURand, with `shift` as its C. */
int roll_skewed(struct dice *dice, int mask, int shift, int least, int most);
/* Fills `text`, which has room for `most` and a NUL, from the characters `first` to `last`. Returns it. */
char *roll_text(struct dice *dice, char *text, int least, int most, char first, char last);
