// Quantising and dequantising. A kernel widens rows of numbers to FP32, applies a formula with one
// scale and one offset for each column, and narrows the result. Every level gives the same bytes.
// Kernels need the default floating-point control word, and no alignment.
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

typedef enum sa_number {
    SA_F32,
    SA_F16,
    SA_BF16,
    SA_I32,
    SA_I8,
    SA_U8,
    SA_I4, // Two to a byte, low nibble first. Rows have an even width.
    SA_E4M3,
    SA_E5M2,
    SA_HIF8,
} sa_number;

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

typedef enum sa_rounding {
    SA_NEAREST, // Ties to even, but away from zero in HiFloat8.
    SA_HYBRID,  // For HiFloat8 only.
    SA_FLOOR,   // These three are for integers only.
    SA_CEIL,
    SA_TRUNC,
} sa_rounding;

typedef struct sa_recipe {
    sa_number from;
    sa_formula formula;
    sa_number to;
    sa_rounding rounding;
} sa_recipe;

enum {
    SA_WIDEST_BLOCK = 64, // The elements that the widest level converts in one step.
    SA_MAX_COLUMNS = 1024,
};

// At least SA_WIDEST_BLOCK columns must be filled, however narrow the rows are.
typedef struct sa_columns {
    alignas(64) float scale[SA_MAX_COLUMNS];
    float offset[SA_MAX_COLUMNS];
    float reciprocal[SA_MAX_COLUMNS];
    bool tame; // The columns allow the fastest kernels, and `reciprocal` is ready for them.
} sa_columns;

typedef struct sa_rows {
    uint8_t *dst;
    const uint8_t *src;
    size_t dst_step, src_step; // Bytes from one row to the next.
    size_t count;
    size_t width; // From 1 to SA_MAX_COLUMNS.
    // Hints that change no result:
    size_t rows_ahead; // The row to prefetch, counted from the current one.
    bool stream;       // Write past the caches if alignment allows. Call sa_stream_fence after.
} sa_rows;

// `columns` may be NULL for SA_UNCHANGED.
typedef void sa_quant_kernel(const sa_recipe *recipe, const sa_columns *columns,
                             const sa_rows *rows);

typedef struct sa_quant_kernels {
    // The fastest kernel for this recipe.
    sa_quant_kernel *(*choose)(const sa_recipe *recipe);
    // Sets `tame`, given the scales and offsets of the first `width` columns.
    void (*prepare)(sa_columns *columns, sa_formula formula, size_t width);
} sa_quant_kernels;

void sa_quant_kernels_init(sa_quant_kernels *kernels, sa_isa isa);

// Defines the result of every recipe, for `count` elements from column `first` of one row.
void sa_quant_scalar(const sa_recipe *recipe, const sa_columns *columns, uint8_t *dst,
                     const uint8_t *src, size_t first, size_t count);

extern const sa_quant_kernels sa_quant_avx2, sa_quant_avx512, sa_quant_neon;

static inline size_t sa_number_bytes(sa_number number, size_t count)
{
    if (number == SA_I4)
        return count / 2;
    if (number == SA_F32 || number == SA_I32)
        return count * 4;
    return number == SA_F16 || number == SA_BF16 ? count * 2 : count;
}

// Makes this thread's streaming stores visible to the others.
static inline void sa_stream_fence(void)
{
#if defined(__x86_64__)
    __asm__ volatile("sfence" : : : "memory");
#endif
}
