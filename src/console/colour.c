#include "console/colour.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool takes_colour(FILE *file)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

    return !(refusal && *refusal) && terminal && *terminal && strcmp(terminal, "dumb") != 0 &&
           isatty(fileno(file));
}
