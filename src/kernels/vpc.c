#include "kernels/vpc.h"

#include "kernels/vpc_loops.h"

void sa_vpc_kernels_init(sa_vpc_kernels *kernels, sa_isa isa)
{
    *kernels = vpc_loops;
#if defined(__x86_64__)
    if (isa == SA_ISA_AVX2 || isa == SA_ISA_AVX512)
        sa_vpc_kernels_init_avx2(kernels);
#elif defined(__aarch64__)
    if (isa == SA_ISA_NEON)
        sa_vpc_kernels_init_neon(kernels);
#endif
}
