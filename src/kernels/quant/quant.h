// Quantising and dequantising. A kernel widens rows of numbers to FP32, applies a formula with one
// scale and one offset for each column, and narrows the result. Every ISA gives the same bytes.
// Kernels need the default floating-point control word, and no alignment.
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensor/dtype.h"

// Each step is one FP32 operation. An offset of -0 changes nothing, so it stands for none. Only
// FP32, FLOAT16 and BF16 are divided.
typedef enum sa_formula {
    SA_UNCHANGED,       // x
    SA_DIVIDE_ADD,      // x / scale + offset
    SA_SCALE_ADD,       // x * scale + offset
    SA_SCALE_TWICE_ADD, // x * scale * scale + offset
    SA_ADD_SCALE,       // (x + offset) * scale
    SA_ADD_SCALE_TWICE, // (x + offset) * scale * scale
} sa_formula;

typedef enum sa_round_mode {
    SA_NEAREST, // Ties to even, but away from zero in HiFloat8.
    SA_HYBRID,  // For HiFloat8 only.
    SA_FLOOR,   // These three are for integers only.
    SA_CEIL,
    SA_TRUNC,
} sa_round_mode;

typedef struct sa_quant_params {
    aclDataType from;
    sa_formula formula;
    aclDataType to;
    sa_round_mode rounding;
} sa_quant_params;

enum {
    SA_WIDEST_BLOCK = 64, // The elements that the widest ISA converts in one step.
    SA_MAX_CHANNELS = 1024,
};

// At least SA_WIDEST_BLOCK columns must be filled, however narrow the rows are.
typedef struct sa_channel_params {
    alignas(64) float scale[SA_MAX_CHANNELS];
    float offset[SA_MAX_CHANNELS];
    float reciprocal[SA_MAX_CHANNELS];
    bool fast_path; // The columns allow the fastest kernels, and `reciprocal` is ready for them.
} sa_channel_params;

typedef struct sa_rows {
    uint8_t *dst;
    const uint8_t *src;
    size_t dst_step, src_step; // Bytes from one row to the next.
    size_t count;
    size_t width; // From 1 to SA_MAX_CHANNELS.
    // Hints that change no result:
    size_t rows_ahead; // The row to prefetch, counted from the current one.
    bool non_temporal; // Write past the caches if alignment allows. Call sa_store_fence after.
} sa_rows;

// `columns` may be NULL for SA_UNCHANGED.
typedef void sa_quant_kernel(const sa_quant_params *params, const sa_channel_params *channels,
                             const sa_rows *rows);

typedef struct sa_quant_kernels {
    // The fastest kernel for these parameters.
    sa_quant_kernel *(*choose)(const sa_quant_params *params);
    // Decides on the fast path, given the scales and offsets of the first `width` columns.
    void (*prepare)(sa_channel_params *channels, sa_formula formula, size_t width);
} sa_quant_kernels;

// Defines the result of every conversion, for `count` elements from column `first` of one row.
void sa_quant_elements(const sa_quant_params *params, const sa_channel_params *channels,
                       uint8_t *dst, const uint8_t *src, size_t first, size_t count);

extern const sa_quant_kernels sa_quant_scalar, sa_quant_avx2, sa_quant_avx512, sa_quant_neon;

// Makes this thread's non-temporal stores visible to the others.
static inline void sa_store_fence(void)
{
#if defined(__x86_64__)
    __asm__ volatile("sfence" : : : "memory");
#endif
}
