// The standard colour matrices, and what a matrix tells about its source.
#pragma once

#include "aipp/settings.h"

typedef enum sa_standard_id {
    SA_STANDARD_JPEG, // BT.601 at full range.
    SA_STANDARD_BT601,
    SA_STANDARD_BT709,
    SA_STANDARD_BT709_FULL,
    SA_STANDARD_COUNT,
} sa_standard_id;

// Coefficients are in 256ths.
typedef struct sa_standard {
    const char *title;
    int32_t to_rgb[3][3], to_yuv[3][3];
    int32_t bias[3]; // Of Y, U and V.
} sa_standard;

SA_TOOL_API const sa_standard *sa_aipp_standard(sa_standard_id id);

// For YUV420SP: whether the settings expect V before U. The swap switch exchanges them, and so does
// a matrix whose largest chroma weight, that of U in blue, is in its last column.
bool sa_aipp_expects_nv21(const sa_aipp_common *common);

// The standard that the colour conversion comes nearest to.
typedef struct sa_standard_match {
    sa_standard_id standard;
    bool exact; // The matrix equals the standard's, apart from rounding.
    bool bgr;   // On the side of the conversion that is not YUV.
    bool grey;  // All three channels get the same value.
} sa_standard_match;

SA_TOOL_API sa_standard_match sa_aipp_match_standard(const sa_aipp_common *common);
