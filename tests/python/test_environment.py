"""The environment variables and the log, as a C program sees them."""

import platform
import re
from pathlib import Path

import pytest
from library import ROOT
from programs import PROGRAMS, build, succeed


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(PROGRAMS / "settings.c", tmp_path_factory.mktemp("settings"))


def settings(program, **variables):
    return dict(re.findall(r"^(\w+)=(.*)$", succeed(program, **variables).stdout, re.MULTILINE))


def isas_of_this_cpu():
    if platform.machine() == "aarch64":
        return ["scalar", "neon"]
    flags = set(Path("/proc/cpuinfo").read_text().split())
    avx512 = {f"avx512{name}" for name in ("f", "bw", "dq", "vl", "vbmi", "_vnni")}
    return (
        ["scalar"] + ["avx2"] * ({"avx2", "fma", "f16c"} <= flags) + ["avx512"] * (avx512 <= flags)
    )


def test_defaults(program):
    assert settings(program, SOFTACL_SOC="", SOFTACL_ISA="") == {
        "soc": "Ascend950PR_9599",
        "isa": isas_of_this_cpu()[-1],
        "version": (ROOT / "VERSION").read_text().strip(),
        "devices": "1",
        "mode": "1",
        "init": "0",
        "again": "100002",
        "set": "0",
        "context": "0",
        "copy": "100000",
    }


def test_the_isa_is_a_cap(program):
    levels = isas_of_this_cpu()
    for level in levels:
        assert settings(program, SOFTACL_ISA=level)["isa"] == level
    assert settings(program, SOFTACL_ISA="avx512")["isa"] in levels
    assert 'SOFTACL_ISA is "sse"' in succeed(program, SOFTACL_ISA="sse").stderr


@pytest.mark.parametrize(
    "name",
    ["Ascend950DT_1", "Ascend910_9363", "Ascend910B4-1", "Ascend910B", "Ascend310", "Ascend310P7"],
)
def test_known_chips(program, name):
    found = settings(program, SOFTACL_SOC=name)
    assert (found["soc"], found["init"]) == (name, "0")


@pytest.mark.parametrize("name", ["Ascend910", "Ascend310P6", "Ascend310B", "ascend310", "x" * 500])
def test_unknown_chips(program, name):
    found = settings(program, SOFTACL_SOC=name)
    assert [found[key] for key in ("soc", "init", "set", "context")] == ["NULL"] + ["507008"] * 3


def test_device_mode(program):
    found = settings(program, SOFTACL_RUN_MODE="device")
    assert (found["mode"], found["copy"]) == ("0", "0")
    assert 'SOFTACL_RUN_MODE is "board"' in succeed(program, SOFTACL_RUN_MODE="board").stderr


@pytest.mark.parametrize(
    ("count", "visible", "expected"),
    [
        ("64", "", 64),
        ("65", "", 1),
        ("0", "", 1),
        ("2x", "", 1),
        ("8", "1,3,7", 3),
        ("8", "1,3,2,4", 2),
        ("8", "1,1", 1),
        ("8", "0,8,1", 1),
        ("8", "0,1;2", 2),
        ("8", "-1", 0),
        ("8", "99999999999999999999", 0),
    ],
)
def test_device_count(program, count, visible, expected):
    found = settings(program, SOFTACL_DEVICE_COUNT=count, ASCEND_RT_VISIBLE_DEVICES=visible)
    assert int(found["devices"]) == expected
    assert found["set"] == ("0" if expected else "107001")


ERROR = "softacl: error: aclrtMemcpyAsync: dst"
DEBUG = "softacl: debug: aclInit: it was called before"
NOTICE = "names dump or profiler"
APP_INFO = "main: no arguments\n[ERROR] APP "
APP_ERROR = "main: 2 argu\\x0Aments\n"


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("0", {ERROR, NOTICE, APP_ERROR, APP_INFO, DEBUG}),
        ("1", {ERROR, NOTICE, APP_ERROR, APP_INFO}),
        ("3", {ERROR, NOTICE, APP_ERROR}),
        ("nonsense", {ERROR, NOTICE, APP_ERROR}),
        ("4", set()),
    ],
)
def test_log_levels(program, tmp_path, level, expected):
    config = tmp_path / "acl.json"
    config.write_text('{"dump": {}}')
    log = succeed(program, config, ASCEND_GLOBAL_LOG_LEVEL=level).stderr
    assert {line for line in (ERROR, DEBUG, NOTICE, APP_INFO, APP_ERROR) if line in log} == expected


def test_the_log_can_go_to_standard_output(program):
    process = succeed(program, ASCEND_SLOG_PRINT_TO_STDOUT="1")
    assert process.stderr == ""
    assert re.search(r"^\[ERROR\] APP \S*settings\.c:\d+ main: 2 ", process.stdout, re.MULTILINE)
