#include "support.h"

#include <string.h>

void assert_message_at(const char *fragment, const char *file, int line)
{
    const char *message = aclGetRecentErrMsg();
    if (!message || !strstr(message, fragment))
        fail_msg("%s:%d: expected \"%s\" in: %s", file, line, fragment, message ? message : "NULL");
}

uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}
