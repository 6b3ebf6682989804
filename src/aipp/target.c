// Attaching a config's blocks to a model's inputs, and deriving the sizes that they leave out.
#include <inttypes.h>
#include <string.h>

#include "aipp/config_op.h"
#include "aipp/validate.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "tensor/dtype.h"

static sa_aipp_origin origin_of(const sa_aipp_op *op)
{
    return (sa_aipp_origin){.code = ACL_ERROR_INVALID_PARAM, .op = op};
}

static int target_field(const sa_aipp_op *op)
{
    return op->input_name ? SA_FIELD_INPUT_NAME : SA_FIELD_INPUT_RANK;
}

static aclError refuse_missing_input(const sa_aipp_op *op, const char *const *names, size_t count)
{
    const sa_aipp_origin origin = origin_of(op);
    sa_buffer list = {0};
    for (size_t i = 0; i < count && list.size < SA_MESSAGE_SIZE; i++)
        sa_buffer_printf(&list, "%s%zu \"%.200s\"", i ? ", " : "", i, names[i]);
    const char *inputs = count ? sa_buffer_text(&list) : "none";
    aclError status =
        op->input_name
            ? sa_aipp_refuse(&origin, SA_FIELD_INPUT_NAME,
                             "is \"%.200s\", which is not an input; the model's inputs are: %s",
                             op->input_name, inputs)
            : sa_aipp_refuse(&origin, SA_FIELD_INPUT_RANK,
                             "is %u, which is not an input; the model's inputs are: %s",
                             op->input_rank, inputs);
    sa_buffer_free(&list);
    return status;
}

static size_t position_of(const sa_aipp_op *op, const char *const *names, size_t count)
{
    if (!op->input_name)
        return op->input_rank;
    size_t position = 0;
    while (position < count && strcmp(names[position], op->input_name) != 0)
        position++;
    return position;
}

aclError sa_aipp_config_find_targets(const sa_aipp_config *config, const char *const *input_names,
                                     size_t input_count, size_t *out_positions)
{
    for (size_t i = 0; i < config->count; i++) {
        const sa_aipp_op *op = &config->ops[i];
        const sa_aipp_origin origin = origin_of(op);
        if (target_field(op) != target_field(&config->ops[0]))
            return sa_aipp_refuse(&origin, SA_FIELD_INPUT_NAME,
                                  "must be given in every aipp_op block or in none");
        out_positions[i] = position_of(op, input_names, input_count);
        if (out_positions[i] >= input_count)
            return refuse_missing_input(op, input_names, input_count);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (out_positions[earlier] == out_positions[i])
                return sa_aipp_refuse(&origin, target_field(op),
                                      "selects input \"%.200s\", and so does the block at line %u; "
                                      "an input can have only one aipp_op",
                                      input_names[out_positions[i]],
                                      config->ops[earlier].start.line);
        }
    }
    return ACL_SUCCESS;
}

static bool is_pixel_type(aclDataType type)
{
    return type == ACL_UINT8 || type == ACL_INT8 || type == ACL_FLOAT16 || type == ACL_FLOAT;
}

// An op that came from no file has no field for a message to point at.
#define REFUSE_TARGET(format, ...)                                                        \
    (op->start.line                                                                       \
         ? sa_aipp_refuse(&origin, target_field(op), "selects input \"%.200s\", " format, \
                          target->name, __VA_ARGS__)                                      \
         : SA_FAIL(origin.code, "AIPP is to fill \"%.200s\", " format, target->name, __VA_ARGS__))

static aclError check_tensor(const sa_aipp_op *op, const sa_aipp_target *target)
{
    const sa_aipp_origin origin = origin_of(op);
    if (target->rank != 4)
        return REFUSE_TARGET("which has rank %zu; AIPP needs rank 4, as NCHW or NHWC",
                             target->rank);
    if (target->other_layout)
        return REFUSE_TARGET("%s", "but --input_format is neither NCHW nor NHWC, which AIPP needs");
    if (target->dims[1] < 1 || target->dims[1] > SA_AIPP_CHANNELS)
        return REFUSE_TARGET("whose C is %" PRId64
                             "; AIPP needs a fixed C from 1 to 4. If the input is %s",
                             target->dims[1],
                             target->channels_last ? "NCHW, give --input_format=NCHW"
                                                   : "NHWC, give --input_format=NHWC");
    if (!is_pixel_type(target->type))
        return REFUSE_TARGET("whose type is %s; AIPP needs UINT8, INT8, FLOAT16 or FLOAT",
                             sa_dtype_name(target->type));
    if (target->fp16_node)
        return REFUSE_TARGET("%s", "which is in --input_fp16_nodes; AIPP takes 8-bit images");
    if (target->dynamic_dims)
        return REFUSE_TARGET("%s", "but AIPP cannot be used with --dynamic_dims");
    if (target->ranged[0])
        return REFUSE_TARGET("%s", "whose N has a shape range; with AIPP only H and W may have "
                                   "one. Fix N with --input_shape, or use --dynamic_batch_size");
    return ACL_SUCCESS;
}

