// One table of every AIPP setting: its names, its range, and where it is kept. The setters, the
// parameter block and the config file all work from it. A double holds any setting exactly.
#pragma once

#include "aipp/config.h"

// The values of a setter are neighbours, in the order of its arguments. W precedes H.
typedef enum sa_aipp_field_id {
    // Only in a config file.
    SA_FIELD_MODE,
    SA_FIELD_INPUT_RANK,
    SA_FIELD_INPUT_NAME,
    SA_FIELD_INPUT_EDGE,
    SA_FIELD_MAX_SOURCE,
    SA_FIELD_ROTATION,
    SA_FIELD_SINGLE_LINE,
    SA_FIELD_RAW_SHIFT,
    // In sa_aipp_common.
    SA_FIELD_PADDING_VALUE,
    SA_FIELD_CPADDING_VALUE,
    SA_FIELD_FORMAT,
    SA_FIELD_SOURCE,
    SA_FIELD_RBUV_SWAP = SA_FIELD_SOURCE + 2,
    SA_FIELD_AX_SWAP,
    SA_FIELD_CSC,
    SA_FIELD_MATRIX,
    SA_FIELD_OUTPUT_BIAS = SA_FIELD_MATRIX + 9,
    SA_FIELD_INPUT_BIAS = SA_FIELD_OUTPUT_BIAS + 3,
    // In sa_aipp_image.
    SA_FIELD_CROP = SA_FIELD_INPUT_BIAS + 3,
    SA_FIELD_CROP_START,
    SA_FIELD_CROP_SIZE = SA_FIELD_CROP_START + 2,
    SA_FIELD_RESIZE = SA_FIELD_CROP_SIZE + 2,
    SA_FIELD_RESIZE_INPUT,
    SA_FIELD_RESIZE_OUTPUT = SA_FIELD_RESIZE_INPUT + 2,
    SA_FIELD_PADDING = SA_FIELD_RESIZE_OUTPUT + 2,
    SA_FIELD_TOP,
    SA_FIELD_BOTTOM,
    SA_FIELD_LEFT,
    SA_FIELD_RIGHT,
    SA_FIELD_MEAN,
    SA_FIELD_MIN = SA_FIELD_MEAN + SA_AIPP_CHANNELS,
    SA_FIELD_VAR_RECI = SA_FIELD_MIN + SA_AIPP_CHANNELS,
    SA_FIELD_COUNT = SA_FIELD_VAR_RECI + SA_AIPP_CHANNELS,

    SA_FIELD_FIRST_COMMON = SA_FIELD_PADDING_VALUE,
    SA_FIELD_FIRST_IMAGE = SA_FIELD_CROP,
} sa_aipp_field_id;

typedef enum sa_aipp_kind {
    SA_KIND_INT,
    SA_KIND_UINT,
    SA_KIND_BOOL,
    SA_KIND_FLOAT,
    SA_KIND_ENUM,
    SA_KIND_STRING,
} sa_aipp_kind;

typedef struct sa_aipp_field {
    const char *name;     // In a config file, or NULL.
    const char *argument; // Of its setter, or NULL.
    sa_aipp_kind kind;
    unsigned offset; // In sa_aipp_common or sa_aipp_image.
    double low, high;
    uint8_t block_offset, block_size; // In the block's header or record.
    uint8_t stage;                    // The switch that it depends on, or 0.
    bool listed;                      // A config may write "[value]", and may not repeat it.
} sa_aipp_field;

SA_TOOL_API extern const sa_aipp_field sa_aipp_fields[SA_FIELD_COUNT];

// For the fields from SA_FIELD_FIRST_COMMON on. `image` selects the image of dynamic settings.
SA_TOOL_API double sa_aipp_field_get(const sa_aipp_settings *settings, size_t image, int field);
void sa_aipp_field_set(sa_aipp_settings *settings, size_t image, int field, double value);

// The word for the value of an enum field, or NULL. The values that have one run from 1 up.
SA_TOOL_API const char *sa_aipp_field_word(int field, int32_t value);

// Where a setting came from, so that a message can name it as the user did.
typedef struct sa_aipp_origin {
    aclError code;
    const sa_aipp_op *op; // The config's block, or NULL for a setter's argument.
    const char *what;     // Put in front of messages about dynamic settings. Optional.
    bool names_image;     // Whether messages about one image say which.
    size_t image;
} sa_aipp_origin;

const char *sa_aipp_field_name(const sa_aipp_origin *origin, int field);

// Reports "PLACE: NAME TEXT", and returns the origin's code.
aclError sa_aipp_refuse(const sa_aipp_origin *origin, int field, const char *format, ...)
    SA_PRINTF(3, 4);

// Refuses NaN, and values outside the field's own range or outside the one given.
aclError sa_aipp_check_field(const sa_aipp_origin *origin, int field, double value);
aclError sa_aipp_check_range(const sa_aipp_origin *origin, int field, double value, double low,
                             double high);
