/* about.h (untrusted): what this build is, and what it protects. */
#pragma once

#include <stdio.h>

const char *backend_name(void);
/* One sentence, which claims no more than is in force. */
const char *backend_protection(void);
void print_version(FILE *out);
