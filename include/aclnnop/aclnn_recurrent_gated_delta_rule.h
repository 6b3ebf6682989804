/* Programs include this header without calling its operator, which softacl does not have. */
#ifndef SOFTACL_ACLNN_RECURRENT_GATED_DELTA_RULE_H
#define SOFTACL_ACLNN_RECURRENT_GATED_DELTA_RULE_H

#include "../aclnn/aclnn_base.h"

#endif
