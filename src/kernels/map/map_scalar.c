#include "kernels/map/loops.h"

const sa_map_kernels sa_map_scalar = MAP_KERNELS;
