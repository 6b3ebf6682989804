#include "kernels/kernels.h"

static const sa_kernels tables[SA_ISA_COUNT] = {
    [SA_ISA_SCALAR] = {&sa_quant_scalar, &sa_image_scalar, &sa_resize_scalar, &sa_vpc_scalar,
                       &sa_map_scalar, &sa_reduce_scalar, &sa_matmul_scalar, &sa_attention_scalar},
#if defined(__x86_64__)
    [SA_ISA_AVX2] = {&sa_quant_avx2, &sa_image_avx2, &sa_resize_avx2, &sa_vpc_avx2, &sa_map_avx2,
                     &sa_reduce_avx2, &sa_matmul_avx2, &sa_attention_avx2},
    [SA_ISA_AVX512] = {&sa_quant_avx512, &sa_image_avx512, &sa_resize_avx512, &sa_vpc_avx2,
                       &sa_map_avx512, &sa_reduce_avx512, &sa_matmul_avx512, &sa_attention_avx512},
#else
    [SA_ISA_NEON] = {&sa_quant_neon, &sa_image_neon, &sa_resize_neon, &sa_vpc_neon, &sa_map_neon,
                     &sa_reduce_neon, &sa_matmul_neon, &sa_attention_neon},
#endif
};

const sa_kernels *sa_kernels_for(sa_isa isa)
{
    return &tables[isa];
}
