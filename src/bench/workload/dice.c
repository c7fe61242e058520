#include "bench/workload/dice.h"

int roll(struct dice *dice, int least, int most)
{
    dice->state = dice->state * 6364136223846793005 + 1442695040888963407;
    return least + (int)((dice->state >> 32) * (uint64_t)(most - least + 1) >> 32);
}

bool one_in(struct dice *dice, int count)
{
    return roll(dice, 1, count) == 1;
}

int roll_skewed(struct dice *dice, int mask, int shift, int least, int most)
{
    int bits = roll(dice, 0, mask);

    return ((bits | roll(dice, least, most)) + shift) % (most - least + 1) + least;
}

char *roll_text(struct dice *dice, char *text, int least, int most, char first, char last)
{
    int size = roll(dice, least, most);

    for (int i = 0; i < size; i++)
        text[i] = (char)roll(dice, first, last);
    text[size] = '\0';
    return text;
}
