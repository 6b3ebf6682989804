// The JSON file that aclInit takes.
#include "fuzz.h"
#include "runtime/init_config.h"

bool fuzz(sa_bytes input)
{
    sa_init_config config;
    aclError status = sa_init_config_parse(input.data, input.size, &config);
    assert(status == ACL_SUCCESS || status == ACL_ERROR_PARSE_FILE);
    assert(config.default_device >= 0);
    return status == ACL_SUCCESS;
}
