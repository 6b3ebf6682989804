// Picks the loop that is compiled for a recipe's layout, colour conversion and kind of output.
// A vector level defines convert_rows, and its entry point calls convert_by_recipe.
#pragma once

#include "kernels/image.h"

#define INLINE static inline __attribute__((always_inline))

typedef enum output_kind {
    OUTPUT_BYTES,
    OUTPUT_PLAIN_F32, // The usual case has a loop of its own.
    OUTPUT_FLOATS,
} output_kind;

// Constant in each loop.
typedef struct variant {
    sa_pixel_layout layout;
    bool csc;
    output_kind output;
} variant;

INLINE void convert_rows(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows);

INLINE void convert_by_output(sa_pixel_layout layout, bool csc, const sa_image_recipe *recipe,
                              const sa_image_rows *rows)
{
    if (recipe->element == SA_ELEMENT_F32 && recipe->plain)
        convert_rows((variant){layout, csc, OUTPUT_PLAIN_F32}, recipe, rows);
    else if (recipe->element == SA_ELEMENT_F32 || recipe->element == SA_ELEMENT_F16)
        convert_rows((variant){layout, csc, OUTPUT_FLOATS}, recipe, rows);
    else
        convert_rows((variant){layout, csc, OUTPUT_BYTES}, recipe, rows);
}

INLINE void convert_by_csc(sa_pixel_layout layout, const sa_image_recipe *recipe,
                           const sa_image_rows *rows)
{
    if (recipe->csc)
        convert_by_output(layout, true, recipe, rows);
    else
        convert_by_output(layout, false, recipe, rows);
}

INLINE void convert_by_recipe(const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    if (recipe->layout == SA_PIXELS_GREY)
        convert_by_output(SA_PIXELS_GREY, false, recipe, rows);
    else if (recipe->layout == SA_PIXELS_NV12)
        convert_by_csc(SA_PIXELS_NV12, recipe, rows);
    else if (recipe->layout == SA_PIXELS_NV24)
        convert_by_csc(SA_PIXELS_NV24, recipe, rows);
    else if (recipe->layout == SA_PIXELS_TRIPLE)
        convert_by_csc(SA_PIXELS_TRIPLE, recipe, rows);
    else
        convert_by_csc(SA_PIXELS_QUAD, recipe, rows);
}

INLINE bool has_chroma(variant v)
{
    return v.layout == SA_PIXELS_NV12 || v.layout == SA_PIXELS_NV24;
}

// Two 16-bit numbers in a 32-bit lane.
INLINE int32_t word_pair(int low, int high)
{
    return (int32_t)((uint32_t)(uint16_t)high << 16 | (uint16_t)low);
}

// Streaming stores pay only if each fills a whole cache line.
INLINE bool can_stream(const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    size_t edges = (uintptr_t)rows->out | rows->out_stride | rows->plane_stride | rows->width * 4;
    return rows->streaming && recipe->element == SA_ELEMENT_F32 && edges % 64 == 0;
}
