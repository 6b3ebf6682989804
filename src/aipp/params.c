// The aclmdlAIPP object and its setters.
#include <inttypes.h>
#include <string.h>

#include "aipp/dynamic.h"
#include "aipp/fields.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "base/object.h"

typedef struct aipp_params {
    sa_object object;
    sa_aipp_settings settings; // Guarded by the object's lock, but for `count`, which is fixed.
} aipp_params;

static void finalize(void *self)
{
    sa_aipp_settings_free(&((aipp_params *)self)->settings);
}

static const sa_object_type params_type = {.name = "aclmdlAIPP", .finalize = finalize};

aclmdlAIPP *aclmdlCreateAIPP(uint64_t batchSize)
{
    SA_ENTER_OR(NULL);
    if (batchSize == 0 || batchSize > SA_AIPP_MAX_BATCH)
        return SA_FAIL(NULL, "batchSize is %" PRIu64 "; it must be from 1 to %d", batchSize,
                       SA_AIPP_MAX_BATCH);
    aipp_params *self = sa_object_new(&params_type, sizeof *self);
    if (self && !sa_aipp_settings_init(&self->settings, batchSize)) {
        sa_release(self);
        return NULL;
    }
    return sa_handle_open(self);
}

aclError aclmdlDestroyAIPP(const aclmdlAIPP *aippParmsSet)
{
    SA_ENTER();
    return sa_handle_close(aippParmsSet, &params_type, "aippParmsSet") ? ACL_SUCCESS
                                                                       : ACL_ERROR_INVALID_PARAM;
}

aclError aclmdlGetAippDataSize(uint64_t batchSize, size_t *size)
{
    SA_ENTER();
    SA_REQUIRE(size);
    size_t bytes = sa_aipp_block_size(batchSize);
    if (batchSize == 0 || bytes == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "batchSize is %" PRIu64 "; it must be at least 1, and the size must fit "
                       "in a size_t",
                       batchSize);
    *size = bytes;
    return ACL_SUCCESS;
}

aclError sa_aipp_params_get(const aclmdlAIPP *params, sa_aipp_settings *out_settings)
{
    SA_SCOPED aipp_params *self = sa_handle_get(params, &params_type, "aippParmsSet");
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    size_t count = self->settings.count;
    bool made = sa_aipp_settings_init(out_settings, count);
    if (made) {
        sa_lock(self);
        out_settings->common = self->settings.common;
        memcpy(out_settings->images, self->settings.images, count * sizeof(sa_aipp_image));
        sa_unlock(self);
    }
    return made ? ACL_SUCCESS : ACL_ERROR_GE_MEMORY_ALLOCATION;
}

static aclError check_and_store(aipp_params *self, uint64_t image, int first, const double *values,
                                int count)
{
    const sa_aipp_origin origin = {.code = ACL_ERROR_INVALID_PARAM};
    if (image >= self->settings.count)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "batchIndex is %" PRIu64 "; it must be below the batchSize, which is %zu",
                       image, self->settings.count);
    if (sa_aipp_fields[first].kind == SA_KIND_BOOL && values[0] == 0)
        count = 1;
    for (int i = 0; i < count; i++)
        SA_TRY(sa_aipp_check_field(&origin, first + i, values[i]));
    sa_lock(self);
    for (int i = 0; i < count; i++)
        sa_aipp_field_set(&self->settings, image, first + i, values[i]);
    sa_unlock(self);
    return ACL_SUCCESS;
}

// Sets `count` neighbouring fields, or only the first if that is a switch at 0.
static aclError set_fields(aclmdlAIPP *params, uint64_t image, int first, const double *values,
                           int count)
{
    SA_SCOPED aipp_params *self = sa_handle_get(params, &params_type, "aippParmsSet");
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    return check_and_store(self, image, first, values, count);
}

// Integers convert exactly, whatever the control word.
#define SET_INTEGERS(params, image, first, ...)                     \
    set_fields(params, image, first, (const double[]){__VA_ARGS__}, \
               SA_COUNT(((const double[]){__VA_ARGS__})))

static aclError set_floats(aclmdlAIPP *params, uint64_t image, int first,
                           const volatile float channels[SA_AIPP_CHANNELS])
{
    // `volatile` keeps the conversions, which trap on a signalling NaN, after the push.
    sa_fpenv before = sa_fpenv_push();
    const double values[] = {channels[0], channels[1], channels[2], channels[3]};
    aclError status = set_fields(params, image, first, values, SA_AIPP_CHANNELS);
    sa_fpenv_pop(before);
    return status;
}

aclError aclmdlSetAIPPInputFormat(aclmdlAIPP *aippParmsSet, aclAippInputFormat inputFormat)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, 0, SA_FIELD_FORMAT, (int32_t)inputFormat);
}

aclError aclmdlSetAIPPSrcImageSize(aclmdlAIPP *aippParmsSet, int32_t srcImageSizeW,
                                   int32_t srcImageSizeH)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, 0, SA_FIELD_SOURCE, srcImageSizeW, srcImageSizeH);
}

