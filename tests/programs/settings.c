// Prints what the library makes of its environment, and provokes one line at each log level.
#include <stdio.h>

#include "acl/acl.h"
#include "softacl/softacl.h"

// Only a board takes the program's own memory as a copy's device side.
static aclError queue_copy_between_variables(void)
{
    int from = 1, to = 0;
    return aclrtMemcpyAsync(&to, sizeof to, &from, sizeof from, ACL_MEMCPY_HOST_TO_DEVICE, NULL);
}

int main(int argc, char **argv)
{
    const char *config = argc > 1 ? argv[1] : NULL, *soc = aclrtGetSocName();
    uint32_t devices = 0;
    aclrtRunMode mode = ACL_HOST;
    aclrtContext context;
    aclrtGetDeviceCount(&devices);
    aclrtGetRunMode(&mode);
    printf("soc=%s\nisa=%s\n", soc ? soc : "NULL", softaclGetIsa());
    printf("version=%s\ndevices=%u\nmode=%d\n", softaclGetVersion(), devices, mode);
    printf("init=%d\n", aclInit(config));
    printf("again=%d\n", aclInit(config));
    printf("set=%d\n", aclrtSetDevice(0));
    printf("context=%d\n", aclrtCreateContext(&context, 0));
    printf("copy=%d\n", queue_copy_between_variables());
    ACL_APP_LOG(ACL_INFO, "no arguments\n");
    ACL_APP_LOG(ACL_ERROR, "%d %s", 2, "argu\nments");
    return 0;
}
