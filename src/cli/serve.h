/* serve.h (untrusted): the `serve` command. */
#pragma once

#include <stdio.h>

int serve_main(int argc, char **argv);
void serve_usage(FILE *out);
