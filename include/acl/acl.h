/* AscendCL: the runtime and models. */
#ifndef SOFTACL_ACL_H
#define SOFTACL_ACL_H

#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ACL_MAJOR_VERSION 1
#define ACL_MINOR_VERSION 10
#define ACL_PATCH_VERSION 0

/* `configPath` is NULL, "" or a readable JSON file, whose settings have no effect. */
ACL_FUNC_VISIBILITY aclError aclInit(const char *configPath);
/* Waits for queued work and resets every device. aclInit may be called again afterwards. */
ACL_FUNC_VISIBILITY aclError aclFinalize(void);
/* The version of the interface, as in the macros above. See also softaclGetVersion. */
ACL_FUNC_VISIBILITY aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch);

#ifdef __cplusplus
}
#endif

#endif
