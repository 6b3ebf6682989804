#include "runtime/device.h"

#include "acl/acl.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/log.h"
#include "base/pool.h"
#include "base/settings.h"
#include "runtime/context_calls.h"
#include "runtime/init_config.h"
#include "runtime/queue/context.h"
#include "runtime/stream.h"

typedef enum phase { NOT_STARTED, INITIALISED, FINALISED } phase;

typedef struct device {
    size_t users;                 // Calls of aclrtSetDevice, less those of aclrtResetDevice.
    aclrtContext default_context; // There is one while there are users.
    bool has_made_context;
    bool used_by_default; // One of the users stands for all threads that set no device.
} device;

static _Atomic phase process_phase;
// Guards `devices`. Never held while waiting for work, whose callbacks may call us.
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static device devices[SA_MAX_DEVICES];
static _Atomic int32_t default_device = -1;

static aclError check_chip(void)
{
    const sa_settings *settings = sa_settings_get();
    if (settings->family != SA_FAMILY_UNKNOWN)
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_RT_SOC_VERSION,
                   "SOFTACL_SOC is \"%s\"; it must be unset or name a known chip, such as "
                   "Ascend950PR_9599, Ascend910_9391, Ascend910B1, Ascend310B1 or Ascend310P3",
                   settings->soc_name);
}

aclError sa_device_check(const char *argument, int32_t deviceId)
{
    unsigned count = sa_settings_get()->device_count;
    if (deviceId >= 0 && (unsigned)deviceId < count)
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_RT_INVALID_DEVICEID,
                   "%s is %d; it must be at least 0 and below the device count, %u (see "
                   "SOFTACL_DEVICE_COUNT and ASCEND_RT_VISIBLE_DEVICES)",
                   argument, deviceId, count);
}

static aclError enter_device(int32_t id, bool by_default)
{
    device *self = &devices[id];
    pthread_mutex_lock(&devices_lock);
    aclError status =
        self->users > 0 ? ACL_SUCCESS : sa_context_open(id, true, &self->default_context);
    if (status == ACL_SUCCESS) {
        self->users += !(by_default && self->used_by_default);
        self->used_by_default |= by_default;
        sa_context_make_current(self->default_context);
    }
    pthread_mutex_unlock(&devices_lock);
    return status;
}

static aclError enter_default_device(void)
{
    int32_t id = default_device;
    return id < 0 ? ACL_SUCCESS : enter_device(id, true);
}

static aclError read_config(const char *path, sa_init_config *out_config)
{
    SA_TRY(sa_init_config_read(path, out_config));
    if (out_config->has_default_device)
        SA_TRY(sa_device_check("default_device", out_config->default_device));
    if (out_config->asks_for_dump_or_profile)
        SA_WARN_ONCE("\"%s\" names dump or profiler, which softacl does not support", path);
    return ACL_SUCCESS;
}

aclError aclInit(const char *configPath)
{
    SA_ENTER();
    SA_TRY(check_chip());
    sa_init_config config = {0};
    if (process_phase != INITIALISED && configPath && *configPath)
        SA_TRY(read_config(configPath, &config));
    if (atomic_exchange(&process_phase, INITIALISED) == INITIALISED)
        return SA_FAIL_QUIETLY(ACL_ERROR_REPEAT_INITIALIZE,
                               "it was called before; aclFinalize must come between two calls");
    default_device = config.has_default_device ? config.default_device : -1;
    sa_check_initialised(config.has_default_device);
    sa_context_set_provider(enter_default_device);
    return ACL_SUCCESS;
}

// Takes away at most `users` users.
static aclError leave_device(int32_t id, size_t users, bool *out_was_open)
{
    device *self = &devices[id];
    aclrtContext unused = NULL;
    pthread_mutex_lock(&devices_lock);
    *out_was_open = self->users > 0 || self->has_made_context || id == default_device;
    self->users = self->users > users ? self->users - users : 0;
    if (self->users == 0) {
        unused = self->default_context;
        self->default_context = NULL;
        self->used_by_default = false;
    }
    pthread_mutex_unlock(&devices_lock);
    const aclError status = unused ? sa_context_close(unused) : ACL_SUCCESS;
    if (*out_was_open && sa_contexts_on[id] == 0)
        sa_check_device_released(id);
    return status;
}

