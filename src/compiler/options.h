// What a conversion is asked for.
#pragma once

#include <stdbool.h>

// The values of the atc flags of these names; NULL if not given.
typedef struct sa_convert_options {
    const char *input_shape, *input_shape_range, *input_format, *input_fp16_nodes;
    const char *dynamic_batch_size, *dynamic_image_size, *dynamic_dims;
    const char *insert_op_conf, *out_nodes, *output_type;
    const char *soc_version, *precision_mode, *precision_mode_v2, *keep_dtype, *modify_mixlist;
    bool verify; // Run each gear once, and refuse the model if one cannot run.
} sa_convert_options;
