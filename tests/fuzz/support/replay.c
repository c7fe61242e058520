/* replay.c: runs a target on the files that it is given, as libFuzzer would. It needs no clang. */
#include <sys/stat.h>

#include "fuzz/support/fuzz.h"

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (char **name = argv + 1; *name; name++) {
        FILE *file = fopen(*name, "re");
        struct stat status;

        require(file && fstat(fileno(file), &status) == 0);

        size_t size = (size_t)status.st_size;
        uint8_t *input = malloc(size);

        require(input && fread(input, 1, size, file) == size);
        fclose(file);
        fprintf(stderr, "Running: %s\n", *name);
        LLVMFuzzerTestOneInput(input, size);
        free(input);
    }
    return 0;
}
