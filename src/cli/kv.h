/* kv.h (untrusted): `sqlshield kv`. */
#pragma once

#include <stdio.h>

int kv_main(int argc, char **argv);
void kv_command_usage(FILE *out);
