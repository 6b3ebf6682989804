#include "aipp/colour.h"

#include <stdlib.h>

#include "base/arith.h"

const sa_standard *sa_aipp_standard(sa_standard_id id)
{
    static const sa_standard standards[SA_STANDARD_COUNT] = {
        [SA_STANDARD_JPEG] = {"BT.601 full range (JPEG)",
                              {{256, 0, 359}, {256, -88, -183}, {256, 454, 0}},
                              {{77, 150, 29}, {-43, -85, 128}, {128, -107, -21}},
                              {0, 128, 128}},
        [SA_STANDARD_BT601] = {"BT.601 narrow range",
                               {{298, 0, 409}, {298, -100, -208}, {298, 516, 0}},
                               {{66, 129, 25}, {-38, -74, 112}, {112, -94, -18}},
                               {16, 128, 128}},
        [SA_STANDARD_BT709] = {"BT.709 narrow range",
                               {{298, 0, 459}, {298, -55, -136}, {298, 541, 0}},
                               {{47, 157, 16}, {-26, -87, 112}, {112, -102, -10}},
                               {16, 128, 128}},
        [SA_STANDARD_BT709_FULL] = {"BT.709 full range",
                                    {{256, 0, 403}, {256, -48, -120}, {256, 475, 0}},
                                    {{54, 183, 18}, {-29, -99, 128}, {128, -116, -12}},
                                    {0, 128, 128}},
    };
    return &standards[id];
}

static size_t largest_weight(const sa_aipp_common *common, int column)
{
    size_t largest = 0;
    for (int row = 0; row < 3; row++)
        largest = sa_max(largest, (size_t)abs(common->matrix[row][column]));
    return largest;
}

bool sa_aipp_expects_nv21(const sa_aipp_common *common)
{
    bool v_first = common->csc && largest_weight(common, 2) > largest_weight(common, 1);
    return common->rbuv_swap != v_first;
}

// The largest difference in any coefficient or bias.
static size_t distance(const sa_aipp_common *common, const sa_standard *standard, bool bgr)
{
    bool from_yuv = common->format == ACL_YUV420SP_U8;
    bool v_first = from_yuv && sa_aipp_expects_nv21(common) != common->rbuv_swap;
    const int32_t *bias = from_yuv ? common->input_bias : common->output_bias;
    size_t largest = 0;
    for (int yuv = 0; yuv < 3; yuv++) {
        largest = sa_max(largest, (size_t)abs(bias[yuv] - standard->bias[yuv]));
        for (int rgb = 0; rgb < 3; rgb++) {
            int colour = bgr ? 2 - rgb : rgb, column = v_first && yuv ? 3 - yuv : yuv;
            int difference = from_yuv ? common->matrix[colour][column] - standard->to_rgb[rgb][yuv]
                                      : common->matrix[yuv][colour] - standard->to_yuv[yuv][rgb];
            largest = sa_max(largest, (size_t)abs(difference));
        }
    }
    return largest;
}

static bool gives_grey(const sa_aipp_common *common)
{
    for (int column = 0; column < 3; column++)
        for (int row = 1; row < 3; row++)
            if (common->matrix[row][column] != common->matrix[0][column])
                return false;
    return true;
}

sa_standard_match sa_aipp_match_standard(const sa_aipp_common *common)
{
    enum { ROUNDING = 2 };
    if (gives_grey(common)) // A grey conversion shows only the range, not the standard.
        return (sa_standard_match){common->input_bias[0] ? SA_STANDARD_BT601 : SA_STANDARD_JPEG,
                                   .grey = true};
    sa_standard_match best = {0};
    size_t least = SIZE_MAX;
    for (sa_standard_id id = 0; id < SA_STANDARD_COUNT; id++) {
        for (int bgr = 0; bgr < 2; bgr++) {
            size_t apart = distance(common, sa_aipp_standard(id), bgr);
            if (apart < least)
                best = (sa_standard_match){id, apart <= ROUNDING, bgr};
            least = sa_min(least, apart);
        }
    }
    return best;
}
