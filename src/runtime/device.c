// The process and its devices.
#include <string.h>

#include "acl/acl.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/resource.h"
#include "base/settings.h"
#include "runtime/context.h"
#include "runtime/stream.h"

enum { MAX_CONFIG_SIZE = 16 << 20 };

typedef enum phase { NOT_STARTED, INITIALISED, FINALISED } phase;

typedef struct device {
    size_t users;                 // Calls of aclrtSetDevice, less those of aclrtResetDevice.
    aclrtContext default_context; // There is one while there are users.
    bool has_made_context;
} device;

static _Atomic phase process_phase;
// Guards `devices`. Never held while waiting for work, whose callbacks may call us.
static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static device devices[SA_MAX_DEVICES];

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

static aclError check_device(int32_t deviceId)
{
    unsigned count = sa_settings_get()->device_count;
    if (deviceId >= 0 && (unsigned)deviceId < count)
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_RT_INVALID_DEVICEID,
                   "deviceId is %d; it must be at least 0 and below the device count, %u (see "
                   "SOFTACL_DEVICE_COUNT and ASCEND_RT_VISIBLE_DEVICES)",
                   deviceId, count);
}

static aclError read_config(const char *path)
{
    uint8_t *text;
    size_t size;
    int error = sa_file_read(path, MAX_CONFIG_SIZE, &text, &size);
    if (error)
        return SA_FAIL(ACL_ERROR_INVALID_FILE,
                       "configPath \"%s\" must be a readable file of at most 16 MiB: %s", path,
                       sa_file_problem(error));
    if (strstr((char *)text, "\"dump\"") || strstr((char *)text, "\"profiler\""))
        SA_WARN_ONCE("\"%s\" names dump or profiler, which softacl does not support", path);
    sa_free(text);
    return ACL_SUCCESS;
}

aclError aclInit(const char *configPath)
{
    SA_ENTER();
    SA_TRY(check_chip());
    if (process_phase != INITIALISED && configPath && *configPath)
        SA_TRY(read_config(configPath));
    if (atomic_exchange(&process_phase, INITIALISED) == INITIALISED)
        return SA_FAIL_QUIETLY(ACL_ERROR_REPEAT_INITIALIZE,
                               "it was called before; aclFinalize must come between two calls");
    return ACL_SUCCESS;
}

// Takes away at most `users` users. Returns false if the device was not open.
static bool leave_device(int32_t id, size_t users)
{
    device *self = &devices[id];
    aclrtContext unused = NULL;
    pthread_mutex_lock(&devices_lock);
    bool was_open = self->users > 0 || self->has_made_context;
    self->users = self->users > users ? self->users - users : 0;
    if (self->users == 0) {
        unused = self->default_context;
        self->default_context = NULL;
    }
    pthread_mutex_unlock(&devices_lock);
    if (unused)
        sa_context_close(unused);
    return was_open;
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
    sa_streams_drain(SA_ALL_STREAMS);
    for (int32_t id = 0; id < SA_MAX_DEVICES; id++) {
        leave_device(id, SIZE_MAX);
        pthread_mutex_lock(&devices_lock);
        devices[id].has_made_context = false;
        pthread_mutex_unlock(&devices_lock);
    }
    return ACL_SUCCESS;
}

aclError aclrtSetDevice(int32_t deviceId)
{
    SA_ENTER();
    SA_TRY(check_chip());
    SA_TRY(check_device(deviceId));
    device *self = &devices[deviceId];
    pthread_mutex_lock(&devices_lock);
    aclError status =
        self->users > 0 ? ACL_SUCCESS : sa_context_open(deviceId, true, &self->default_context);
    if (status == ACL_SUCCESS) {
        self->users++;
        sa_context_make_current(self->default_context);
    }
    pthread_mutex_unlock(&devices_lock);
    return status;
}

static aclError reset_device(int32_t deviceId, size_t users)
{
    SA_TRY(check_device(deviceId));
    // A callback may undo an aclrtSetDevice of its own, but must not be the last user.
    pthread_mutex_lock(&devices_lock);
    bool last = devices[deviceId].users <= users;
    pthread_mutex_unlock(&devices_lock);
    if (last)
        SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    if (!leave_device(deviceId, users))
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
    SA_TRY(check_device(deviceId));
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
