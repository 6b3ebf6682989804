// Peer access. All devices share the host's memory, so each can reach the others'.
#include "acl/acl_rt.h"
#include "base/entry.h"
#include "check/check.h"
#include "runtime/device.h"
#include "runtime/queue/context.h"

aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId)
{
    SA_ENTER();
    SA_REQUIRE(canAccessPeer);
    SA_TRY(sa_device_check("deviceId", deviceId));
    SA_TRY(sa_device_check("peerDeviceId", peerDeviceId));
    *canAccessPeer = 1;
    return ACL_SUCCESS;
}

static aclError set_access(int32_t peer, bool enabled)
{
    int32_t device;
    SA_TRY(sa_context_require(&device));
    sa_check_peer_access(device, peer, enabled);
    return ACL_SUCCESS;
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags)
{
    SA_ENTER();
    SA_TRY(sa_device_check("peerDeviceId", peerDeviceId));
    if (flags != 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "flags is %u; it must be 0", flags);
    return set_access(peerDeviceId, true);
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId)
{
    SA_ENTER();
    SA_TRY(sa_device_check("peerDeviceId", peerDeviceId));
    return set_access(peerDeviceId, false);
}
