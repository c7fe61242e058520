/* bench.h (untrusted): the `bench` command. */
#pragma once

#include <stdio.h>

int bench_main(int argc, char **argv);
void bench_usage(FILE *out);
