"""A detector's whole path: the generated code, the verdicts, the CMake helpers and the example."""

import shutil
import sys

import numpy as np
import pytest
from command import HOSTILE, PICTURE, refusal, report, softacl
from library import BUILD, ROOT
from models import convert, identity, make_model, node, tensor
from PIL import Image
from programs import PYTHON, SANITIZERS, build, run, succeed

DETECTOR = ROOT / ".deps/detector/detector.onnx"
# It reads a frame of raw bytes, and writes the model's output.
PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
#include "aipp.h"
#define OK(call) if ((call) != 0) return 1
int main(void) {
    static char host[1 << 23];
    void *frame, *memory[3];
    uint32_t model;
    size_t size = fread(host, 1, sizeof host, fopen("frame.bin", "rb"));
    size_t sizes[] = {FRAME_BYTES, 160, MODEL_WIDTH * MODEL_HEIGHT * 12};
    OK(aclInit(NULL));
    OK(aclrtSetDevice(0) || aclmdlLoadFromFile("model.om", &model) || acldvppMalloc(&frame, size));
    OK(aclrtMemcpy(frame, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE));
    for (int i = 0; i < 3; i++)
        OK(acldvppMalloc(&memory[i], sizes[i]));
#ifdef WITH_VPC
    acldvppChannelDesc *channel = acldvppCreateChannelDesc();
    acldvppBatchPicDesc *frames = acldvppCreateBatchPicDesc(1);
    acldvppPicDesc *p = acldvppGetPicDesc(frames, 0);
    frame_mapping back;
    OK(acldvppCreateChannel(channel) || acldvppSetPicDescData(p, frame));
    OK(acldvppSetPicDescSize(p, size) || acldvppSetPicDescWidth(p, 576));
    OK(acldvppSetPicDescFormat(p, PIXEL_FORMAT_YUV_SEMIPLANAR_420));
    OK(acldvppSetPicDescHeight(p, 400) || acldvppSetPicDescWidthStride(p, 576));
    OK(acldvppSetPicDescHeightStride(p, 400) || fit_frame(channel, frames, memory[0], NULL, &back));
#else
    OK(aclrtMemcpy(memory[0], size, frame, size, ACL_MEMCPY_DEVICE_TO_DEVICE));
#endif
    aclmdlDataset *sets[] = {aclmdlCreateDataset(), aclmdlCreateDataset()};
    for (int i = 0; i < 3; i++)
        OK(aclmdlAddDatasetBuffer(sets[i / 2], aclCreateDataBuffer(memory[i], sizes[i])));
    OK(set_aipp(model, sets[0], 1) || aclmdlExecute(model, sets[0], sets[1]));
    OK(aclrtMemcpy(host, sizes[2], memory[2], sizes[2], ACL_MEMCPY_DEVICE_TO_HOST));
    fwrite(host, 1, sizes[2], fopen("out.bin", "wb"));
    OK(acldvppFree(frame));
    return acldvppFree(memory[0]) || acldvppFree(memory[1]) || acldvppFree(memory[2]);
}
"""


TWIN = """
import acl, aipp
from pathlib import Path
def on_device(data):
    ptr, _ = acl.media.dvpp_malloc(len(data))
    acl.rt.memcpy(ptr, len(data), acl.util.bytes_to_ptr(data), len(data), 1)
    return ptr
acl.rt.set_device(0)
model, _ = acl.mdl.load_from_file("model.om")
frame = Path("frame.bin").read_bytes()
sizes = aipp.FRAME_BYTES, 160, aipp.MODEL_WIDTH * aipp.MODEL_HEIGHT * 12
memory = [on_device(frame[:size].ljust(size)) for size in sizes]
if hasattr(aipp, "fit_frame"):
    channel = acl.media.dvpp_create_channel_desc()
    frames = acl.media.dvpp_create_batch_pic_desc(1)
    acl.media.dvpp_create_channel(channel)
    fields = dict(data=on_device(frame), size=len(frame), format=1, width=576, height=400)
    picture = acl.media.dvpp_get_pic_desc(frames, 0)
    for name, value in dict(fields, width_stride=576, height_stride=400).items():
        getattr(acl.media, "dvpp_set_pic_desc_" + name)(picture, value)
    aipp.fit_frame(channel, frames, memory[0], 0)