aclError sa_aipp_op_check_target(const sa_aipp_op *op, const sa_aipp_target *target)
{
    const sa_aipp_origin origin = origin_of(op);
    SA_TRY(check_tensor(op, target));
    if (op->mode == SA_AIPP_STATIC && (target->ranged[2] || target->ranged[3]))
        return sa_aipp_refuse(&origin, SA_FIELD_MODE,
                              "is static, but input \"%.200s\" has a shape range; fix its size "
                              "with --input_shape, or use dynamic mode",
                              target->name);
    if (op->first_edge_only && target->consumers != 1)
        return sa_aipp_refuse(&origin, SA_FIELD_INPUT_EDGE,
                              "is given, but input \"%.200s\" has %zu consumers; it is supported "
                              "only on an input with one",
                              target->name, target->consumers);
    return ACL_SUCCESS;
}

// Gives a size that was left at 0 its derived value, which must be within the field's range.
static aclError derive(const sa_aipp_origin *origin, sa_aipp_settings *settings, int field,
                       int64_t value)
{
    const sa_aipp_field *rule = &sa_aipp_fields[field];
    if (sa_aipp_field_get(settings, 0, field) != 0)
        return ACL_SUCCESS;
    if ((double)value < rule->low || (double)value > rule->high)
        return sa_aipp_refuse(origin, field,
                              "is left at 0 and comes out as %" PRId64
                              "; it must be from %.0f to %.0f",
                              value, rule->low, rule->high);
    sa_aipp_field_set(settings, 0, field, (double)value);
    return ACL_SUCCESS;
}

static aclError derive_sizes(const sa_aipp_origin *origin, sa_aipp_settings *settings, int axis,
                             int64_t inner)
{
    const sa_aipp_image *image = &settings->every;
    int32_t start = sa_aipp_on_axis(image->crop_start, axis);
    int32_t source = sa_aipp_on_axis(settings->common.source, axis);
    if (image->resize)
        SA_TRY(derive(origin, settings, SA_FIELD_RESIZE_OUTPUT + axis, inner));
    if (image->crop && image->resize && !source && !sa_aipp_on_axis(image->crop_size, axis))
        return sa_aipp_refuse(origin, SA_FIELD_CROP_SIZE + axis,
                              "and %s are both 0; with crop and resize on, one must be given",
                              sa_aipp_field_name(origin, SA_FIELD_SOURCE + axis));
    if (image->crop)
        SA_TRY(derive(origin, settings, SA_FIELD_CROP_SIZE + axis,
                      image->resize ? source - start : inner));
    return derive(origin, settings, SA_FIELD_SOURCE + axis,
                  image->crop     ? start + sa_aipp_on_axis(image->crop_size, axis)
                  : image->resize ? sa_aipp_on_axis(image->resize_output, axis)
                                  : inner);
}

// A config has no field for the resize's input size: it is whatever reaches the resize.
static aclError derive_resize_input(const sa_aipp_origin *origin, sa_aipp_settings *settings,
                                    int axis)
{
    const sa_aipp_image *image = &settings->every;
    const sa_aipp_field *rule = &sa_aipp_fields[SA_FIELD_RESIZE_INPUT + axis];
    int32_t size = sa_aipp_on_axis(sa_aipp_cropped_size(&settings->common, image), axis);
    if (size < rule->low)
        return sa_aipp_refuse(origin, (image->crop ? SA_FIELD_CROP_SIZE : SA_FIELD_SOURCE) + axis,
                              "is %d; with resize on it must be at least %.0f", size, rule->low);
    sa_aipp_field_set(settings, 0, SA_FIELD_RESIZE_INPUT + axis, size);
    return ACL_SUCCESS;
}

