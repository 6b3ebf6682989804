/* softacl's own extensions. Code that uses them does not build with the vendor's toolkit. */
#ifndef SOFTACL_SOFTACL_H
#define SOFTACL_SOFTACL_H

#include "../acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The vector level in use: "scalar", "avx2", "avx512" or "neon". */
ACL_FUNC_VISIBILITY const char *softaclGetIsa(void);
/* The version of softacl, such as "1.2.3". */
ACL_FUNC_VISIBILITY const char *softaclGetVersion(void);

#ifdef __cplusplus
}
#endif

#endif
