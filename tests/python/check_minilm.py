"""A real transformer, with gears and with ranges, beside Python's onnxruntime.

It downloads the model, so it is not part of `make test`: run `make check-minilm`.
"""

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from library import ROOT, ffi, lib, ok
from models import Model, run_atc

import onnx

NAMES = ("input_ids", "attention_mask", "token_type_ids")
SHAPES = [(1, 16), (4, 32), (2, 128)]
GEARS = ";".join(",".join(map(str, shape * 3)) for shape in SHAPES)


@pytest.fixture(scope="module")
def source():
    folder = ROOT / ".deps/minilm"
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", local_dir=folder)


def tokens(shape):
    """Random words, of which the last row has only half."""
    mask = np.ones(shape, np.int64)
    mask[-1, shape[1] // 2 :] = 0
    words = np.random.default_rng(shape).integers(1000, 30000, shape)
    return words * mask, mask, np.zeros(shape, np.int64)


@pytest.mark.parametrize(("dims", "gears"), [("-1,-1", GEARS), ("1~4,1~128", "")])
def test_embeddings(tmp_path, source, dims, gears):
    flags = [f"--input_shape={';'.join(f'{n}:{dims}' for n in NAMES)}", f"--dynamic_dims={gears}"]
    process = run_atc(f"--model={source}", "--framework=5", f"--output={tmp_path}/net", *flags)
    assert process.returncode == 0, process.stderr
    onnx.checker.check_model((tmp_path / "net.om").read_bytes())
    reference = onnxruntime.InferenceSession(source)
    with Model(tmp_path / "net.om") as model:
        assert lib.aclmdlGetOutputSizeByIndex(model.desc, 0) == (256 * 384 * 4 if gears else 0)
        for shape in SHAPES:
            arrays = tokens(shape)
            if gears:
                inputs = model.inputs(*arrays)
                gear = ffi.new("aclmdlIODims *", {"dimCount": 6, "dims": shape * 3})
                ok(lib.aclmdlSetInputDynamicDims(model.id, inputs.handle, 3, gear))
            (got,) = model.execute(inputs) if gears else model.run(*arrays)
            (want,) = reference.run(None, dict(zip(NAMES, arrays, strict=True)))
            print(f"{shape}: largest difference {np.abs(got - want).max()}")
            np.testing.assert_allclose(got, want, rtol=0, atol=1e-5, strict=True)
