#include "base/chip.h"

#include <string.h>

static const struct {
    sa_family family;
    const char *prefix;
    const char *suffixes[8]; // An empty list stands for any suffix.
} chips[] = {
    {SA_FAMILY_950, "Ascend950", {NULL}},
    {SA_FAMILY_A3, "Ascend910_", {"9391", "9392", "9381", "9382", "9372", "9362", "9363"}},
    {SA_FAMILY_A2, "Ascend910", {"B1", "B2", "B2C", "B3", "B4", "B4-1"}},
    {SA_FAMILY_310B, "Ascend310B", {"1", "2", "3", "4"}},
    {SA_FAMILY_310P, "Ascend310P", {"1", "2", "3", "4", "5", "7"}},
    {SA_FAMILY_310, "Ascend310", {""}},
    {SA_FAMILY_910, "Ascend910", {"A", "B", "ProA", "ProB", "PremiumA"}},
};

sa_family sa_chip_family(const char *soc_name)
{
    for (size_t i = 0; i < SA_COUNT(chips); i++) {
        size_t length = strlen(chips[i].prefix);
        if (strncmp(soc_name, chips[i].prefix, length) != 0)
            continue;
        if (!chips[i].suffixes[0])
            return chips[i].family;
        for (const char *const *suffix = chips[i].suffixes; *suffix; suffix++)
            if (strcmp(soc_name + length, *suffix) == 0)
                return chips[i].family;
    }
    return SA_FAMILY_UNKNOWN;
}
