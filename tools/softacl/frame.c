#include "frame.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "console.h"

aclError cli_get_format(const cli_call *call, sa_frame_format *value)
{
    const char *name = cli_value(call, CLI_FORMAT);
    if (name && !sa_frame_format_named(name))
        return CLI_MISUSE("--format is \"%.100s\"; it must be " SA_FRAME_FORMAT_NAMES, name);
    if (name)
        *value = *sa_frame_format_named(name);
    return ACL_SUCCESS;
}

aclError cli_get_standard(const cli_call *call, sa_standard_id *value)
{
    static const char *const words[SA_STANDARD_COUNT + 1] = {
        [SA_STANDARD_JPEG] = "jpeg/bt601-full",
        [SA_STANDARD_BT601] = "bt601/bt.601",
        [SA_STANDARD_BT709] = "bt709/bt.709",
        [SA_STANDARD_BT709_FULL] = "bt709-full",
    };
    int choice = (int)*value;
    SA_TRY(cli_get_choice(call, CLI_STANDARD, words, &choice));
    *value = (sa_standard_id)choice;
    return ACL_SUCCESS;
}

aclError cli_choose_framing(const cli_call *call, const sa_aipp_common *common,
                            cli_framing *out_framing)
{
    cli_framing framing = {*sa_frame_format_expected(common), SA_STANDARD_JPEG, SA_FIT_COVER,
                           cli_value(call, CLI_FIT), 0};
    if (common->format == ACL_YUV420SP_U8 && common->csc)
        framing.standard = sa_aipp_match_standard(common).standard;
    SA_TRY(cli_get_format(call, &framing.format));
    SA_TRY(cli_get_standard(call, &framing.standard));
    SA_TRY(cli_get_fit(call, &framing.fit));
    SA_TRY(cli_get_pad(call, &framing.border));
    if ((int32_t)framing.format.format != common->format)
        return CLI_MISUSE("--format is %s, but AIPP's input_format is %s; leave --format out, or "
                          "change the config",
                          framing.format.name, sa_aipp_format_name(common->format));
    if (cli_value(call, CLI_STANDARD) && common->format != ACL_YUV420SP_U8 &&
        common->format != ACL_YUV400_U8)
        return CLI_MISUSE("--standard is for YUV frames, and AIPP's input_format is %s",
                          sa_aipp_format_name(common->format));
    SA_TRY(cli_check_pad(call, framing.fit));
    *out_framing = framing;
    return ACL_SUCCESS;
}

aclError cli_count_frames(const cli_input *input, const sa_aipp_common *common, size_t *out_count)
{
    size_t bytes = sa_aipp_source_bytes(common);
    if (input->kind == CLI_ARRAY && input->array.type != ACL_UINT8)
        return CLI_FAIL("%.400s: the array is %s; AIPP takes the bytes of an image, as uint8",
                        input->path, sa_npy_type_name(input->array.type));
    if (input->kind != CLI_PICTURE && (input->size == 0 || input->size % bytes != 0))
        return CLI_FAIL("%.400s: it holds %zu bytes; a frame of %dx%d %s has %zu. Give a frame of "
                        "that size with no padding in its rows, or a JPEG or PNG of any size",
                        input->path, input->size, common->source.w, common->source.h,
                        sa_aipp_format_name(common->format), bytes);
    *out_count = input->kind == CLI_PICTURE ? 1 : input->size / bytes;
    return ACL_SUCCESS;
}

bool cli_is_misshapen(const cli_input *input, const sa_aipp_common *common)
{
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    size_t pixel = (size_t)stored[2], row = (size_t)stored[1] * pixel, step = 1;
    for (size_t i = input->kind == CLI_ARRAY ? input->array.rank : 0; i-- > 0;) {
        step *= (size_t)input->array.dims[i];
        if (step != 1 && step != pixel && step != row && step % sa_aipp_source_bytes(common) != 0)
            return true;
    }
    return false;
}

static aclError refuse_shape(const cli_input *input, const sa_aipp_common *common)
{
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    return CLI_FAIL(
        "%.400s: the array's shape is %s, but AIPP takes frames of %s: rows, columns and "
        "channels. Transpose or reshape it",
        input->path, sa_format_dims(input->array.dims, input->array.rank).text,
        sa_format_dims(stored, 3).text);
}

