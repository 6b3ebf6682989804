// The limits of a chip's VPC that softacl does not share. Each function only warns.
#pragma once

#include "dvpp/configs.h"
#include "dvpp/picture.h"

void sa_vpc_warn_of_input(const sa_picture *input);
void sa_vpc_warn_of_output(const sa_picture *output);
void sa_vpc_warn_of_roi(const char *name, sa_roi roi, bool is_paste);
void sa_vpc_warn_of_scale(const sa_picture *output, sa_rect crop, sa_rect paste);
void sa_vpc_warn_of_interpolation(uint32_t code);
// For the calls that the first generation lacks.
void sa_vpc_warn_if_absent(void);

// The least that the chip accepts for a picture of this format and size.
uint32_t sa_vpc_least_width_stride(const sa_image *image);
uint32_t sa_vpc_least_height_stride(const sa_image *image);
