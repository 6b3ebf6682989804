"""Mistakes that Ascend users make, what they are told, and their control cases.

SOFTACL_TEST_RUNS=100 repeats each mistake that often, on an idle and on a busy machine.
"""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import models
import numpy as np
import pytest
from models import make_model, node, tensor
from PIL import Image
from programs import PROGRAMS, build, run, succeed

RUNS = int(os.environ.get("SOFTACL_TEST_RUNS", "2"))


class Told(NamedTuple):
    heading: str  # "error" for what is refused outside checked mode too.
    fragments: list[str]
    environment: dict[str, str] = {}  # noqa: RUF012


MISTAKES = {
    "frame_without_aipp": Told("error", ["175104", "1080000", "--insert_op_conf"]),
    "stride_as_width": Told(
        "check[picture-mismatch]",
        ["stride 208x200", "reads width 200", "source width to 208", "crop"],
    ),
    "nv21_as_nv12": Told("check[picture-mismatch]", ["NV21", "NV12", "rbuv_swap_switch"]),
    "padding_as_picture": Told(
        "check[picture-mismatch]", ["1024x683", "1024x688", "padding rows are taken for picture"]
    ),
    "vpc_given_other_layout": Told("check[picture-mismatch]", ["stride 1024x688", "at 1024x684"]),
    "vpc_given_other_format": Told("check[picture-mismatch]", ["YVU_SEMI", "as YUV_SEMI"]),
    "rgb_as_nv12": Told("check[picture-mismatch]", ["RGB_888", "input_format"]),
    "progressive_jpeg": Told("error", ["progressive", "chip", "baseline"]),
    "plain_memory_for_dvpp": Told(
        "check[wrong-allocator]",
        ["75264 bytes from aclrtMalloc at device_block", "with acldvppMalloc"],
    ),
    "sized_as_420": Told("error", ["4147200", "3110400"]),
    "description_read_early": Told(
        "check[missing-sync]", ["acldvppGetPicDescHeight", "JpegDecode"]
    ),
    "output_too_small_for_chip": Told(
        "check[chip-limit]", ["32x4"], {"SOFTACL_SOC": "Ascend310P3"}
    ),
    "unwritten_model_input": Told("check[uninitialised]", ["nothing has written 1080000"]),
    "partly_written_model_input": Told("check[uninitialised]", ["nothing has written 540000"]),
    "host_memory_as_model_input": Told("check[host-access]", ["is host memory"]),
    "worker_without_context": Told("error", ["another thread", "aclrtSetCurrentContext"]),
    "pinned_freed_early": Told(
        "check[missing-sync]",
        ["aclrtFreeHost", "aclrtMemcpyAsync, queued on stream 1", "aclrtSynchronizeStream"],
    ),
    "wrong_copy_kind": Told(
        "check[host-access]",
        ["dst (ACL_MEMCPY_DEVICE_TO_HOST) is device", "4096 bytes from aclrtMalloc"],
    ),
    "read_in_a_loop": Told("check[missing-sync]", ["bytes 7 to 7", "seen 3 times"]),
    "two_streams": Told("check[stream-race]", ["bytes 2048 to 2048", "aclrtStreamWaitEvent"]),
    "store_to_device": Told("check[host-access]", ["byte 100 of", "at: store_to_device ("]),
    "memcpy_from_device": Told("check[host-access]", ["at: memcpy_from_device ("]),
    "use_freed_block": Told("check[use-after-free]", ["freed by: aclrtFree at", "already free"]),
    "use_destroyed_event": Told(
        "check[use-after-free]", ["event is an aclrtEvent that was destroyed"]
    ),
    "wrong_free_function": Told("check[wrong-allocator]", ["belongs to aclrtFreeHost"]),
    "dvpp_block_to_plain_free": Told("note[wrong-allocator]", ["belongs to acldvppFree"]),
    "leak": Told("note[leak]", ["4096 bytes was never given to aclrtFree", "at: leak ("]),
    "callback_reads_reused_buffer": Told("check[missing-sync]", ["at: read_block ("]),
    "scatter_past_the_end": Told("error", ["row 1", "4096", "4092"]),
    "overlapping_rows": Told("check[overlap]", ["rows 0 and 1", "batch 2, positions 12 to 13"]),
    "updates_inside_the_cache": Told("check[overlap]", ["writes selfRef where it reads updates"]),
    "unwritten_updates": Told("check[uninitialised]", ["of updates", "bytes 256 to 511"]),
    "streams_share_cache_rows": Told("check[stream-race]", ["selfRef (bytes 96 to 127"]),
    "read_cache_and_exit": Told("check[missing-sync]", ["aclnnInplaceQuantScatterV2, queued"]),
    "input_copied_in_pieces": Told("check[uninitialised]", ["bytes 8 to 511"]),
    "executor_launched_twice": Told("check[use-after-free]", ["executor is an aclOpExecutor"]),
    "callback_fills_input": Told("check[uninitialised]", ["of updates"]),
}


