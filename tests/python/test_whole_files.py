"""An output is written whole or not at all, whatever happens in the middle."""

import resource
import signal

import numpy as np
import pytest
from models import make_model, node, run_atc, tensor


@pytest.mark.parametrize("killed", [False, True], ids=["full disk", "killed"])
def test_the_old_output_stays(tmp_path, killed):
    weights = np.ones(100_000, np.float32)
    model = make_model([node("Add", "x w", "y")], [tensor("x", [100_000])], ["y"], w=weights)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    (tmp_path / "model.om").write_bytes(b"the old output")

    def run_out_of_room():
        """The write stops part of the way, with an error or with a fatal signal."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)

    flags = ["--model=model.onnx", "--framework=5", "--output=model"]
    process = run_atc(*flags, cwd=tmp_path, preexec_fn=run_out_of_room)
    assert process.returncode == (-signal.SIGXFSZ if killed else 255)
    assert (tmp_path / "model.om").read_bytes() == b"the old output"
    if not killed:
        assert 'cannot write "model.om"' in process.stderr
        assert sorted(path.name for path in tmp_path.iterdir()) == ["model.om", "model.onnx"]
