"""Options, queries and peers, and the setters of tensor descriptions."""

import os

from library import NULL, fails, ffi, in_new_process, lib, ok, open_device, out

INVALID = lib.ACL_ERROR_INVALID_PARAM


def print_settings():
    with open_device():
        modes = [out("aclrtFloatOverflowMode", lib.aclrtGetDeviceSatMode)]
        ok(lib.aclrtSetDeviceSatMode(1 - modes[0]))
        modes.append(out("aclrtFloatOverflowMode", lib.aclrtGetDeviceSatMode))
        print(*modes, *(out("int64_t", lib.aclGetDeviceCapability, 0, what) for what in range(2)))


def test_the_overflow_mode_starts_as_the_chips_and_cores_are_threads():
    assert (
        in_new_process(print_settings, SOFTACL_SOC="Ascend310P3", SOFTACL_THREADS="3").stdout
        == "0 1 3 3\n"
    )
    assert (
        in_new_process(print_settings, SOFTACL_SOC="Ascend910B1", SOFTACL_THREADS="1").stdout
        == "1 0 1 1\n"
    )


def test_options_are_checked_and_kept():
    ok(lib.aclrtCtxSetSysParamOpt(lib.ACL_OPT_DETERMINISTIC, 1))
    assert out("int64_t", lib.aclrtCtxGetSysParamOpt, lib.ACL_OPT_DETERMINISTIC) == 1
    assert (
        out("aclrtDeviceStatus", lib.aclrtQueryDeviceStatus, 0) == lib.ACL_RT_DEVICE_STATUS_NORMAL
    )
    assert out("int64_t", lib.aclGetDeviceCapability, 0, lib.ACL_DEVICE_INFO_L2_SIZE) == max(
        os.sysconf(191), 0
    )  # _SC_LEVEL2_CACHE_SIZE
    ok(lib.aclrtSetOpWaitTimeout(1) or lib.aclrtSetOpExecuteTimeOut(1) or lib.aclrtSetTsDevice(0))
    fails(lib.aclrtSetTsDevice(2), INVALID, "tsId is 2")
    fails(lib.aclrtSetDeviceSatMode(2), INVALID, "mode is 2")
    fails(lib.aclrtCtxSetSysParamOpt(7, 1), INVALID, "opt is 7")


def test_an_event_without_waiters_is_complete():
    event = out("aclrtEvent", lib.aclrtCreateEvent)
    ok(
        lib.aclrtRecordEvent(event, NULL)
        or lib.aclrtStreamWaitEvent(NULL, event)
        or lib.aclrtSynchronizeStream(NULL)
    )
    assert (
        out("aclrtEventWaitStatus", lib.aclrtQueryEventWaitStatus, event)
        == lib.ACL_EVENT_WAIT_STATUS_COMPLETE
    )
    ok(lib.aclrtDestroyEvent(event))


def test_peers():
    assert out("int32_t", lambda result: lib.aclrtDeviceCanAccessPeer(result, 0, 0)) == 1
    ok(
        lib.aclrtDeviceEnablePeerAccess(0, 0)
        or lib.aclrtDeviceEnablePeerAccess(0, 0)
        or lib.aclrtDeviceDisablePeerAccess(0)
    )
    fails(lib.aclrtDeviceEnablePeerAccess(0, 1), INVALID, "flags is 1")
    fails(
        lib.aclrtDeviceEnablePeerAccess(63, 0),
        lib.ACL_ERROR_RT_INVALID_DEVICEID,
        "peerDeviceId is 63",
    )


def test_a_description_can_be_changed():
    desc = ffi.gc(
        lib.aclCreateTensorDesc(lib.ACL_FLOAT, 1, [2], lib.ACL_FORMAT_ND), lib.aclDestroyTensorDesc
    )
    ok(lib.aclSetTensorShape(desc, 2, [3, 5]) or lib.aclSetTensorFormat(desc, lib.ACL_FORMAT_NHWC))
    assert (lib.aclGetTensorDescSize(desc), lib.aclGetTensorDescFormat(desc)) == (
        60,
        lib.ACL_FORMAT_NHWC,
    )
    ok(
        lib.aclSetTensorShape(desc, 2, [-1, 5])
        or lib.aclSetTensorShapeRange(desc, 2, [[1, 8], [5, 5]])
    )
    bounds = ffi.new("int64_t[2]")
    ok(lib.aclGetTensorDescDimRange(desc, 0, 2, bounds))
    assert list(bounds) == [1, 8]
    fails(lib.aclGetTensorDescDimRange(desc, 2, 2, bounds), INVALID, "index is 2")
