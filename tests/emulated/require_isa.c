// require_isa NAME: succeeds only if this CPU runs that ISA. Kernel tests skip the
// ISAs that a CPU lacks, so without this a wrongly set up emulator would pass them all.
#include <stdio.h>
#include <string.h>

#include "base/cpu.h"

int main(int argc, char **argv)
{
    const char *wanted = argc == 2 ? argv[1] : "";
    for (sa_isa isa = 0; isa < SA_ISA_COUNT; isa++) {
        if (strcmp(wanted, sa_isa_name(isa)) == 0 && sa_isa_supported(isa)) {
            printf("this CPU runs %s\n", wanted);
            return 0;
        }
    }
    printf("this CPU does not run \"%s\"\n", wanted);
    return 1;
}
