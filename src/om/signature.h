// All that is known about a converted model but its graph. Conversion and the .om reader fill in
// the stated fields, and sa_signature_complete derives the rest. It never changes after that.
#pragma once

#include "acl/acl_mdl.h"
#include "aipp/config.h"
#include "base/buffer.h"
#include "base/object.h"
#include "onnx/wire.h"

enum { SA_MAX_TENSORS = 4096, SA_MAX_GEARS = 100, SA_MAX_RANK = ACL_MAX_DIM_CNT };
#define SA_NO_GEAR SIZE_MAX

// The values are stored in files.
typedef enum sa_gear_kind {
    SA_GEARS_NONE = 0,
    SA_GEARS_BATCH = 1,
    SA_GEARS_SIZE = 2,
    SA_GEARS_DIMS = 3,
} sa_gear_kind;

typedef struct sa_bounds {
    int64_t low, high; // A high of -1 is unbounded.
} sa_bounds;

typedef struct sa_shape {
    size_t rank;
    int64_t *dims; // -1 where open.
} sa_shape;

typedef struct sa_aipp_binding {
    size_t input;
    sa_aipp_op op; // It names no input.
    // Derived:
    size_t parameter_input;     // In dynamic mode.
    sa_aipp_settings *settings; // In static mode: one, or one for each image-size gear.
} sa_aipp_binding;

// An input of the ONNX graph.
typedef struct sa_input {
    char *name;
    char *engine_name; // Differs from `name` if a cast was put in front.
    aclDataType type;
    aclFormat format;
    sa_shape shape;
    sa_bounds *ranges; // One for each dim. With gears, those of open dims are derived.
    // Derived:
    bool ranged;
    size_t size;        // At its largest, or 0 if it has no bound.
    size_t gear_offset; // Where in a gear the values of its open dims start.
    const sa_aipp_binding *aipp;
} sa_input;

typedef enum sa_io_role {
    SA_ROLE_TENSOR,
    SA_ROLE_STATIC_IMAGE,
    SA_ROLE_DYNAMIC_IMAGE,
    SA_ROLE_GEAR,
    SA_ROLE_PARAMETERS,
} sa_io_role;

// An input or output as programs see it. These descriptors are derived.
typedef struct sa_io_desc {
    sa_io_role role;
    const char *name;
    aclDataType type;
    aclFormat format;
    sa_shape shape;
    const int64_t *stored_dims; // For aclmdlGetInputDimsV2.
    const sa_bounds *ranges;    // Inputs only.
    size_t size;
    const sa_aipp_binding *aipp; // Of an image, and of its parameters.
    const char *label;           // For messages: input 0 ("name").
} sa_io_desc;

typedef struct sa_output {
    char *name;
    char *tensor_name;
    char *engine_name; // Differs from `tensor_name` if a cast or a copy was put behind.
    aclDataType type;
    sa_shape *shapes; // One for each gear, or just one.
    bool unsized;     // Derived: a dim is open.
} sa_output;

// What atc was told about the chip. All are NULL if it was told nothing.
typedef struct sa_chip_target {
    char *soc;  // It may be empty.
    char *mode; // As precision/mode.h names it.
    char *kept; // As precision/keep_list.h has it.
} sa_chip_target;

typedef struct sa_signature {
    sa_object object;
    struct sa_signature_memory *memory;

    sa_input *inputs;
    sa_output *outputs;
    sa_aipp_binding *bindings; // In the order of the config file.
    size_t input_count, output_count, binding_count;

    sa_gear_kind gear_kind;
    size_t gear_count, gear_width;
    int64_t *gears; // `gear_width` numbers for each.
    size_t *listed; // The inputs that --input_shape names, in its order.
    size_t listed_count;
    sa_chip_target target;

    // Derived. The input descriptors are the graph's inputs, the gear input, and the parameter
    // inputs.
    sa_io_desc *input_descs, *output_descs;
    size_t input_desc_count;
    bool ranged;            // Some input is.
    bool describes_outputs; // Some input is ranged, or some output unsized.
} sa_signature;

