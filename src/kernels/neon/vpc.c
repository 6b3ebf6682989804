#include "kernels/vpc_loops.h"

void sa_vpc_kernels_init_neon(sa_vpc_kernels *kernels)
{
    *kernels = vpc_loops;
}
