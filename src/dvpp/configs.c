#include "dvpp/configs.h"

#include <math.h>

#include "base/entry.h"
#include "base/fields.h"
#include "base/fpenv.h"

enum { LAST_INTERPOLATION = 5, BEST_ISA = 100, BORDER_VALUES = 4 };

typedef struct roi_config {
    sa_object object;
    sa_roi roi;
} roi_config;

static const sa_object_type roi_config_type = {.name = "acldvppRoiConfig"};

acldvppRoiConfig *acldvppCreateRoiConfig(uint32_t left, uint32_t right, uint32_t top,
                                         uint32_t bottom)
{
    SA_ENTER_OR(NULL);
    roi_config *self = sa_object_new(&roi_config_type, sizeof *self);
    if (self)
        self->roi = (sa_roi){left, right, top, bottom};
    return sa_handle_open(self);
}

aclError acldvppSetRoiConfig(acldvppRoiConfig *config, uint32_t left, uint32_t right, uint32_t top,
                             uint32_t bottom)
{
    SA_ENTER();
    sa_roi bounds = {left, right, top, bottom};
    return SA_FIELD_WRITE(roi_config, config, roi, bounds);
}

#define BOUND(Name, field)                                                                      \
    SA_DEFINE_SETTER(acldvppSetRoiConfig##Name, acldvppRoiConfig, config, roi_config, uint32_t, \
                     roi.field)

BOUND(Left, left)
BOUND(Right, right)
BOUND(Top, top)
BOUND(Bottom, bottom)
SA_DEFINE_DESTROY(acldvppDestroyRoiConfig, acldvppRoiConfig, roiConfig, roi_config)

aclError sa_roi_config_get(const acldvppRoiConfig *handle, const char *argument, sa_roi *out)
{
    return SA_FIELD_READ(roi_config, handle, argument, roi, out);
}

typedef struct resize_config {
    sa_object object;
    uint32_t interpolation;
} resize_config;

static const sa_object_type resize_config_type = {.name = "acldvppResizeConfig"};

SA_DEFINE_CREATE(acldvppCreateResizeConfig, acldvppResizeConfig, resize_config)
SA_DEFINE_DESTROY(acldvppDestroyResizeConfig, acldvppResizeConfig, resizeConfig, resize_config)
SA_DEFINE_GETTER(acldvppGetResizeConfigInterpolation, acldvppResizeConfig, config, resize_config,
                 uint32_t, interpolation, 0)

aclError acldvppSetResizeConfigInterpolation(acldvppResizeConfig *config, uint32_t interpolation)
{
    SA_ENTER();
    if (interpolation > LAST_INTERPOLATION)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "interpolation is %u; it must be from 0 to %d",
                       interpolation, LAST_INTERPOLATION);
    return SA_FIELD_WRITE(resize_config, config, interpolation, interpolation);
}

aclError sa_resize_config_get(const acldvppResizeConfig *handle, const char *argument,
                              uint32_t *out_interpolation)
{
    return SA_FIELD_READ(resize_config, handle, argument, interpolation, out_interpolation);
}

typedef struct border_config {
    sa_object object;
    sa_border border;
} border_config;

static const sa_object_type border_config_type = {.name = "acldvppBorderConfig"};

#define MARGIN(Name, field)                                                                    \
    SA_DEFINE_SETTER(acldvppSetBorderConfig##Name, acldvppBorderConfig, config, border_config, \
                     uint32_t, border.field)                                                   \
    SA_DEFINE_GETTER(acldvppGetBorderConfig##Name, acldvppBorderConfig, config, border_config, \
                     uint32_t, border.field, 0)

MARGIN(Top, top)
MARGIN(Bottom, bottom)
MARGIN(Left, left)
MARGIN(Right, right)
SA_DEFINE_CREATE(acldvppCreateBorderConfig, acldvppBorderConfig, border_config)
SA_DEFINE_DESTROY(acldvppDestroyBorderConfig, acldvppBorderConfig, borderConfig, border_config)
SA_DEFINE_GETTER(acldvppGetBorderConfigBorderType, acldvppBorderConfig, config, border_config,
                 acldvppBorderType, border.type, BORDER_CONSTANT)

aclError acldvppSetBorderConfigBorderType(acldvppBorderConfig *config, acldvppBorderType borderType)
{
    SA_ENTER();
    if ((unsigned)borderType > BORDER_REFLECT_101)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "borderType is %d; it must be from 0 to %d",
                       (int)borderType, BORDER_REFLECT_101);
    return SA_FIELD_WRITE(border_config, config, border.type, borderType);
}

static aclError locate_value(uint32_t index, size_t *out_offset)
{
    if (index >= BORDER_VALUES)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "index is %u; it must be below %d", index,
                       BORDER_VALUES);
    *out_offset = offsetof(border_config, border.values) + index * sizeof(double);
    return ACL_SUCCESS;
}

aclError acldvppSetBorderConfigValue(acldvppBorderConfig *config, uint32_t index, double value)
{
    SA_ENTER();
    size_t offset;
    SA_TRY(locate_value(index, &offset));
    sa_fpenv before = sa_fpenv_push();
    // `volatile` keeps the comparison between the push and the pop of the control word.
    volatile bool is_number = !isnan(value);
    sa_fpenv_pop(before);
    if (!is_number)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "value is NaN; it must be a level from 0 to 255");
    return sa_field_write(config, &border_config_type, "config", offset, &value, sizeof value);
}

double acldvppGetBorderConfigValue(const acldvppBorderConfig *config, uint32_t index)
{
    SA_ENTER_OR(0);
    double value = 0;
    size_t offset;
    if (locate_value(index, &offset) == ACL_SUCCESS)
        sa_field_read(config, &border_config_type, "config", offset, &value, sizeof value);
    return value;
}

aclError sa_border_config_get(const acldvppBorderConfig *handle, const char *argument,
                              sa_border *out)
{
    return SA_FIELD_READ(border_config, handle, argument, border, out);
}

typedef struct jpege_config {
    sa_object object;
    uint32_t level;
} jpege_config;

static const sa_object_type jpege_config_type = {.name = "acldvppJpegeConfig"};

SA_DEFINE_CREATE(acldvppCreateJpegeConfig, acldvppJpegeConfig, jpege_config)
SA_DEFINE_DESTROY(acldvppDestroyJpegeConfig, acldvppJpegeConfig, jpegeConfig, jpege_config)
SA_DEFINE_GETTER(acldvppGetJpegeConfigLevel, acldvppJpegeConfig, config, jpege_config, uint32_t,
                 level, 0)

aclError acldvppSetJpegeConfigLevel(acldvppJpegeConfig *config, uint32_t level)
{
    SA_ENTER();
    if (level > BEST_ISA)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "level is %u; it must be from 0 to %d", level,
                       BEST_ISA);
    return SA_FIELD_WRITE(jpege_config, config, level, level);
}

aclError sa_jpege_config_get(const acldvppJpegeConfig *handle, const char *argument,
                             int *out_quality)
{
    uint32_t level;
    SA_TRY(SA_FIELD_READ(jpege_config, handle, argument, level, &level));
    *out_quality = level ? (int)level : BEST_ISA;
    return ACL_SUCCESS;
}
