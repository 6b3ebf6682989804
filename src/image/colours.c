#include "image/colours.h"

#include <math.h>

#include "kernels/kernels.h"

sa_colour_conversion sa_colour_conversion_of(acldvppCscMatrix matrix, bool to_rgb)
{
    // The weights of red and blue in luma, by BT.601, BT.709 and BT.2020.
    static const double weights[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    const bool narrow = matrix % 2;
    const double red = weights[matrix / 2][0], blue = weights[matrix / 2][1],
                 green = 1 - red - blue;
    const double y = narrow ? 219.0 / 255 : 1, c = narrow ? 224.0 / 255 : 1, u = c / (2 - 2 * blue),
                 v = c / (2 - 2 * red);
    const double bias[] = {narrow ? 16 : 0, 128, 128};
    const double forward[3][3] = {{y * red, y * green, y * blue},
                                  {-u * red, -u * green, u * (1 - blue)},
                                  {v * (1 - red), -v * green, -v * blue}};
    const double backward[3][3] = {
        {1 / y, 0, 1 / v}, {1 / y, -blue / (green * u), -red / (green * v)}, {1 / y, 1 / u, 0}};
    sa_colour_conversion conversion = {matrix, to_rgb};
    for (size_t row = 0; row < 3; row++) {
        double offset = 0.5 + (to_rgb ? 0 : bias[row]);
        for (size_t column = 0; column < 3; column++) {
            const double weight = (to_rgb ? backward : forward)[row][column];
            conversion.coefficients.rows[row][column] =
                (int32_t)lround(ldexp(weight, SA_VPC_MATRIX_BITS));
            offset -= to_rgb ? weight * bias[column] : 0;
        }
        conversion.coefficients.rows[row][3] = (int32_t)lround(ldexp(offset, SA_VPC_MATRIX_BITS));
    }
    return conversion;
}

void sa_convert_colours(const sa_colour_conversion *conversion, uint8_t *const rows[3],
                        size_t count)
{
    const sa_vpc_kernels *kernels = sa_kernels_get()->vpc;
    if (conversion->matrix != ACL_DVPP_CSC_MATRIX_BT601_WIDE)
        kernels->apply_matrix(rows[0], rows[1], rows[2], count, &conversion->coefficients);
    else
        (conversion->to_rgb ? kernels->yuv_to_rgb : kernels->rgb_to_yuv)(rows[0], rows[1], rows[2],
                                                                         count);
}
