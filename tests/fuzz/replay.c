// Runs a fuzz target once on each file, and prints "accepted FILE" or "refused FILE".
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

static bool replay(const char *path)
{
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert(feof(file));
    fclose(file);
    uint8_t *input = exact_copy((sa_bytes){bytes, size});
    bool accepted = fuzz_checked((sa_bytes){input, size});
    free(input);
    return accepted;
}

int main(int count, char **paths)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++)
        printf("%s %s\n", replay(paths[i]) ? "accepted" : "refused", paths[i]);
    return 0;
}
