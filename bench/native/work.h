// What the Python harness hands to the timing loops. It reads this file too, so keep it plain C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Calls are numbered across all candidates, so that each goes on where the last one stopped.
typedef struct batch {
    int64_t first_call, calls;
    int threads;
} batch;

typedef struct view {
    void *data;
    int type; // An aclDataType.
    int rank;
    int64_t shape[4], strides[4];
} view;

// Only softacl reads the views' strides. For the rest, a cache is [batch, heads, length, dim].
typedef struct scatter_work {
    view cache, indices, updates, scales, zero_points;
    int64_t axis;
    const char *round_mode;
    const float *float_scales, *float_zero_points;
    const int64_t *schedule; // The indices of each of `steps` calls, after which it starts again.
    int64_t steps;
    void *stream;
} scatter_work;

typedef struct dequant_work {
    view codes, scales, offsets, values;
    void *stream;
} dequant_work;

typedef enum operator_name { ADD, CAST, SILU, SOFTMAX, RMS_NORM, MM } operator_name;

// `other` and `statistics` have no data where the operator lacks them.
typedef struct operator_work {
    operator_name name;
    view self, other, out, statistics;
    void *stream;
} operator_work;

// In the layout BNSD. Views that are left out have no data.
typedef struct attention_work {
    view query, keys, values, key_scales, value_scales, block_table, causal_mask, out;
    int64_t length; // Of every sequence.
    int64_t scale_mode;
    void *stream;
} attention_work;

typedef struct rectangle {
    int left, top, width, height;
} rectangle;

// Images whose `crop` is scaled onto `picture`, inside a border of zeros, as planes of R, G and B.
typedef struct image_work {
    const uint8_t *source;
    int format; // An aclAippInputFormat. Peers and the bound know NV12 and RGB888.
    int images, source_width, source_height;
    rectangle crop, picture;
    float *output;
    int output_width, output_height;
    int mean[3];
    float factor[3];
    bool is_nv12;
} image_work;

typedef struct model_work {
    uint32_t model;
    void *input, *output;
    size_t input_size, output_size;
    const image_work *dynamic_aipp; // NULL for a model with static AIPP.
} model_work;

// A JPEG is decoded, and then scaled to the NV12 picture that is the model's input.
typedef struct jpeg_work {
    const void *jpeg;
    uint32_t jpeg_size;
    void *decoded;
    uint32_t decoded_size;
    uint32_t scaled_width, scaled_height;
    const model_work *model;
    void *stream;
} jpeg_work;

// Each timing loop returns the seconds that the batch took, or a negative number if a call failed.
double time_softacl_scatter(const scatter_work *work, batch run);
double time_softacl_dequant(const dequant_work *work, batch run);
double time_softacl_operator(const operator_work *work, batch run);
double time_softacl_attention(const attention_work *work, batch run);
double time_softacl_model(const model_work *work, batch run);
double time_softacl_jpeg(const jpeg_work *work, batch run);
double time_kernel_streaming(const scatter_work *work, batch run);
double time_kernel_ordinary(const scatter_work *work, batch run);
double time_scatter_bound(const scatter_work *work, batch run);
double time_dequant_bound(const dequant_work *work, batch run);
double time_attention_bound(const attention_work *work, batch run);
double time_image_bound(const image_work *work, batch run);
double time_c_loop(const scatter_work *work, batch run);
double time_libyuv(const image_work *work, batch run);
double time_opencv(const image_work *work, batch run);
double time_opencv_in_bands(const image_work *work, batch run);

const char *peer_version(void);
