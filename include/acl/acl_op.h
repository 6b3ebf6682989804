/* Single-operator calls (aclop*) are not supported. Programs may still include this header. */
#ifndef SOFTACL_ACL_OP_H
#define SOFTACL_ACL_OP_H

#include "acl_rt.h"

#endif
