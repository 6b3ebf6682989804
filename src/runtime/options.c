#include "runtime/options.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/entry.h"
#include "base/settings.h"
#include "runtime/device.h"
#include "runtime/queue/context.h"

// Each is 1 more than the mode, or 0.
static atomic_int overflow_modes[SA_MAX_DEVICES];

aclrtFloatOverflowMode sa_chosen_overflow_mode(void)
{
    SA_SCOPED sa_context *context =
        sa_handle_get(sa_context_current_handle(), &sa_context_type, NULL);
    const int stored = overflow_modes[context ? context->device : 0];
    return stored ? (aclrtFloatOverflowMode)(stored - 1) : ACL_RT_OVERFLOW_MODE_UNDEF;
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode)
{
    SA_ENTER();
    if ((unsigned)mode > ACL_RT_OVERFLOW_MODE_INFNAN)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "mode is %d; it must be ACL_RT_OVERFLOW_MODE_SATURATION or ACL_RT_OVERFLOW_MODE_INFNAN",
            (int)mode);
    int32_t device;
    SA_TRY(sa_context_require(&device));
    overflow_modes[device] = (int)mode + 1;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode *mode)
{
    SA_ENTER();
    SA_REQUIRE(mode);
    SA_TRY(sa_context_require(NULL));
    *mode = sa_chosen_overflow_mode();
    if (*mode == ACL_RT_OVERFLOW_MODE_UNDEF)
        *mode = sa_settings_get()->family & SA_SATURATING_FAMILIES ? ACL_RT_OVERFLOW_MODE_SATURATION
                                                                   : ACL_RT_OVERFLOW_MODE_INFNAN;
    return ACL_SUCCESS;
}

// A CPU's times are not a chip's, and nothing reads these three back.

aclError aclrtSetOpWaitTimeout(uint32_t timeout)
{
    SA_ENTER();
    (void)timeout;
    return ACL_SUCCESS;
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout)
{
    SA_ENTER();
    (void)timeout;
    return ACL_SUCCESS;
}

aclError aclrtSetTsDevice(aclrtTsId tsId)
{
    SA_ENTER();
    if ((unsigned)tsId > ACL_TS_ID_AIVECTOR)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "tsId is %d; it must be ACL_TS_ID_AICORE or ACL_TS_ID_AIVECTOR", (int)tsId);
    return ACL_SUCCESS;
}

// Gives the current context, retained.
static aclError find_option(aclSysParamOpt opt, sa_context **out_context)
{
    if ((unsigned)opt > ACL_OPT_ENABLE_DEBUG_KERNEL)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "opt is %d; it must be ACL_OPT_DETERMINISTIC or ACL_OPT_ENABLE_DEBUG_KERNEL",
                       (int)opt);
    return sa_context_current(out_context);
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value)
{
    SA_ENTER();
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(find_option(opt, &context));
    context->options[opt] = value;
    return ACL_SUCCESS;
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t *value)
{
    SA_ENTER();
    SA_REQUIRE(value);
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(find_option(opt, &context));
    *value = context->options[opt];
    return ACL_SUCCESS;
}

aclError aclrtQueryDeviceStatus(int32_t deviceId, aclrtDeviceStatus *deviceStatus)
{
    SA_ENTER();
    SA_REQUIRE(deviceStatus);
    SA_TRY(sa_device_check("deviceId", deviceId));
    *deviceStatus = ACL_RT_DEVICE_STATUS_NORMAL;
    return ACL_SUCCESS;
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t *value)
{
    SA_ENTER();
    SA_REQUIRE(value);
    SA_TRY(sa_device_check("deviceId", (int32_t)deviceId));
    if ((unsigned)deviceInfo > ACL_DEVICE_INFO_L2_SIZE)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "deviceInfo is %d; it must be from ACL_DEVICE_INFO_AI_CORE_NUM to "
                       "ACL_DEVICE_INFO_L2_SIZE",
                       (int)deviceInfo);
    const long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    *value = deviceInfo != ACL_DEVICE_INFO_L2_SIZE ? sa_settings_get()->threads
             : cache > 0                           ? cache
                                                   : 0;
    return ACL_SUCCESS;
}
