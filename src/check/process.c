#include "check/process.h"

#include <stdatomic.h>

#include "check/plain.h"

typedef enum phase { NOT_STARTED, INITIALISED, FINALISED } phase;

static _Atomic phase process_phase;
static atomic_bool has_default;
static atomic_uint releases_of[SA_MAX_DEVICES];
static _Atomic uint64_t peers_of[SA_MAX_DEVICES]; // One bit for each device.
static SA_HOT_THREAD_LOCAL bool is_managed, in_host_function;

bool sa_check_manage_calls(bool managed)
{
    const bool before = is_managed;
    is_managed = managed;
    return before;
}

bool sa_check_calls_are_managed(void)
{
    return is_managed;
}

void sa_check_initialised(bool has_default_device)
{
    process_phase = INITIALISED;
    has_default = has_default_device;
}

void sa_check_finalised(void)
{
    process_phase = FINALISED;
}

void sa_check_needs_runtime(void)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (process_phase == INITIALISED || is_managed)
        return;
    if (process_phase == FINALISED)
        sa_check_finding(SA_LIFETIME,
                         "on a chip nothing works after aclFinalize; free and destroy everything "
                         "before it, also in destructors",
                         "it comes after aclFinalize");
    else if (!atomic_flag_test_and_set(&reported)) // Every later call would repeat it.
        sa_check_finding(SA_LIFETIME, "a program must call aclInit first",
                         "it comes before aclInit");
}

void sa_check_needs_context(bool has_context, const char *action)
{
    sa_check_needs_runtime();
    if (!has_context && !has_default && !is_managed && !in_host_function &&
        process_phase != FINALISED)
        sa_check_finding(SA_CONTEXT,
                         "on a chip this fails, and each thread has a current context of its own; "
                         "call aclrtSetCurrentContext or aclrtSetDevice on this thread first",
                         "this thread has no context, and it %s", action);
}

void sa_check_model_context(const void *loaded_in, const void *current, uint32_t model)
{
    if (loaded_in && current && loaded_in != current && !has_default && !is_managed)
        sa_check_finding(SA_CONTEXT,
                         "a model keeps one context from loading to unloading; make that one "
                         "current with aclrtSetCurrentContext",
                         "model %u was loaded in another context than the current one", model);
}

void sa_check_device_released(int32_t device)
{
    releases_of[device]++;
    peers_of[device] = 0;
}

unsigned sa_check_device_releases(int32_t device)
{
    return releases_of[device];
}

void sa_check_block_age(int32_t device, unsigned releases, const char *argument)
{
    if (releases != releases_of[device] && !is_managed && process_phase != FINALISED)
        sa_check_finding(SA_LIFETIME,
                         "a chip takes a device's memory back at its last reset; free the block "
                         "before aclrtResetDevice, also in destructors",
                         "%s was allocated before device %d was reset", argument, device);
}

void sa_check_peer_access(int32_t device, int32_t peer, bool enabled)
{
    if (enabled)
        peers_of[device] |= UINT64_C(1) << peer;
    else
        peers_of[device] &= ~(UINT64_C(1) << peer);
}

void sa_check_block_device(int32_t device, int32_t owner, const char *argument)
{
    if (device != owner && !(peers_of[device] >> owner & 1))
        sa_check_finding(
            SA_WRONG_DEVICE,
            "allocate it on the device that uses it, or call aclrtDeviceEnablePeerAccess there",
            "it works on device %d, and %s is memory of device %d", device, argument, owner);
}

void sa_check_in_host_function(bool inside)
{
    in_host_function = inside;
}

void sa_check_outside_host_function(const char *action)
{
    if (in_host_function)
        sa_check_finding(SA_CHIP_LIMIT,
                         "on a chip a host function may not allocate, free, synchronise or queue; "
                         "do that on a thread of the program",
                         "a host function calls it to %s", action);
}
