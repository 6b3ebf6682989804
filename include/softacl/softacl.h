/* softacl's own extensions. Code that uses them does not build with the vendor's toolkit. */
#ifndef SOFTACL_SOFTACL_H
#define SOFTACL_SOFTACL_H

#include "../acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The ISA in use: "scalar", "avx2", "avx512" or "neon". */
ACL_FUNC_VISIBILITY const char *softaclGetIsa(void);
/* The version of softacl, such as "1.2.3". */
ACL_FUNC_VISIBILITY const char *softaclGetVersion(void);

/* Makes the caller's own memory count as a device block, so that operators, models and DVPP work on
 * it in place. Loans may overlap, as views of one array do. No context is needed. */
ACL_FUNC_VISIBILITY aclError softaclLendMemory(void *ptr, size_t size);
/* Waits for the work that uses the memory, and ends a loan that has these same arguments. A task's
 * failure is still reported by the next synchronisation of its stream. */
ACL_FUNC_VISIBILITY aclError softaclReturnMemory(void *ptr, size_t size);

#ifdef __cplusplus
}
#endif

#endif
