// Uses a destroyed stream as many times as its argument says. Given "unsupported" it asks for
// something that softacl cannot do, and given "no-files" it errs with no descriptor to spare.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "acl/acl.h"

int main(int argc, char **argv)
{
    aclrtStream stream;
    aclrtEvent event;
    if (argc != 2 || aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream) ||
        aclrtDestroyStream(stream))
        return 1;
    long left = strtol(argv[1], NULL, 10);
    if (strcmp(argv[1], "unsupported") == 0)
        aclrtCreateEventWithFlag(&event, 4);
    while (strcmp(argv[1], "no-files") == 0 && dup(STDERR_FILENO) >= 0)
        left = 1;
    for (; left > 0; left--)
        aclrtSynchronizeStream(stream);
    return aclrtResetDevice(0) || aclFinalize();
}
