"""The Python package on PyTorch tensors. `make test-torch` runs this folder."""

import subprocess
import sys

import numpy as np
import pytest
import softacl
import torch
from models import identity, make_model, node, tensor

LARGEST = {torch.int8: 127, torch.float8_e4m3fn: 448, torch.float8_e5m2: 57344}


@pytest.mark.parametrize("wide", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("dtype", LARGEST, ids=str)
def test_the_round_trip_on_strided_tensors_equals_pytorchs_own(dtype, wide):
    torch.manual_seed(1)
    updates = torch.randn(2, 40, 3).to(wide).transpose(1, 2).requires_grad_()
    scale = (torch.rand(40) / 10 + 0.05).to(torch.float32 if wide == torch.float16 else wide)
    exact = updates.detach().float() / scale.float() + 2
    codes = (exact.round() if dtype == torch.int8 else exact).to(dtype)
    assert exact.abs().max() < LARGEST[dtype]

    whole = torch.zeros(2, 2, 8, 40).to(dtype)
    cache = whole[:, 1]
    assert softacl.quant_scatter_(cache, torch.tensor([0, 5]), updates, scale, 2) is cache
    want = torch.zeros(2, 2, 8, 40)
    want[0, 1, :3], want[1, 1, 5:] = codes.float()
    assert torch.equal(whole.float(), want)

    assert torch.equal(softacl.quantize(updates, scale, 2, dtype=dtype).float(), codes.float())
    back = softacl.dequantize(codes, scale, 2, dtype=wide)
    assert back.dtype == wide
    assert torch.equal(back, ((codes.float() - 2) * scale.float()).to(wide))


def test_a_source_is_read_where_it_lies():
    """The extension is handed the tensor's own address and strides."""
    from softacl._arrays import source

    for dtype in torch.bfloat16, torch.float32, torch.float8_e5m2:
        x = torch.zeros(4, 6, dtype=dtype)[1:, ::2].T
        view, _ = source(x, "x")
        assert view.ctypes.data == x.data_ptr()
        assert view.strides == tuple(stride * x.element_size() for stride in x.stride())


def test_inference_mode_and_named_formats():
    with torch.inference_mode():
        cache = torch.zeros(1, 2, 2, dtype=torch.uint8)
        updates = torch.tensor([[[1.5, -3]]], dtype=torch.bfloat16)
        softacl.quant_scatter_(cache, [1], updates, 0.5, format="hifloat8")
        assert softacl.dequantize(cache, 0.5, format="hifloat8").tolist() == [[[0, 0], [1.5, -3]]]
    with pytest.raises(TypeError, match='format="hifloat8"'):
        softacl.quantize(updates, 1, dtype="hifloat8")


@pytest.mark.parametrize(
    ("cache", "error"),
    [
        (torch.zeros(1, 2, 2, requires_grad=True), ValueError),
        (torch.zeros(1, 2, 2, device="meta"), ValueError),
        (torch.zeros(1, 2, 2).to_sparse(), ValueError),
        (torch.zeros(1, 2, 2, dtype=torch.complex64).conj().imag, ValueError),
        (torch.zeros(1, 1, 2).expand(1, 2, 2), softacl.Error),
    ],
)
def test_an_unusable_destination_raises(cache, error):
    with pytest.raises(error, match=r"cache|data"):
        softacl.scatter_(cache, [0], torch.ones(1, 1, 2))


def test_dlpack():
    class Exporter:
        def __init__(self, inner):
            self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__

    cache = torch.zeros(1, 2, 2)
    softacl.scatter_(Exporter(cache), [1], Exporter(torch.ones(1, 1, 2)))
    assert cache.tolist() == [[[0, 0], [1, 1]]]


def test_aipp_and_models_return_tensors():
    image = torch.arange(48, dtype=torch.uint8).reshape(4, 4, 3)
    want = (image.permute(2, 0, 1) - 8.0) / 2
    assert torch.equal(softacl.aipp(image, mean=8, std=2), want)
    assert torch.equal(softacl.aipp(image, mean=8, std=2, out=torch.empty(3, 4, 4)), want)
    for shape in [1, 3, 4, 4], [1, 3, "h", "w"]:
        model = softacl.Model(identity(shape).SerializeToString())
        assert torch.equal(model(image, mean=8, std=2), want[None])


@pytest.mark.parametrize(
    "imports",
    ["torch, onnxruntime, softacl", "softacl, onnxruntime, torch", "onnxruntime, softacl, torch"],
)
def test_beside_pytorch_and_onnx_runtime(tmp_path, imports):
    model = make_model([node("Neg", "x", "y")], [tensor("x", [1], np.float32)], [tensor("y", [1])])
    (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
    # With or without softacl, conda's PyTorch cannot follow PyPI's onnxruntime unless NumPy has
    # already brought in conda's C++ runtime.
    script = f"""import numpy, {imports}
x = torch.ones(1, 64) @ torch.ones(64, 1)
theirs, ours = onnxruntime.InferenceSession("m.onnx"), softacl.Model("m.onnx")
print(theirs.run(None, {{"x": [1]}})[0][0], ours(x[0]).item(), softacl.quantize(x, 2).item())"""
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b"-1.0 -64.0 32\n"
    )


def test_a_cache_works_on_tensors_in_place():
    keys, values = (torch.zeros((1, 2, 16, 32), dtype=torch.float8_e4m3fn) for _ in range(2))
    cache = softacl.KVCache(keys, values)
    q, k, v = torch.randn((3, 1, 2, 16, 32), generator=torch.Generator().manual_seed(1))
    cache.append(k.bfloat16(), v)
    assert torch.equal(keys.float() * cache.key_scale, cache.dequantize()[0])
    want = torch.nn.functional.scaled_dot_product_attention(q, *cache.dequantize(), is_causal=True)
    torch.testing.assert_close(cache.attend(q), want)


@pytest.mark.parametrize(
    "write",
    [
        lambda cache, new: softacl.scatter_(cache, [0], new),
        lambda cache, new: softacl.dequantize(new.to(torch.int8), 2.0, out=cache),
        lambda cache, new: softacl.KVCache(cache, cache.clone()).append(new, new),
    ],
)
def test_autograd_sees_a_write_in_place(write):
    cache = torch.ones((1, 1, 2, 4), dtype=torch.float16)
    weight = torch.ones(4, dtype=torch.float16, requires_grad=True)
    loss = (cache * weight).sum()
    write(cache, 3 * cache)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        write(cache.clone(), 3 * cache)
