"""An output is written whole or not at all, whatever happens in the middle."""

import resource
import signal

import numpy as np
import pytest
from models import identity, make_model, node, run_atc, tensor


@pytest.mark.parametrize("killed", [False, True], ids=["signal ignored", "signal fatal"])
def test_the_old_output_stays(tmp_path, killed, monkeypatch):
    monkeypatch.setenv("SOFTACL_CHECK_REPORT", "")  # The shared file may be beyond the limit.
    weights = np.ones(100_000, np.float32)
    model = make_model([node("Add", "x w", "y")], [tensor("x", [100_000])], ["y"], w=weights)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    (tmp_path / "model.om").write_bytes(b"the old output")

    def run_out_of_room():
        """The write stops part of the way."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)

    flags = ["--model=model.onnx", "--framework=5", "--output=model"]
    process = run_atc(*flags, cwd=tmp_path, preexec_fn=run_out_of_room)
    assert process.returncode == 255
    assert (tmp_path / "model.om").read_bytes() == b"the old output"
    assert 'cannot write "model.om"' in process.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.om", "model.onnx"]


def convert_to(folder, name):
    (folder / "model.onnx").write_bytes(identity([1]).SerializeToString())
    return run_atc("--model=model.onnx", "--framework=5", f"--output={name}", cwd=folder)


def test_a_link_and_a_mode_are_kept(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link.om").symlink_to("real")
    assert convert_to(tmp_path, "link").returncode == 0
    assert (tmp_path / "link.om").is_symlink()
    found = (tmp_path / "real").stat()
    assert (found.st_mode & 0o777, found.st_size > 0) == (0o600, True)


def test_an_output_never_replaces_the_model(tmp_path):
    (tmp_path / "out.om").symlink_to("model.onnx")
    assert "would replace" in convert_to(tmp_path, "out").stderr
    assert (tmp_path / "model.onnx").read_bytes() == identity([1]).SerializeToString()


def test_a_device_is_written_and_its_failure_is_told(tmp_path):
    (tmp_path / "full.om").symlink_to("/dev/full")
    process = convert_to(tmp_path, "full")
    assert process.returncode == 255 and "No space left" in process.stderr
    assert (tmp_path / "full.om").is_char_device()
