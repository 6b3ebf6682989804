// Uses a destroyed stream as many times as its argument says.
#include <stdlib.h>

#include "acl/acl.h"

int main(int argc, char **argv)
{
    aclrtStream stream;
    if (argc != 2 || aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream) ||
        aclrtDestroyStream(stream))
        return 1;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        aclrtSynchronizeStream(stream);
    return aclrtResetDevice(0) || aclFinalize();
}
