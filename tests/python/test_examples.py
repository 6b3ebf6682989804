"""The demo with no hub in reach, and the C++ example against an installation."""

import shlex
import shutil
import socket
import sys

import pytest
from library import BUILD, ROOT
from programs import PYTHON, SANITIZERS, run, succeed
from video_support import probe

EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo with spaces")
    with socket.socket() as closed:  # Bound and not listening, so it refuses and stays ours.
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(folder)}
        command = sys.executable, EXAMPLES / "prepare.py", folder / "cache", folder
        said = succeed(*command, **hub, no_proxy="127.0.0.1", NO_PROXY="127.0.0.1").stdout
    assert "out of reach" in said and "generated model" in said
    assert [path.name for path in (folder / "cache").iterdir()] == ["colours"]
    return folder


@pytest.fixture(autouse=True)
def python_of_the_demo(tmp_path, monkeypatch):
    path = tmp_path / "python"
    path.write_text(f'#!/bin/sh\nexec {shlex.join(PYTHON)} "$@"\n')
    path.chmod(0o755)
    monkeypatch.setenv("PYTHON", str(path))


def test_the_demo_runs_without_a_hub(inputs):
    output = succeed(EXAMPLES / "demo.sh", BUILD, inputs).stdout
    assert output.count("%  brown") == 10 and output.count("%  ") == 18
    assert len(probe(inputs / "seen.h265", "frame=key_frame")["frames"]) == 6
    for words in "INT8", "E4M3", "E5M2", "HiFloat8", "host run mode", "device run mode":
        assert words in output


@pytest.mark.parametrize("mode", ["host", "device"])
def test_the_examples_get_no_finding(inputs, mode):
    checked = {"SOFTACL_CHECK": "1", "SOFTACL_RUN_MODE": mode}
    assert succeed(EXAMPLES / "demo.sh", BUILD, inputs, **checked).stderr == ""


def test_a_wrong_first_label_fails_the_demo(inputs, tmp_path):
    folder = shutil.copytree(inputs, tmp_path / "inputs")
    frame = bytearray((folder / "coffee.nv12").read_bytes())
    chroma = 384 * 256
    frame[chroma::2], frame[chroma + 1 :: 2] = frame[chroma + 1 :: 2], frame[chroma::2]
    (folder / "coffee.nv12").write_bytes(frame)
    process = run(EXAMPLES / "demo.sh", BUILD, folder)
    assert process.returncode == 1 and 'is "blue"; it should be "brown"' in process.stderr


def test_the_application_builds_three_ways(inputs, tmp_path):
    root, application = tmp_path / "toolkit", EXAMPLES / "dvpp_classify"
    succeed("cmake", "--install", BUILD, "--prefix", root)
    sourced = "sh", "-c", '. "$0/set_env.sh" && "$@"', root
    flags = f"--model={inputs}/model.onnx", f"--insert_op_conf={application}/aipp.cfg"
    flags += "--framework=5", "--soc_version=Ascend310P3", f"--output={tmp_path}/static"
    succeed(*sourced, "atc", *flags)
    arguments = tmp_path / "static.om", inputs / "labels.txt", EXAMPLES / "coffee.jpg"
    for way in "install_dir", "ddk_path", "acllib":
        configure = "cmake", "-G", "Ninja", "-S", application / way, "-B", tmp_path / way
        succeed(*sourced, *configure, LDFLAGS=f"-fsanitize={SANITIZERS}" if SANITIZERS else "")
        succeed("cmake", "--build", tmp_path / way)
        for mode in "host", "device":
            program = succeed(tmp_path / way / "dvpp_classify", *arguments, SOFTACL_RUN_MODE=mode)
            assert f"%  brown  ({mode} run mode)" in program.stdout and not program.stderr