aclError aclFinalize(void)
{
    SA_ENTER();
    SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    phase found = INITIALISED;
    if (!atomic_compare_exchange_strong(&process_phase, &found, FINALISED))
        return found == FINALISED
                   ? SA_FAIL_QUIETLY(ACL_ERROR_REPEAT_FINALIZE,
                                     "it was called before; aclInit must come between two calls")
                   : SA_FAIL(ACL_ERROR_UNINITIALIZE, "aclInit must be called first");
    aclError drained = sa_streams_drain(SA_ALL_STREAMS);
    default_device = -1;
    for (int32_t id = 0; id < SA_MAX_DEVICES; id++) {
        bool was_open;
        leave_device(id, SIZE_MAX, &was_open);
        pthread_mutex_lock(&devices_lock);
        devices[id].has_made_context = false;
        pthread_mutex_unlock(&devices_lock);
    }
    sa_pool_stop();
    sa_check_finalised();
    return drained;
}

aclError aclrtSetDevice(int32_t deviceId)
{
    SA_ENTER();
    SA_TRY(check_chip());
    SA_TRY(sa_device_check("deviceId", deviceId));
    sa_check_needs_runtime();
    return enter_device(deviceId, false);
}

static aclError reset_device(int32_t deviceId, size_t users)
{
    SA_TRY(sa_device_check("deviceId", deviceId));
    sa_check_needs_runtime();
    // A callback may undo an aclrtSetDevice of its own, but must not be the last user.
    pthread_mutex_lock(&devices_lock);
    bool last = devices[deviceId].users <= users;
    pthread_mutex_unlock(&devices_lock);
    if (last)
        SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    bool was_open;
    SA_TRY(leave_device(deviceId, users, &was_open));
    if (!was_open)
        return SA_FAIL(ACL_ERROR_RT_CONTEXT_NULL,
                       "device %d is not open; each reset must follow an aclrtSetDevice", deviceId);
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t deviceId)
{
    SA_ENTER();
    return reset_device(deviceId, 1);
}

aclError aclrtResetDeviceForce(int32_t deviceId)
{
    SA_ENTER();
    return reset_device(deviceId, SIZE_MAX);
}

aclError aclrtCreateContext(aclrtContext *context, int32_t deviceId)
{
    SA_ENTER();
    SA_REQUIRE(context);
    SA_TRY(check_chip());
    SA_TRY(sa_device_check("deviceId", deviceId));
    sa_check_needs_runtime();
    SA_TRY(sa_context_open(deviceId, false, context));
    sa_context_make_current(*context);
    pthread_mutex_lock(&devices_lock);
    devices[deviceId].has_made_context = true;
    pthread_mutex_unlock(&devices_lock);
    return ACL_SUCCESS;
}

aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch)
{
    SA_ENTER();
    SA_REQUIRE(major);
    SA_REQUIRE(minor);
    SA_REQUIRE(patch);
    *major = ACL_MAJOR_VERSION;
    *minor = ACL_MINOR_VERSION;
    *patch = ACL_PATCH_VERSION;
    return ACL_SUCCESS;
}

const char *aclrtGetSocName(void)
{
    SA_ENTER_OR(NULL);
    return check_chip() == ACL_SUCCESS ? sa_settings_get()->soc_name : NULL;
}

aclError aclrtGetRunMode(aclrtRunMode *runMode)
{
    SA_ENTER();
    SA_REQUIRE(runMode);
    *runMode = sa_settings_get()->device_mode ? ACL_DEVICE : ACL_HOST;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    SA_ENTER();
    SA_REQUIRE(count);
    *count = sa_settings_get()->device_count;
    return ACL_SUCCESS;
}
