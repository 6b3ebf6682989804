/* Programs include this header without calling its operator, which softacl does not have. */
#ifndef SOFTACL_ACLNN_SCATTER_H
#define SOFTACL_ACLNN_SCATTER_H

#include "../aclnn/aclnn_base.h"

#endif
