#include "config_code.h"

#include <stdarg.h>
#include <stdio.h>

#include "acl/ops/acl_dvpp.h"
#include "config_templates.h"

static bool is_grey(const cli_program *program)
{
    return program->options->format.format == ACL_YUV400_U8;
}

cli_program cli_program_for(const cli_aipp_options *options, const cli_target *target,
                            bool any_size)
{
    cli_program self = {options, target, any_size || cli_needs_vpc(&options->settings),
                        options->settings};
    if (!self.has_vpc)
        return self;
    // VPC writes RGB, in which a border may have any width. Its strides are cropped away.
    sa_aipp_image *image = &self.settings.every;
    self.settings.common =
        (sa_aipp_common){.source = {(int32_t)sa_side_up((uint32_t)target->size.w, 16),
                                    (int32_t)sa_side_up((uint32_t)target->size.h, 2)}};
    sa_aipp_set_colours(&self.settings.common,
                        sa_frame_format_named(is_grey(&self) ? "grey" : "rgb"), options->order,
                        (size_t)target->channels, sa_aipp_standard(options->standard));
    image->resize = image->padding = false;
    image->crop = !cli_same_size(target->size, self.settings.common.source);
    image->crop_start = (sa_aipp_xy){0};
    image->crop_size = target->size;
    return self;
}

typedef struct writer {
    sa_buffer *text;
    bool in_python, in_loop;
} writer;

static void put_constant(const writer *self, const char *name, size_t value, const char *comment)
{
    sa_buffer_printf(self->text, self->in_python ? "%s = %zu" : "enum { %s = %zu };", name, value);
    sa_buffer_printf(self->text, "%s%s\n",
                     !*comment         ? ""
                     : self->in_python ? "  # "
                                       : " // ",
                     comment);
}

static void put_vpc_constants(const writer *self, const cli_program *program)
{
    static const acldvppCscMatrix matrices[] = {
        [SA_STANDARD_JPEG] = ACL_DVPP_CSC_MATRIX_BT601_WIDE,
        [SA_STANDARD_BT601] = ACL_DVPP_CSC_MATRIX_BT601_NARROW,
        [SA_STANDARD_BT709] = ACL_DVPP_CSC_MATRIX_BT709_NARROW,
        [SA_STANDARD_BT709_FULL] = ACL_DVPP_CSC_MATRIX_BT709_WIDE};
    static const char *const names[] = {"BORDER_RED", "BORDER_GREEN", "BORDER_BLUE"};
    const cli_aipp_options *options = program->options;
    put_constant(self, "FRAME_ROW_BYTES",
                 (size_t)program->settings.common.source.w * (is_grey(program) ? 1 : 3), "");
    put_constant(self, "VPC_FORMAT", is_grey(program) ? PIXEL_FORMAT_YUV_400 : PIXEL_FORMAT_RGB_888,
                 is_grey(program) ? "PIXEL_FORMAT_YUV_400" : "PIXEL_FORMAT_RGB_888");
    put_constant(self, "VPC_MATRIX", matrices[options->standard],
                 "An acldvppCscMatrix, for YUV frames.");
    for (size_t k = 0; k < 3; k++) {
        const size_t channel =
            sa_min(options->order == SA_TO_BGR ? 2 - k : k, (size_t)program->target->channels - 1);
        put_constant(self, names[k],
                     (size_t)cli_border_level(&options->settings, program->target->type, channel),
                     "");
    }
}

static void put_call(const writer *self, const char *c_name, const char *python_name,
                     const char *format, ...) SA_PRINTF(4, 5);
static void put_call(const writer *self, const char *c_name, const char *python_name,
                     const char *format, ...)
{
    char numbers[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(numbers, sizeof numbers, format, arguments);
    va_end(arguments);
    sa_buffer_printf(self->text,
                     self->in_python ? "%*scheck(acl.mdl.set_aipp_%s(aipp, %s%s))\n"
                                     : "%*sAIPP_STEP(aclmdlSetAIPP%s(aipp, %s%s));\n",
                     4 * (1 + self->in_python + self->in_loop), "",
                     self->in_python ? python_name : c_name, numbers, self->in_loop ? ", i" : "");
}

#define THREE(array) (array)[0], (array)[1], (array)[2]

static void put_batch_calls(const writer *self, const sa_aipp_common *v)
{
    if (self->in_python)
        put_call(self, "", "input_format", "%d", v->format);
    else
        put_call(self, "InputFormat", "", "ACL_%s", sa_aipp_format_name(v->format));
    put_call(self, "SrcImageSize", "src_image_size", "%d, %d", v->source.w, v->source.h);
    if (v->rbuv_swap)
        put_call(self, "RbuvSwapSwitch", "rbuv_swap_switch", "1");
    if (v->ax_swap)
        put_call(self, "AxSwapSwitch", "ax_swap_switch", "1");
    if (v->csc)
        put_call(self, "CscParams", "csc_params",
                 "1, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d",
                 THREE(v->matrix[0]), THREE(v->matrix[1]), THREE(v->matrix[2]),
                 THREE(v->output_bias), THREE(v->input_bias));
}

static void put_image_calls(const writer *self, const sa_aipp_image *v)
{
    if (v->crop)
        put_call(self, "CropParams", "crop_params", "1, %d, %d, %d, %d", v->crop_start.w,
                 v->crop_start.h, v->crop_size.w, v->crop_size.h);
    if (v->padding)
        put_call(self, "PaddingParams", "padding_params", "1, %d, %d, %d, %d", v->top, v->bottom,
                 v->left, v->right);
    put_call(self, "DtcPixelMean", "dtc_pixel_mean", "%d, %d, %d, 0", THREE(v->mean));
    put_call(self, "DtcPixelMin", "dtc_pixel_min", "%.9g, %.9g, %.9g, 0", THREE(v->min));
    put_call(self, "PixelVarReci", "pixel_var_reci", "%.9g, %.9g, %.9g, 1", THREE(v->var_reci));
}

void cli_program_write(const cli_program *program, bool in_python, sa_buffer *text)
{
    const cli_language *language = in_python ? &cli_python : &cli_c;
    writer self = {text, in_python};
    sa_buffer_printf(text, "%s", language->head);
    put_constant(&self, "IMAGE_INPUT", program->options->op.input_rank, "");
    put_constant(&self, "MODEL_WIDTH", (size_t)program->target->size.w, "");
    put_constant(&self, "MODEL_HEIGHT", (size_t)program->target->size.h, "");
    put_constant(&self, "FRAME_BYTES", sa_aipp_source_bytes(&program->settings.common),
                 "Of each image in the input's buffer.");
    if (program->has_vpc)
        put_vpc_constants(&self, program);
    sa_buffer_printf(text, "%s", in_python ? "\n\n" : "\n");
    if (program->has_vpc)
        sa_buffer_printf(text, "%s%s%s", language->vpc_start, language->fits[program->options->fit],
                         language->vpc_end);
    sa_buffer_printf(text, "%s", language->setter_start);
    put_batch_calls(&self, &program->settings.common);
    sa_buffer_printf(text, "%s", language->loop);
    self.in_loop = true;
    put_image_calls(&self, &program->settings.every);
    sa_buffer_printf(text, "%s", language->setter_end);
}
