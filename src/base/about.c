// softacl's version and ISA.
#include "base/settings.h"
#include "softacl/softacl.h"

const char *softaclGetIsa(void)
{
    return sa_isa_name(sa_settings_get()->isa);
}

const char *softaclGetVersion(void)
{
    return SA_VERSION;
}
