"""The softacl command's frame, info, inspect and check, and its care with users' text."""

import json
import os
import re
import shlex
import subprocess

import numpy as np
import pytest
from command import (
    BAD_UTF8,
    HOSTILE,
    SOFTACL,
    decimal_comma,
    noise,
    pixels_of,
    refusal,
    report,
    save_model,
    save_picture,
    save_text,
    softacl,
)
from library import ROOT
from models import convert, identity, make_model, node, tensor
from programs import PROGRAMS, build, clean_environment, run

COMMANDS = ["info", "inspect", "config", "aipp", "run", "check"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_the_docs_have_its_options(name):
    assert f"\n  {name} " in softacl("--help").stdout
    text = softacl(name, "--help").stdout
    assert softacl("help", name).stdout == text
    assert f"softacl {name}" in text.split("example:")[1]
    page = (ROOT / "docs/cli.md").read_text()
    assert [option for option in re.findall(r"--[a-z]+", text) if option not in page] == []


@pytest.mark.parametrize(
    ("words", "fragment"),
    [
        ("", "usage:"),
        ("convert", "not a command"),
        ("info --top 1", "--top is not an option"),
        ("info --json=1", "takes no value"),
        ("info --json --json", "twice"),
        ("info extra", "one argument too many"),
        ("inspect", "softacl inspect MODEL"),
        ("config --size --imagenet", "--size needs a value"),
        ("config -o", "needs a value"),
    ],
)
def test_wrong_command_lines(words, fragment):
    assert fragment in refusal(*words.split())


def test_a_full_disk_is_a_failure():
    process = run("sh", "-c", '"$0" config --size 8 >/dev/full', SOFTACL)
    assert process.returncode == 1
    assert "cannot write to standard output" in process.stderr


def test_info():
    variables = {"SOFTACL_THREADS": "3", "SOFTACL_ISA": "scalar", "SOFTACL_SOC": "Ascend310P3"}
    told = report("info", **variables)
    assert told["version"] == (ROOT / "VERSION").read_text().strip()
    assert softacl("--version").stdout == f"softacl {told['version']}\n"
    assert (told["threads"], told["isa"], told["soc"]) == (3, "scalar", "Ascend310P3")
    assert os.path.isfile(told["engine"]["path"]) and os.path.isfile(told["library"])
    assert re.search(r"SOFTACL_THREADS +3\n", softacl("info", **variables).stdout)
    assert "models cannot run" in softacl("info", SOFTACL_ONNXRUNTIME="/absent.so").stdout


def test_inspect(tmp_path):
    config = """
        aipp_op { aipp_mode: static input_format: YUV420SP_U8 csc_switch: true min_chn_1: 0.5 }
        aipp_op { aipp_mode: dynamic related_input_rank: 1 max_src_image_size: 999 }"""
    flags = {"input_shape": "x0:-1,3,4,6;x1:-1,3,4,6", "dynamic_batch_size": "1,2"}
    model = convert(tmp_path, identity(["n", 3, 4, 6], ["n", 3, 4, 6]), config, **flags)
    told = report("inspect", model)
    assert [(entry["role"], entry["bytes"]) for entry in told["inputs"]] == [
        ("image", 2 * 36),
        ("image", 999),
        ("gear", 4),
        ("aipp_parameters", 64 + 2 * 96),
    ]
    static, dynamic = (entry["aipp"] for entry in told["inputs"][:2])
    assert (static["settings"]["src_image_size_w"], static["settings"]["min_chn_1"]) == (6, 0.5)
    assert static["result"] == {"type": "FLOAT", "shape": [-1, 3, 4, 6], "bytes": 576}
    assert (dynamic["mode"], dynamic["parameter_input"]) == ("dynamic", 3)
    assert (told["gear_kind"], told["gears"]) == ("batch_size", [[1], [2]])
    assert [entry["tensor"] for entry in told["outputs"]] == ["y0", "y1"]
    text = softacl("inspect", model).stdout
    for fragment in "YUV to BGR by BT.601 narrow", "batch_size=1,2", "max_src_image_size: 999":
        assert fragment in text

    plain = report("inspect", tmp_path / "model.onnx")["inputs"][0]
    assert (plain["shape"], plain["bytes"], plain["ranges"][1]) == ([-1, 3, 4, 6], None, [3, 3])
    assert "junk.om: " in refusal("inspect", save_text(tmp_path / "junk.om", "junk"), status=1)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(PROGRAMS / "findings.c", tmp_path_factory.mktemp("check"))


def test_check_sums_up_the_programs_of_a_script(program, tmp_path):
    script = 'set -e; "$0" 3; "$0" 0; cd /; "$0" 2; echo reached'
    process = softacl("check", "--json", "sh", "-c", script, program, status=66, TMPDIR=tmp_path)
    told = json.loads(process.stdout)
    assert (told["processes"], told["program_status"]) == (3, 0)
    (finding,) = told["findings"]
    assert (finding["kind"], finding["count"]) == ("use-after-free", 5)
    assert finding["call"] == "aclrtSynchronizeStream"
    assert "destroyed" in finding["message"]
    assert "reached" in process.stderr
    assert not list(tmp_path.iterdir())
    assert "3 x use-after-free" in softacl("check", "--", program, 3, status=66).stdout


def test_check_fails_on_a_call_that_softacl_cannot_do(program):
    printed = softacl("check", program, "unsupported", status=66).stdout
    assert "1 x unsupported" in printed and program.name in printed


def test_check_gets_a_finding_that_is_made_with_no_free_descriptor(program):
    script = 'ulimit -n 64; "$0" no-files; true'
    assert "use-after-free" in softacl("check", "sh", "-c", script, program, status=66).stdout


def test_check_passes_on_the_status_and_is_never_silently_green(program, tmp_path):
    assert "0 findings" in softacl("check", program, 0, SOFTACL_CHECK="1").stdout
    softacl("check", "sh", "-c", '"$0" 0; exit 7', program, status=7)
    assert "nothing was checked" in refusal("check", "--", "true", status=1)
    assert "signal 15" in refusal("check", "sh", "-c", "kill $$", status=143)
    assert "Put ./" in refusal("check", program.name, status=127, cwd=program.parent)
    assert "denied" in refusal("check", save_text(tmp_path / "text", ""), status=126)
    assert "Set TMPDIR" in refusal("check", "true", status=1, TMPDIR=tmp_path / "absent")


def test_check_passes_sigterm_on_and_still_sums_up(program, tmp_path):
    command = [SOFTACL, "check", "sh", "-c", '"$0" 0; echo ready; exec sleep 120', program]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=clean_environment(TMPDIR=tmp_path), **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        summary, log = process.communicate()
    assert process.returncode == 143 and "ended by signal 15" in log
    assert "1 process checked" in summary
    assert not list(tmp_path.iterdir())


def test_users_text_stays_text(tmp_path):
    folder, name = tmp_path / (HOSTILE + BAD_UTF8), "../../" + HOSTILE
    folder.mkdir()
    shape, identity_node = [1, 3, 2, 2], node("GlobalMaxPool", "x", "y")
    identity_node.input[0], identity_node.output[0] = name, name + "!"
    model = make_model([identity_node], [tensor(name, shape)], [name + "!"])
    path = save_model(folder / "net.onnx", model)
    picture = save_picture(folder / f"{HOSTILE}.png", noise(2, 2))
    label = HOSTILE.replace("\n", "")
    (folder / "labels").write_bytes(label.encode() + b"\nb\nc")

    told = report("inspect", path)
    assert told["inputs"][0]["name"] == name
    assert told["model"] == str(path).replace(BAD_UTF8, "\ufffd")
    words = ["run", path, picture, "--labels", folder / "labels", "-o", folder / "out"]
    best = report(*words)["runs"][0]["outputs"][0]["best"][0]
    assert label in [entry["label"] for entry in best]
    assert softacl(*words).stdout.count("\n") == 6
    assert [file.name for file in tmp_path.rglob("*.npy")] == [picture.name + ".0.npy"]

    config = folder / "aipp.cfg"
    softacl("config", "--model", path, "--source", picture, "-o", config)
    assert config.read_text() == softacl("config", "--size", "2").stdout
    softacl("aipp", config, picture, "-o", folder / "out.png")
    softacl("inspect", path)
    softacl("info", SOFTACL_DUMP=folder)
    config.write_text('aipp_op { aipp_mode: static related_input_name: "%n\\033[2J\\n\\377" }')
    for words, status in [
        (["run", path, picture, "--aipp", config], 1),
        (["inspect", folder / "absent"], 1),
        (["check", folder / "absent"], 127),
        ([HOSTILE], 2),
    ]:
        assert refusal(*words, status=status).count("\n") == 1
    assert refusal("config", "--size", HOSTILE).count("\n") == 2


def test_a_decimal_comma_changes_nothing(tmp_path):
    variables = decimal_comma(tmp_path)
    model = save_model(tmp_path / "net.onnx", identity([1, 3, 2, 2]))
    picture = save_picture(tmp_path / "a.png", noise(2, 2))
    for words in ["config", "--size", "2"], ["run", model, picture, "--json"]:
        words += ["--mean", "0.5", "--std", "0.25"]
        assert softacl(*words, **variables).stdout == softacl(*words).stdout


def test_the_commands_in_the_docs_make_their_picture(tmp_path):
    page = (ROOT / "docs/cli.md").read_text()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for line in re.findall(r"^\$ softacl (.*letterbox\.cfg.*)", page, re.MULTILINE):
        softacl(*shlex.split(line), cwd=tmp_path)
    shown = pixels_of(ROOT / "docs/images/aipp.png").astype(int)
    assert np.abs(pixels_of(tmp_path / "aipp.png") - shown).max() <= 2