def convert(folder, name, side, fields=None):
    image = tensor("image", [1, 3, side, side])
    means = make_model([node("GlobalAveragePool", "image", "means")], [image], ["means"])
    common = "aipp_mode: static input_format: YUV420SP_U8 csc_switch: true"
    config = None if fields is None else f"aipp_op {{ {common} {fields} }}"
    models.convert(folder, means, config).rename(folder / f"{name}.om")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    first, *others = sorted((PROGRAMS / "mistakes").glob("*.c"))
    build(first, folder, *others, "-pthread").rename(folder / "mistakes")

    ramp = np.add.outer(np.arange(683), np.arange(1024)).astype(np.uint8)
    picture = Image.fromarray(np.dstack([ramp, ramp[::-1], 255 - ramp]))
    picture.save(folder / "baseline.jpg")
    picture.save(folder / "progressive.jpg", progressive=True)

    decoded = "src_image_size_w: 1024 src_image_size_h: 688 crop: true"
    convert(folder, "plain300", 300)
    convert(folder, "aipp384x304", 300, "src_image_size_w: 384 src_image_size_h: 304 crop: true")
    convert(folder, "aipp200", 200, "")
    convert(folder, "aipp208cropped", 200, "src_image_size_w: 208 crop: true")
    convert(folder, "aipp1024", 200, decoded)
    convert(folder, "aipp1024swapped", 200, f"{decoded} rbuv_swap_switch: true")
    return folder


def attempt(folder, name, version="wrong", **variables):
    environment = {"SOFTACL_CHECK": "1", **variables}
    if name in MISTAKES:
        environment.update(MISTAKES[name].environment)
    return run(folder / "mistakes", name, version, cwd=folder, **environment)


@pytest.mark.parametrize("name", MISTAKES)
def test_the_user_is_told(folder, name):
    heading, fragments, _ = MISTAKES[name]
    process = attempt(folder, name, SOFTACL_CHECK="0" if heading == "error" else "1")
    assert f"softacl: {heading}: " in process.stderr
    for fragment in fragments:
        assert fragment in process.stderr
    assert process.returncode == (66 if heading.startswith("check") else 0)
    assert "status" in process.stdout or heading != "error"


@pytest.mark.parametrize("mode", ["host", "device"])
@pytest.mark.parametrize("name", MISTAKES)
def test_the_control_case_gets_no_finding(folder, name, mode):
    process = attempt(folder, name, "right", SOFTACL_RUN_MODE=mode)
    assert (process.returncode, process.stderr) == (0, "")
    assert "status" not in process.stdout


@pytest.mark.parametrize("busy", [False, True])
def test_findings_do_not_depend_on_timing(folder, busy):
    """The programs themselves make the machine busy, four to each CPU."""
    names = [name for name, told in MISTAKES.items() if told.heading != "error"] * RUNS
    with ThreadPoolExecutor(4 * os.cpu_count() if busy else 1) as pool:
        logs = list(pool.map(lambda name: attempt(folder, name, PATH="").stderr, names))
    for name, log in zip(names, logs, strict=True):
        assert f"softacl: {MISTAKES[name].heading}: " in log, name


def test_a_place_is_reported_once_with_its_line(folder):
    log = attempt(folder, "read_in_a_loop").stderr
    assert log.count("check[missing-sync]") == 1
    path, line = re.search(r"at: read_in_a_loop \((.*):(\d+)\)", log).groups()
    assert "aclrtMemcpy(&byte" in (PROGRAMS / path).read_text().splitlines()[int(line) - 1]


def test_without_debug_information_a_place_is_a_module_and_an_offset(folder, tmp_path):
    succeed("strip", folder / "mistakes", "-o", tmp_path / "mistakes")
    log = attempt(tmp_path, "two_streams").stderr
    assert re.search(rf"at: {re.escape(str(tmp_path))}/mistakes\+0x[0-9a-f]+\n", log)


def test_warn_only_prints_and_off_is_silent(folder):
    warned = attempt(folder, "use_freed_block", SOFTACL_CHECK="warn")
    unchecked = attempt(folder, "use_freed_block", SOFTACL_CHECK="")
    assert warned.returncode == unchecked.returncode == 0
    assert warned.stdout == unchecked.stdout == "status 100000\n" * 2
    assert "check[" in warned.stderr
    assert "check[" not in unchecked.stderr


def test_a_direct_access_ends_the_program_but_keeps_its_output(folder):
    process = attempt(folder, "store_to_device", SOFTACL_CHECK="warn")
    assert (process.returncode, process.stdout) == (66, "before\n")


@pytest.mark.parametrize("name", ["store_to_device", "wrong_copy_kind", "unwritten_updates"])
def test_a_board_shares_its_memory(folder, name):
    process = attempt(folder, name, SOFTACL_RUN_MODE="device")
    assert (process.returncode, process.stderr) == (0, "")


def test_other_faults_go_their_usual_way(folder):
    assert attempt(folder, "foreign_fault", "right").returncode == 7
    assert attempt(folder, "foreign_fault", "wrong").returncode == -signal.SIGSEGV
