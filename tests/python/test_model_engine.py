"""Living with ONNX Runtime in one process."""

import ctypes
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from library import BUILD, DeviceMemory, fails, ffi, in_new_process, lib, ok, open_device
from models import ATC, Model, convert, identity, load, make_model, new_stream, node, tensor
from programs import PROGRAMS, SANITIZERS, build, run, succeed

SQUARE = make_model([node("MatMul", "x x", "y")], [tensor("x", [384, 384])], ["y"])
QUANTISED = make_model(
    [node("MatMulInteger", "x x", "y")], [tensor("x", [384, 384], np.uint8)], ["y"]
)
RECIPROCAL = make_model([node("Div", "w x", "y")], [tensor("x", [3])], ["y"], w=np.ones(3, "f"))


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engine")
    own, source = folder / "libonnxruntime.so.1", folder / "own.c"
    source.write_text('const char *OrtGetApiBase(void) { return "our own"; }')
    succeed("cc", "-shared", "-fPIC", f"-Wl,-soname,{own.name}", source, "-o", own)
    flags = ["-D_GNU_SOURCE", "-Wl,--no-as-needed", own, f"-Wl,-rpath,{folder}"]
    libraries = ["ascendcl", "m", "dl", "pthread"]
    program = build(PROGRAMS / "model_lifetime.c", folder, *flags, libraries=libraries)

    def play(name, model):
        (folder / "model.onnx").write_bytes(model.SerializeToString())
        # A model that is still loaded at exit keeps its session.
        variables = {"SOFTACL_THREADS": "2", "ASAN_OPTIONS": "detect_leaks=0"}
        return succeed(program, name, folder / "model.onnx", **variables)

    return play


@pytest.mark.parametrize("model", [SQUARE, QUANTISED], ids=["float", "quantised"])
def test_exit_during_inference_and_a_run_in_an_exit_handler(scenario, model):
    for _ in range(4):
        assert scenario("exit", model).stdout == "execute=0 unload=0\n"


def test_a_child_forked_after_a_load_is_refused_at_once(scenario):
    assert scenario("fork", SQUARE).stdout == "child=507000\n"


def test_the_floating_point_state_is_neither_used_nor_changed(scenario):
    # To nearest, 1/3 rounds up. 1/0 must not trap, and 2^-127 is subnormal.
    assert (
        scenario("rounding", RECIPROCAL).stdout == "3eaaaaab 7f800000 00400000 own=0x1.555554p-2\n"
    )


def test_a_program_keeps_its_own_onnx_runtime(scenario):
    assert scenario("own", RECIPROCAL).stdout == "our own\n"


def test_a_library_loaded_later_does_not_get_our_engine():
    with load(RECIPROCAL), pytest.raises(OSError):
        ctypes.CDLL("libonnxruntime.so.1", os.RTLD_NOLOAD)


def convert_under(folder, **variables):
    (folder / "model.onnx").write_bytes(RECIPROCAL.SerializeToString())
    return run(
        ATC, "--model=model.onnx", "--framework=5", "--output=model", cwd=folder, **variables
    )


def load_without_an_engine():
    data = RECIPROCAL.SerializeToString()
    status = lib.aclmdlLoadFromMem(data, len(data), ffi.new("uint32_t *"))
    fails(status, 545001, "models need ONNX Runtime", "/no/engine.so", "SOFTACL_ONNXRUNTIME")


def test_a_missing_engine_is_explained(tmp_path):
    in_new_process(load_without_an_engine, SOFTACL_ONNXRUNTIME="/no/engine.so")
    assert "is not ONNX Runtime" in convert_under(tmp_path, SOFTACL_ONNXRUNTIME="libm.so.6").stderr


def test_the_engine_is_found_beside_the_real_library(tmp_path):
    (tmp_path / "libsoftacl.so.1").symlink_to(BUILD / "lib64/libsoftacl.so.1")
    process = convert_under(
        tmp_path, LD_PRELOAD="./libsoftacl.so.1", ASAN_OPTIONS="verify_asan_link_order=0"
    )
    assert (process.returncode, process.stderr) == (0, "")


def engine_threads():
    tasks = Path("/proc/self/task").iterdir()
    return [task for task in tasks if (task / "comm").read_text() == "softacl-engine\n"]


