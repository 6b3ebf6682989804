// The one dispatch table. Each family's folder has a file for each ISA, and all of them give the
// same bytes.
#pragma once

#include "base/settings.h"
#include "kernels/attention/attention.h"
#include "kernels/image/image.h"
#include "kernels/map/map.h"
#include "kernels/matmul/matmul.h"
#include "kernels/quant/quant.h"
#include "kernels/reduce/reduce.h"
#include "kernels/resize/resize.h"
#include "kernels/vpc/vpc.h"

typedef struct sa_kernels {
    const sa_quant_kernels *quant;
    const sa_image_kernels *image;
    const sa_resize_kernels *resize;
    const sa_vpc_kernels *vpc;
    const sa_map_kernels *map;
    const sa_reduce_kernels *reduce;
    const sa_matmul_kernels *matmul;
    const sa_attention_kernels *attention;
} sa_kernels;

// The CPU must support `isa`.
const sa_kernels *sa_kernels_for(sa_isa isa);

// For the best ISA that the CPU and SOFTACL_ISA allow.
static inline const sa_kernels *sa_kernels_get(void)
{
    return sa_kernels_for(sa_settings_get()->isa);
}