// These three return NULL, with a message, for lack of memory. The last two give zeroed memory and
// text that last as long as the signature. Release it with sa_release.
sa_signature *sa_signature_new(void);
void *sa_signature_alloc(sa_signature *self, size_t count, size_t size);
char *sa_signature_printf(sa_signature *self, const char *format, ...) SA_PRINTF(2, 3);

// Derive and check. Conversion needs the inputs' part before it knows the outputs.
aclError sa_signature_complete_inputs(sa_signature *self);
aclError sa_signature_complete(sa_signature *self);

// The stated fields as text, and back to a complete signature. The reader takes untrusted bytes.
void sa_signature_write(const sa_signature *self, sa_buffer *text);
aclError sa_signature_read(sa_bytes text, sa_signature **out_signature);

// Appends what people want to know about the model, safe to show on a terminal.
SA_TOOL_API void sa_signature_summarise(const sa_signature *self, sa_buffer *text);

// As --input_format spells it.
SA_TOOL_API const char *sa_layout_name(aclFormat format);
// The atc flag that makes gears of this kind.
const char *sa_gear_flag(sa_gear_kind kind);

// The number of gears, or 1: how many shapes each output has.
static inline size_t sa_variant_count(const sa_signature *self)
{
    return self->gear_count ? self->gear_count : 1;
}

static inline const int64_t *sa_gear_at(const sa_signature *self, size_t gear)
{
    return self->gears + gear * self->gear_width;
}

// The first gear that has these `gear_width` numbers, or SA_NO_GEAR.
size_t sa_gear_find(const sa_signature *self, const int64_t *numbers);

typedef struct sa_list_text {
    char text[400];
} sa_list_text;

// The gears as they were given to atc, for messages.
SA_TOOL_API sa_list_text sa_gears_text(const sa_signature *self);

// The input's dims in a gear. Ranged dims stay -1, and with SA_NO_GEAR all open ones do.
SA_TOOL_API void sa_input_dims(const sa_signature *self, const sa_input *input, size_t gear,
                               int64_t *out_dims);

// The input as programs would see it without AIPP.
sa_io_desc sa_input_as_io(const sa_input *input);
// What the AIPP rules ask about an input, as far as a signature knows it.
SA_TOOL_API sa_aipp_target sa_input_as_target(const sa_signature *self, const sa_input *input);

static inline bool sa_io_looks_like_picture(const sa_io_desc *io)
{
    return io->role == SA_ROLE_TENSOR && io->format == ACL_FORMAT_NCHW && io->shape.rank == 4 &&
           io->shape.dims[1] >= 1 && io->shape.dims[1] <= SA_AIPP_CHANNELS;
}

static inline sa_image_axes sa_input_axes(const sa_input *input)
{
    return sa_axes_for(input->format == ACL_FORMAT_NHWC);
}

// Plain ONNX does not say, so an input without AIPP is also judged by its shape.
static inline bool sa_input_seems_channels_last(const sa_input *input)
{
    const int64_t *dims = input->shape.dims;
    return input->format == ACL_FORMAT_NHWC ||
           (!input->aipp && input->shape.rank == 4 && (dims[1] < 1 || dims[1] > SA_AIPP_CHANNELS) &&
            dims[3] >= 1 && dims[3] <= SA_AIPP_CHANNELS);
}

static inline const sa_aipp_settings *sa_static_settings(const sa_signature *self,
                                                         const sa_aipp_binding *aipp, size_t gear)
{
    return &aipp->settings[self->gear_kind == SA_GEARS_SIZE ? gear : 0];
}

static inline bool sa_bounds_hold(sa_bounds range, int64_t value)
{
    return value >= range.low && (range.high < 0 || value <= range.high);
}

// How many of the dims are open.
SA_TOOL_API size_t sa_dims_open(const int64_t *dims, size_t rank);
static inline size_t sa_count_open(const sa_shape *shape)
{
    return sa_dims_open(shape->dims, shape->rank);
}

// The bytes of a dense tensor, or 0 if a dim is open. Returns false above PTRDIFF_MAX.
SA_TOOL_API bool sa_tensor_bytes(aclDataType type, const int64_t *dims, size_t rank,
                                 size_t *out_size);