typedef struct encoder {
    double weights[3][3];
    const int32_t *bias;
} encoder;

// It inverts the matrix that AIPP will apply. The standard's own matrix for this direction is
// rounded apart from that one, and the pair would shift the colours.
static encoder encoder_for(const sa_standard *standard)
{
    const int32_t(*m)[3] = standard->to_rgb;
    encoder self = {.bias = standard->bias};
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            self.weights[i][j] = m[(j + 1) % 3][(i + 1) % 3] * m[(j + 2) % 3][(i + 2) % 3] -
                                 m[(j + 1) % 3][(i + 2) % 3] * m[(j + 2) % 3][(i + 1) % 3];
        determinant += m[0][i] * self.weights[i][0];
    }
    for (int i = 0; i < 9; i++)
        self.weights[i / 3][i % 3] *= 256 / determinant;
    return self;
}

// Y, U or V.
static double component(const encoder *self, int k, const uint8_t *rgb)
{
    const double *row = self->weights[k];
    return row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2] + self->bias[k];
}

static uint8_t to_byte(double value)
{
    return (uint8_t)lround(fmin(fmax(value, 0), UINT8_MAX));
}

static void encode_yuv(const uint8_t *rgb, sa_aipp_xy size, const cli_framing *framing,
                       uint8_t *out)
{
    encoder self = encoder_for(sa_aipp_standard(framing->standard));
    size_t width = (size_t)size.w, area = width * (size_t)size.h;
    for (size_t i = 0; i < area; i++)
        out[i] = to_byte(component(&self, 0, rgb + 3 * i));
    for (size_t i = 0; i < area / 2 && framing->format.format == ACL_YUV420SP_U8; i++) {
        const uint8_t *corner = rgb + 3 * (i / width * 2 * width + i % width / 2 * 2);
        double sum = 0;
        for (size_t n = 0; n < 4; n++)
            sum += component(&self, i % 2 == framing->format.swapped ? 1 : 2,
                             corner + 3 * (n / 2 * width + n % 2));
        out[area + i] = to_byte(sum / 4);
    }
}

static void encode(const uint8_t *rgb, sa_aipp_xy size, const cli_framing *framing, uint8_t *out)
{
    const sa_frame_format *format = &framing->format;
    if (format->format == ACL_YUV420SP_U8 || format->format == ACL_YUV400_U8) {
        encode_yuv(rgb, size, framing, out);
        return;
    }
    size_t step = format->format == ACL_XRGB8888_U8 ? 4 : 3;
    for (size_t i = 0; i < (size_t)size.w * (size_t)size.h; i++)
        for (size_t c = 0; c < 3; c++)
            out[i * step + format->x_first + c] = rgb[3 * i + (format->swapped ? 2 - c : c)];
}

static void describe(sa_aipp_xy from, sa_aipp_xy to, sa_aipp_xy strides,
                     const sa_placement *placement, const cli_framing *framing, cli_stages *stages)
{
    char cut[48] = "", scaled[48] = "", padded[48] = "", laid[48] = "";
    if (!cli_same_size(to, strides))
        snprintf(laid, sizeof laid, " at strides %dx%d", strides.w, strides.h);
    if (!cli_same_size(from, placement->kept))
        snprintf(cut, sizeof cut, ", cut to %dx%d", placement->kept.w, placement->kept.h);
    if (!cli_same_size(placement->kept, placement->scaled))
        snprintf(scaled, sizeof scaled, ", scaled to %dx%d", placement->scaled.w,
                 placement->scaled.h);
    if (!cli_same_size(placement->scaled, to))
        snprintf(padded, sizeof padded, ", padded to %dx%d", to.w, to.h);
    bool yuv = framing->format.format == ACL_YUV420SP_U8;
    cli_stages_add(stages, "picture", "%dx%d%s%s%s, given to AIPP as %s%s%s%s", from.w, from.h, cut,
                   scaled, padded, framing->format.name, yuv ? " in " : "",
                   yuv ? sa_aipp_standard(framing->standard)->title : "", laid);
}