static aclError resolve_axis(const sa_aipp_origin *origin, sa_aipp_settings *settings, int axis,
                             int64_t model_size)
{
    const sa_aipp_image *image = &settings->every;
    const char *extent = axis ? "height" : "width";
    int64_t border =
        axis ? (int64_t)image->top + image->bottom : (int64_t)image->left + image->right;
    if (model_size < 1 || model_size > INT32_MAX)
        return sa_aipp_refuse(origin, SA_FIELD_MODE,
                              "is static, and the model's %s is %" PRId64
                              "; it must be from 1 to %d",
                              extent, model_size, INT32_MAX);
    if (border >= model_size)
        return sa_aipp_refuse(origin, axis ? SA_FIELD_TOP : SA_FIELD_LEFT,
                              "and %s add up to %" PRId64
                              "; that must be less than the model's %s, "
                              "which is %" PRId64,
                              sa_aipp_field_name(origin, axis ? SA_FIELD_BOTTOM : SA_FIELD_RIGHT),
                              border, extent, model_size);
    SA_TRY(derive_sizes(origin, settings, axis, model_size - border));
    if (image->resize)
        SA_TRY(derive_resize_input(origin, settings, axis));
    int32_t size = sa_aipp_on_axis(sa_aipp_resized_size(&settings->common, image), axis);
    if (size + border != model_size)
        return sa_aipp_refuse(origin, sa_aipp_deciding_field(image) + axis,
                              "is %d, so AIPP gives a %s of %" PRId64
                              "; it must equal the model's, "
                              "which is %" PRId64,
                              size, extent, size + border, model_size);
    return ACL_SUCCESS;
}

static aclError check_size_gear(const sa_aipp_origin *origin, const sa_aipp_settings *settings)
{
    static const int fixed_by_gear[] = {SA_FIELD_CROP, SA_FIELD_RESIZE, SA_FIELD_PADDING,
                                        SA_FIELD_SOURCE, SA_FIELD_SOURCE + 1};
    for (size_t i = 0; i < SA_COUNT(fixed_by_gear); i++) {
        if (sa_aipp_field_get(settings, 0, fixed_by_gear[i]) != 0)
            return sa_aipp_refuse(origin, fixed_by_gear[i],
                                  "must be left out with --dynamic_image_size: in static mode "
                                  "the source has the size of the selected gear");
    }
    return ACL_SUCCESS;
}

static aclError check_constants(const sa_aipp_origin *origin, const sa_aipp_settings *settings,
                                aclDataType type)
{
    if (type != ACL_UINT8 && type != ACL_INT8)
        return ACL_SUCCESS; // The fields' own range is that of the float types.
    double low = type == ACL_INT8 ? INT8_MIN : 0;
    for (int field = SA_FIELD_PADDING_VALUE; field <= SA_FIELD_CPADDING_VALUE; field++)
        SA_TRY(sa_aipp_check_range(origin, field, sa_aipp_field_get(settings, 0, field), low,
                                   low + UINT8_MAX));
    return ACL_SUCCESS;
}

static aclError resolve(const sa_aipp_op *op, aclDataType type, int64_t width, int64_t height,
                        bool size_gear, sa_aipp_settings *settings)
{
    const sa_aipp_origin origin = origin_of(op);
    SA_TRY(sa_aipp_op_check_geometry(op));
    if (size_gear)
        SA_TRY(check_size_gear(&origin, settings));
    SA_TRY(resolve_axis(&origin, settings, 0, width));
    SA_TRY(resolve_axis(&origin, settings, 1, height));
    SA_TRY(sa_aipp_check_source(&origin, &settings->common));
    SA_TRY(sa_aipp_check_crop(&origin, &settings->common, &settings->every));
    SA_TRY(sa_aipp_check_resize(&origin, &settings->common, &settings->every));
    return check_constants(&origin, settings, type);
}

aclError sa_aipp_op_resolve(const sa_aipp_op *op, aclDataType type, int64_t width, int64_t height,
                            bool size_gear, sa_aipp_settings *out_settings)
{
    sa_aipp_settings settings = op->settings;
    sa_fpenv before = sa_fpenv_push();
    aclError status = resolve(op, type, width, height, size_gear, &settings);
    sa_fpenv_pop(before);
    if (status == ACL_SUCCESS)
        *out_settings = settings;
    return status;
}
