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