sets = acl.mdl.create_dataset(), acl.mdl.create_dataset()
for i in range(3):
    acl.mdl.add_dataset_buffer(sets[i // 2], acl.create_data_buffer(memory[i], sizes[i]))
aipp.set_aipp(model, sets[0])
assert acl.mdl.execute(model, *sets) == 0
Path("twin.bin").write_bytes(acl.util.ptr_to_bytes(memory[2], sizes[2]))
"""


def write_frame(path):
    luma, *chroma = Image.open(PICTURE).crop((0, 0, 576, 400)).convert("YCbCr").split()
    path.write_bytes(luma.tobytes() + np.dstack([c.reduce(2) for c in chroma]).tobytes())


@pytest.mark.parametrize(
    ("size", "options", "through_vpc"),
    [
        ((300, 500), "--fit crop --standard bt709 --order bgr --imagenet", False),
        ((420, 600), "--fit crop --standard jpeg --imagenet", False),
        ((330, 330), "--fit letterbox --standard jpeg --range 255", True),
        ((224, 224), "--fit letterbox --standard bt601 --order bgr --imagenet", True),
        ((200, 200), "--fit cover --standard bt709 --range 255", True),
        ((100, 320), "--fit stretch --standard jpeg --range 255", True),
    ],
)
def test_the_generated_code_gives_the_tensor_of_the_static_config(
    size, options, through_vpc, tmp_path
):
    write_frame(tmp_path / "frame.bin")
    (tmp_path / f"{HOSTILE}.onnx").write_bytes(identity([1, 3, *size]).SerializeToString())
    common = (
        "config",
        "--model",
        f"{HOSTILE}.onnx",
        "--source",
        "576x400",
        "--format",
        "nv12",
        *options.split(),
    )
    softacl(*common, "-o", "static.cfg", cwd=tmp_path)
    softacl(*common, "--dynamic", "-o", "dynamic.cfg", "--code", "aipp.h", cwd=tmp_path)
    softacl("aipp", "static.cfg", "frame.bin", "-o", "wanted.npy", cwd=tmp_path)
    assert ("fit_frame" in (tmp_path / "aipp.h").read_text()) == through_vpc
    convert(tmp_path, identity([1, 3, *size]), (tmp_path / "dynamic.cfg").read_text())
    (tmp_path / "main.c").write_text(PROGRAM)
    flags = ["-DWITH_VPC"] * through_vpc
    succeed(
        build(tmp_path / "main.c", tmp_path, *flags, libraries=("ascendcl", "m")),
        cwd=tmp_path,
        SOFTACL_CHECK="1",
        SOFTACL_SOC="Ascend310P3",
        ASAN_OPTIONS="detect_leaks=0",
    )
    softacl(*common, "--dynamic", "-o", "dynamic.cfg", "--code", "aipp.py", cwd=tmp_path)
    succeed(*PYTHON, "-c", TWIN, cwd=tmp_path)
    assert (tmp_path / "twin.bin").read_bytes() == (tmp_path / "out.bin").read_bytes()
    softacl("run", "model.om", "frame.bin", "--aipp", "dynamic.cfg", "-o", "run.npy", cwd=tmp_path)

    wanted, level = np.load(tmp_path / "wanted.npy").ravel(), 1 / 58 if "imagenet" in options else 1
    error = abs(np.fromfile(tmp_path / "out.bin", np.float32) - wanted) / level
    assert error.mean() < 2 if through_vpc else not error.any()
    assert abs(np.load(tmp_path / "run.npy").ravel() - wanted).max() <= 0.51 * level * through_vpc


def test_code_needs_dynamic_aipp_and_a_known_language():
    assert "add --dynamic" in refusal("config", "--size", "64", "--code", "a.c")
    assert "must end in" in refusal("config", "--size", "64", "--dynamic", "--code", "a.rs")


def test_compare(tmp_path):
    x = np.random.default_rng(1).uniform(1, 2, (1, 3, 8, 8)).astype(np.float32) * np.float32(
        [[[1]], [[2]], [[4]]]
    )
    spiked, broken = x.copy(), x.copy()
    spiked[0, 0, 0, 0] += 2
    broken[0, 0, 0, 0] = np.nan
    for name, array in {
        "x": x,
        "spiked": spiked,
        "nan": broken,
        "bgr": x[:, ::-1],
        "flat": x.ravel(),
    }.items():
        np.save(tmp_path / name, array)
    x.tofile(tmp_path / "x.bin")

    def compare(*words, status=0):
        return softacl("compare", *words, status=status, cwd=tmp_path).stderr

    (found,) = report("compare", "x.bin", "spiked.npy", "--cosine", "0.99", cwd=tmp_path)[
        "comparisons"
    ]
    assert found["cosine"] == pytest.approx(
        (x * spiked).sum() / np.linalg.norm(x) / np.linalg.norm(spiked)
    )
    compare("x.bin", "x.bin", "--type", "fp32")
    assert "off by 2" in compare("x.npy", "spiked.npy", status=3)
    assert "--tolerance" in compare(
        "x.npy", "spiked.npy", "--cosine", "0.99", "--tolerance", "1", status=3
    )
    assert "NaN" in compare("x.npy", "nan.npy", "--cosine", "-1", status=3)
    assert "RGB and BGR" in compare("x.npy", "bgr.npy", "--cosine", "0.99", status=3)
    assert "has the shape" in compare("x.npy", "flat.npy", status=1)
    assert "768 bytes" in compare("x.npy", "x.bin", "--type", "fp16", status=1)
    assert "--type" in compare("x.bin", "x.bin", status=2)
    assert "from -1 to 1" in compare("x.npy", "x.npy", "--cosine", "99", status=2)

    for folder in "a", "b":
        (tmp_path / folder).mkdir()
        shutil.copy(tmp_path / "x.npy", tmp_path / folder)
    compare("a", "b")
    shutil.copy(tmp_path / "bgr.npy", tmp_path / "b")
    assert "a/bgr.npy" in compare("a", "b", status=1)

    (tmp_path / "m.onnx").write_bytes(identity(x.shape).SerializeToString())
    for least, status in ("0.99", 0), ("0.9999", 3):
        softacl(
            "run",
            "m.onnx",
            "x.npy",
            "--expect",
            "spiked.npy",
            "--cosine",
            least,
            status=status,
            cwd=tmp_path,
        )


def test_an_open_size_keeps_the_proportions_and_a_refused_one_is_named(tmp_path):
    (tmp_path / "m.onnx").write_bytes(identity([1, 3, 48, "w"]).SerializeToString())
    assert report("run", tmp_path / "m.onnx", PICTURE)["runs"][0]["outputs"][0]["shape"] == [
        1,
        3,
        48,
        72,
    ]
    ranged = convert(tmp_path, identity([1, 3, "h", "w"]), input_shape="x0:1,3,32~300,32~300")
    assert report("run", ranged, PICTURE)["runs"][0]["outputs"][0]["shape"] == [1, 3, 200, 300]
    model = make_model(
        [node("SpaceToDepth", "x", "y", blocksize=32)], [tensor("x", [1, 3, "h", "w"])], ["y"]
    )
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    message = softacl("run", tmp_path / "m.onnx", PICTURE, status=1).stderr
    assert "600x400" in message and "--size" in message


def overlap(a, b):
    inner = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
    return inner / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - inner)


@pytest.mark.skipif(not DETECTOR.exists(), reason="scripts/need.sh detector fetches it")
def test_the_example_finds_the_boxes_and_its_test_finds_mistakes(tmp_path):
    root, folder, pictures = tmp_path / "softacl", tmp_path / "build dir", tmp_path / "pictures"
    succeed("cmake", "--install", BUILD, "--prefix", root)
    succeed(sys.executable, ROOT / "examples/detect/reference.py", DETECTOR, pictures)
    configure = (
        "cmake",
        "-G",
        "Ninja",
        "-S",
        ROOT / "examples/detect",
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={root}",
    )
    succeed(
        *configure,
        f"-DDETECTOR={DETECTOR}",
        f"-DPICTURES={pictures}",
        LDFLAGS=f"-fsanitize={SANITIZERS}" if SANITIZERS else "",
    )

    def ctest(*options):
        succeed("cmake", "--build", folder)
        return run("ctest", "--test-dir", folder, "--output-on-failure", *options)

    assert (passed := ctest()).returncode == 0, passed.stdout
    for name in "landscape", "portrait":
        ours, theirs = (np.loadtxt(f / f"{name}.txt") for f in (folder, pictures))
        assert len(ours) == len(theirs) == 3
        assert min(max(overlap(a, b) for a in ours) for b in theirs) >= 0.9

    header = (folder / "aipp.h").read_text()
    (folder / "aipp.h").write_text(
        header.replace("aclmdlSetAIPPRbuvSwapSwitch(aipp, 1)", "ACL_SUCCESS")
    )
    assert (failed := ctest("-R", "land")).returncode and "RGB and BGR" in failed.stdout
    wider = header.replace("ROW_BYTES = 1920", "ROW_BYTES = 1968").replace("= 1228800", "= 1259520")
    (folder / "aipp.h").write_text(wider)
    assert (failed := ctest("-R", "land")).returncode and "picture-mismatch" in failed.stdout


def test_a_model_is_converted_with_flags_that_hold_semicolons(tmp_path):
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path / "softacl")
    (tmp_path / "m.onnx").write_bytes(identity(["a"], ["b"]).SerializeToString())
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.16)
project(p C)
find_package(softacl REQUIRED)
softacl_add_model(two ONNX m.onnx FLAGS "--input_shape=x0:2;x1:3")
""")
    succeed(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        tmp_path,
        "-B",
        tmp_path / "b",
        f"-DCMAKE_PREFIX_PATH={tmp_path}/softacl",
    )
    succeed("cmake", "--build", tmp_path / "b")
    assert "[3]" in softacl("inspect", tmp_path / "b/two.om").stdout
