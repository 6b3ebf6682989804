
#include "kernels/vpc/loops.h"

const sa_vpc_kernels sa_vpc_scalar = VPC_KERNELS(mix_columns);
