/* Programs include this header without calling its operator, which softacl does not have. */
#ifndef SOFTACL_ACLNN_LOGICAL_NOT_H
#define SOFTACL_ACLNN_LOGICAL_NOT_H

#include "../aclnn/aclnn_base.h"

#endif