aclError aclmdlSetAIPPRbuvSwapSwitch(aclmdlAIPP *aippParmsSet, int8_t rbuvSwapSwitch)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, 0, SA_FIELD_RBUV_SWAP, rbuvSwapSwitch);
}

aclError aclmdlSetAIPPAxSwapSwitch(aclmdlAIPP *aippParmsSet, int8_t axSwapSwitch)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, 0, SA_FIELD_AX_SWAP, axSwapSwitch);
}

aclError aclmdlSetAIPPCscParams(aclmdlAIPP *aippParmsSet, int8_t cscSwitch, int16_t cscMatrixR0C0,
                                int16_t cscMatrixR0C1, int16_t cscMatrixR0C2, int16_t cscMatrixR1C0,
                                int16_t cscMatrixR1C1, int16_t cscMatrixR1C2, int16_t cscMatrixR2C0,
                                int16_t cscMatrixR2C1, int16_t cscMatrixR2C2,
                                uint8_t cscOutputBiasR0, uint8_t cscOutputBiasR1,
                                uint8_t cscOutputBiasR2, uint8_t cscInputBiasR0,
                                uint8_t cscInputBiasR1, uint8_t cscInputBiasR2)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, 0, SA_FIELD_CSC, cscSwitch, cscMatrixR0C0, cscMatrixR0C1,
                        cscMatrixR0C2, cscMatrixR1C0, cscMatrixR1C1, cscMatrixR1C2, cscMatrixR2C0,
                        cscMatrixR2C1, cscMatrixR2C2, cscOutputBiasR0, cscOutputBiasR1,
                        cscOutputBiasR2, cscInputBiasR0, cscInputBiasR1, cscInputBiasR2);
}

aclError aclmdlSetAIPPCropParams(aclmdlAIPP *aippParmsSet, int8_t cropSwitch, int32_t cropStartPosW,
                                 int32_t cropStartPosH, int32_t cropSizeW, int32_t cropSizeH,
                                 uint64_t batchIndex)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, batchIndex, SA_FIELD_CROP, cropSwitch, cropStartPosW,
                        cropStartPosH, cropSizeW, cropSizeH);
}

aclError aclmdlSetAIPPScfParams(aclmdlAIPP *aippParmsSet, int8_t scfSwitch, int32_t scfInputSizeW,
                                int32_t scfInputSizeH, int32_t scfOutputSizeW,
                                int32_t scfOutputSizeH, uint64_t batchIndex)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, batchIndex, SA_FIELD_RESIZE, scfSwitch, scfInputSizeW,
                        scfInputSizeH, scfOutputSizeW, scfOutputSizeH);
}

aclError aclmdlSetAIPPPaddingParams(aclmdlAIPP *aippParmsSet, int8_t paddingSwitch,
                                    int32_t paddingSizeTop, int32_t paddingSizeBottom,
                                    int32_t paddingSizeLeft, int32_t paddingSizeRight,
                                    uint64_t batchIndex)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, batchIndex, SA_FIELD_PADDING, paddingSwitch, paddingSizeTop,
                        paddingSizeBottom, paddingSizeLeft, paddingSizeRight);
}

aclError aclmdlSetAIPPDtcPixelMean(aclmdlAIPP *aippParmsSet, int16_t dtcPixelMeanChn0,
                                   int16_t dtcPixelMeanChn1, int16_t dtcPixelMeanChn2,
                                   int16_t dtcPixelMeanChn3, uint64_t batchIndex)
{
    SA_ENTER();
    return SET_INTEGERS(aippParmsSet, batchIndex, SA_FIELD_MEAN, dtcPixelMeanChn0, dtcPixelMeanChn1,
                        dtcPixelMeanChn2, dtcPixelMeanChn3);
}

aclError aclmdlSetAIPPDtcPixelMin(aclmdlAIPP *aippParmsSet, float dtcPixelMinChn0,
                                  float dtcPixelMinChn1, float dtcPixelMinChn2,
                                  float dtcPixelMinChn3, uint64_t batchIndex)
{
    SA_ENTER();
    const float channels[] = {dtcPixelMinChn0, dtcPixelMinChn1, dtcPixelMinChn2, dtcPixelMinChn3};
    return set_floats(aippParmsSet, batchIndex, SA_FIELD_MIN, channels);
}

aclError aclmdlSetAIPPPixelVarReci(aclmdlAIPP *aippParmsSet, float dtcPixelVarReciChn0,
                                   float dtcPixelVarReciChn1, float dtcPixelVarReciChn2,
                                   float dtcPixelVarReciChn3, uint64_t batchIndex)
{
    SA_ENTER();
    const float channels[] = {dtcPixelVarReciChn0, dtcPixelVarReciChn1, dtcPixelVarReciChn2,
                              dtcPixelVarReciChn3};
    return set_floats(aippParmsSet, batchIndex, SA_FIELD_VAR_RECI, channels);
}
