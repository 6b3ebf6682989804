// The two generations of image unit. With no chip selected, decoding is as on the first, since
// programs assume its strides for any name that they do not know, and the rest is as on the second.
#pragma once

#include "base/settings.h"

static inline bool sa_dvpp_first_generation(void)
{
    return sa_settings_get()->family & (SA_FAMILY_310 | SA_FAMILY_910);
}

static inline bool sa_dvpp_second_generation_decoder(void)
{
    return sa_settings_get()->chip_selected && !sa_dvpp_first_generation();
}

// For messages.
static inline const char *sa_dvpp_chip(void)
{
    return sa_settings_get()->soc_name;
}
