/* Every operator that softacl has. */
#ifndef SOFTACL_ACLNN_OPS_NN_H
#define SOFTACL_ACLNN_OPS_NN_H

#include "aclnn_add.h"
#include "aclnn_ascend_anti_quant.h"
#include "aclnn_ascend_quant_v3.h"
#include "aclnn_cast.h"
#include "aclnn_quant_scatter.h"
#include "aclnn_quant_scatter_v2.h"
#include "aclnn_quantize.h"
#include "aclnn_rms_norm.h"
#include "aclnn_scatter_update.h"

#endif