// An odd size is made even by a pixel, which is no reason to cut the other side.
static sa_aipp_xy made_even(sa_aipp_xy size)
{
    return (sa_aipp_xy){size.w + size.w % 2, size.h + size.h % 2};
}

// Whether a crop lies in the middle of a frame of this size. A YUV crop starts at an even place.
static bool is_centred(const sa_aipp_image *image, sa_aipp_xy frame)
{
    int32_t right = frame.w - image->crop_size.w - 2 * image->crop_start.w;
    int32_t below = frame.h - image->crop_size.h - 2 * image->crop_start.h;
    return right >= 0 && right <= 3 && below >= 0 && below <= 3;
}

static bool could_be_strides(sa_aipp_xy source, sa_aipp_xy picture)
{
    return source.w >= picture.w && source.w - picture.w < 128 && source.h >= picture.h &&
           source.h - picture.h < 16 && (source.w % 16 == 0 || source.w == picture.w);
}

// AIPP knows no stride, so a config gives the strides as its source size, and crops the padding
// away. Its crop then lies off centre. Returns the size of the picture within the source.
static sa_aipp_xy size_without_padding(const sa_aipp_settings *settings, sa_aipp_xy picture)
{
    const sa_aipp_image *image = &settings->every;
    sa_aipp_xy source = settings->common.source;
    sa_aipp_xy own = settings->common.format == ACL_YUV420SP_U8 ? made_even(picture) : picture;
    if (!image->crop || cli_same_size(own, source))
        return source;
    bool holds_crop = own.w <= source.w && own.h <= source.h &&
                      image->crop_start.w + image->crop_size.w <= own.w &&
                      image->crop_start.h + image->crop_size.h <= own.h;
    if (holds_crop && is_centred(image, own))
        return own;
    if (is_centred(image, source))
        return source;
    sa_aipp_xy implied = {2 * image->crop_start.w + image->crop_size.w,
                          2 * image->crop_start.h + image->crop_size.h};
    return holds_crop && could_be_strides(source, own) ? own
           : could_be_strides(source, implied)         ? implied
                                                       : source;
}

// Moves packed rows apart, from the last one on.
static void spread_rows(uint8_t *rgb, sa_aipp_xy size, sa_aipp_xy strides)
{
    size_t row = 3 * (size_t)size.w, stride = 3 * (size_t)strides.w;
    for (size_t y = (size_t)size.h; y-- > 0;) {
        memmove(rgb + y * stride, rgb + y * row, row);
        memset(rgb + y * stride + row, 0, stride - row);
    }
}

aclError cli_make_frame(cli_input *input, const sa_aipp_settings *settings,
                        const cli_framing *framing, cli_stages *stages)
{
    const sa_aipp_common *common = &settings->common;
    if (cli_is_misshapen(input, common))
        return refuse_shape(input, common);
    if (input->kind != CLI_PICTURE)
        return ACL_SUCCESS;
    sa_aipp_xy from = cli_picture_size(&input->picture), strides = common->source;
    sa_aipp_xy to = size_without_padding(settings, from);
    bool nearly = cli_same_size(to, made_even(from));
    if (!nearly && !framing->fit_given) {
        sa_capture capture;
        sa_capture_begin(&capture);
        SA_TRY(cli_about(input->path, &capture, cli_check_default_cut(from, to)));
    }
    sa_placement placement = sa_fit_place(nearly ? SA_FIT_STRETCH : framing->fit, from, to);
    size_t size = sa_aipp_source_bytes(common);
    uint8_t *rgb = sa_calloc((size_t)strides.w * (size_t)strides.h, 3), *frame = sa_calloc(size, 1);
    aclError status = rgb && frame ? cli_fit_picture(&input->picture, &placement, to,
                                                     (uint8_t)framing->border, rgb)
                                   : CLI_NO_MEMORY();
    if (status == ACL_SUCCESS) {
        spread_rows(rgb, to, strides);
        encode(rgb, strides, framing, frame);
    }
    if (stages)
        describe(from, to, strides, &placement, framing, stages);
    sa_free(rgb);
    cli_input_replace(input, CLI_RAW, frame, size);
    return status;
}
