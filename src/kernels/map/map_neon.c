#include "kernels/map/loops.h"

const sa_map_kernels sa_map_neon = MAP_KERNELS;