def watch_the_engine_threads():
    with open_device(), load(SQUARE) as model:
        (thread,) = engine_threads()
        status = dict(line.split(":\t", 1) for line in (thread / "status").read_text().splitlines())
        assert int(status["SigBlk"], 16) & 1 << signal.SIGINT - 1
        inputs, outputs = model.inputs(), model.outputs()
        # Linux numbers a thread's CPU clock like this.
        clock, spent = ~int(thread.name) << 3 | 6, []
        for _ in range(5):
            ok(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle))
            before = time.clock_gettime(clock)
            time.sleep(0.05)
            spent.append(time.clock_gettime(clock) - before)
        assert min(spent) < 0.002, spent
        del inputs, outputs
    assert not engine_threads()


def test_the_engine_threads_take_no_signals_and_sleep_between_runs():
    in_new_process(watch_the_engine_threads, SOFTACL_THREADS="2")


def memory_in_use():
    """The bytes that malloc has handed out, and the resident ones."""
    libc = ctypes.CDLL(None)
    fields = [(f"field{i}", ctypes.c_size_t) for i in range(10)]
    libc.mallinfo2.restype = type("Info", (ctypes.Structure,), {"_fields_": fields})
    info, pages = libc.mallinfo2(), int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([info.field4 + info.field7, pages * os.sysconf("SC_PAGESIZE")])


def run_many_times(path):
    with open_device(), Model(Path(path)) as model, new_stream() as stream:
        inputs, outputs = model.inputs(), model.outputs()
        ok(
            lib.aclUpdateDataBuffer(
                outputs.buffers[0], (room := DeviceMemory(np.zeros(1 << 16))).address, room.size
            )
        )
        params = lib.aclmdlCreateAIPP(1)
        ok(lib.aclmdlSetAIPPInputFormat(params, lib.ACL_YUV420SP_U8))

        def runs(count):
            for i in range(count // 2):
                ok(lib.aclmdlSetAIPPSrcImageSize(params, 64, 32 + i % 2 * 32))
                ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, params))
                ok(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle))
                ok(lib.aclmdlExecuteAsync(model.id, inputs.handle, outputs.handle, stream))
                ok(lib.aclrtSynchronizeStream(stream))
            return memory_in_use()

        before = runs(400)
        allocated, resident = runs(2000) - before
        # The smallest allocation takes 32 bytes, so one lost in every other run would show.
        assert allocated < 32_000, allocated
        assert resident < 1 << 20, resident


@pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer holds freed memory back")
def test_memory_is_flat_over_2000_runs(tmp_path):
    config = "aipp_op { aipp_mode: dynamic max_src_image_size: 6144 }"
    path = convert(tmp_path, identity([1, 3, "h", 64]), config)
    in_new_process(run_many_times, str(path))


@pytest.mark.parametrize("version", ["1.29.0", "1.100.2", "2.0.0"])
def test_an_engine_that_sends_telemetry_is_refused_before_it_is_used(tmp_path, version):
    (tmp_path / "stand_in.c").write_text(f"""
        #include <stdlib.h>
        static const void *api(unsigned version) {{ abort(); }}
        static const char *text(void) {{ return "{version}"; }}
        static const void *const base[] = {{(void *)api, (void *)text}};
        const void *OrtGetApiBase(void) {{ return base; }}""")
    engine = tmp_path / "libonnxruntime.so"
    succeed("cc", "-shared", "-fPIC", tmp_path / "stand_in.c", "-o", engine)
    (tmp_path / "m.onnx").write_bytes(RECIPROCAL.SerializeToString())
    flags = "--model=m.onnx", "--framework=5", "--output=m"
    process = run(ATC, *flags, cwd=tmp_path, SOFTACL_ONNXRUNTIME=str(engine))
    assert process.returncode == 255
    assert version in process.stderr and "telemetry" in process.stderr


@pytest.mark.skipif(bool(SANITIZERS), reason="a sanitizer needs terabytes of address space")
def test_a_load_short_of_address_space_works_or_fails_with_a_message(tmp_path):
    (tmp_path / "m.onnx").write_bytes(SQUARE.SerializeToString())
    np.save(tmp_path / "x.npy", np.ones((384, 384), np.float32))
    statuses = set()
    for mib in range(40, 900, 43):
        limited = "sh", "-c", f'ulimit -v {mib << 10} && exec "$@"', "sh", BUILD / "bin/softacl"
        process = run(*limited, "run", "m.onnx", "x.npy", cwd=tmp_path, SOFTACL_THREADS="16")
        assert process.returncode == 0 or "softacl: error" in process.stderr, (mib, process.stderr)
        statuses.add(process.returncode)
    assert statuses == {0, 1}
