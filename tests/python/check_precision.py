"""softacl precision on real models. It downloads them, so `make test-full` runs it."""

import subprocess

import numpy as np
import programs
from command import PICTURE, SOFTACL, report, softacl
from huggingface_hub import hf_hub_download
from library import BUILD, ROOT
from models import convert, make_model, tensor
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import onnx
from onnx import helper

TOKENS, HEADS, LAYERS = 48, 6, 8
RESNET = ROOT / ".deps/demo/resnet-50/model.onnx"


def download(name):
    return hf_hub_download("google/flan-t5-small", name, local_dir=ROOT / ".deps/flan-t5-small")


def position_bias(table):
    """T5's buckets: exact up to 8 tokens apart, and logarithmic up to 128."""
    offset = np.arange(TOKENS) - np.arange(TOKENS)[:, None]
    far = 8 + (np.log(np.maximum(abs(offset), 1) / 8) / np.log(128 / 8) * 8).astype(int)
    return table[
        16 * (offset > 0) + np.where(abs(offset) < 8, abs(offset), far.clip(max=15))
    ].transpose(2, 0, 1)


class Encoder:
    """flan-t5-small's, with its norms and GELU spelt out as exporters write them."""

    def __init__(self):
        self.stored, self.nodes, self.weights = load_file(download("model.safetensors")), [], {}
        bias = position_bias(
            self.stored["encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        )
        self.scope = "embedding"
        x = self.op("Gather", self.stored["shared.weight"], "ids")
        for block in range(LAYERS):
            self.scope = f"block.{block}.layer.0"
            x = self.op("Add", x, self.attention(self.norm(x, f"{self.scope}.layer_norm"), bias))
            self.scope = f"block.{block}.layer.1"
            x = self.op("Add", x, self.feed_forward(self.norm(x, f"{self.scope}.layer_norm")))
        self.scope = "final"
        y = self.norm(x, "final_layer_norm")
        self.model = make_model(
            self.nodes, [tensor("ids", [1, TOKENS], np.int64)], [y], **self.weights
        )

    def op(self, kind, *operands, **attributes):
        name, inputs = f"{self.scope}/{kind}_{len(self.nodes)}", []
        for operand in operands:
            inputs.append(operand if isinstance(operand, str) else f"w{len(self.weights)}")
            if not isinstance(operand, str):
                self.weights[inputs[-1]] = (
                    np.float32(operand) if isinstance(operand, float) else operand
                )
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def norm(self, x, name):
        mean = self.op("ReduceMean", self.op("Pow", x, 2.0), axes=[-1])
        scale = self.op("Div", 1.0, self.op("Sqrt", self.op("Add", mean, 1e-6)))
        return self.op("Mul", self.stored[f"encoder.{name}.weight"], self.op("Mul", x, scale))

    def linear(self, x, name):
        return self.op("MatMul", x, self.stored[f"encoder.{self.scope}.{name}.weight"].T)

    def attention(self, x, bias):
        def heads(name, order):
            split = self.op(
                "Reshape", self.linear(x, f"SelfAttention.{name}"), [1, TOKENS, HEADS, -1]
            )
            return self.op("Transpose", split, perm=order)

        scores = self.op(
            "Add", self.op("MatMul", heads("q", [0, 2, 1, 3]), heads("k", [0, 2, 3, 1])), bias
        )
        mixed = self.op("MatMul", self.op("Softmax", scores), heads("v", [0, 2, 1, 3]))
        joined = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [1, TOKENS, -1])
        return self.linear(joined, "SelfAttention.o")

    def feed_forward(self, x):
        gate = self.linear(x, "DenseReluDense.wi_0")
        inner = self.op("Add", gate, self.op("Mul", self.op("Pow", gate, 3.0), 0.044715))
        factor = self.op("Add", self.op("Tanh", self.op("Mul", inner, 0.7978845608)), 1.0)
        gelu = self.op("Mul", self.op("Mul", gate, 0.5), factor)
        return self.linear(
            self.op("Mul", gelu, self.linear(x, "DenseReluDense.wi_1")), "DenseReluDense.wo"
        )


def write_texts(folder, name, count):
    text = (ROOT / f"examples/kv_perplexity/{name}.txt").read_text()
    ids = Tokenizer.from_file(download("tokenizer.json")).encode(text).ids
    (folder / name).mkdir()
    for i in range(count):
        np.save(folder / name / f"{i}.npy", np.int64([[*ids[200 * i :][: TOKENS - 1], 1]]))
    return folder / name


def test_flan_t5_overflows_and_the_list_repairs_it_on_new_text(tmp_path):
    model, keep = Encoder().model, tmp_path / "keep.cfg"
    onnx.save(model, tmp_path / "flan-t5-small.onnx")
    seen, unseen = write_texts(tmp_path, "calibration", 4), write_texts(tmp_path, "scored", 2)
    words = "flan-t5-small.onnx", seen, "-o", keep, "--chart", BUILD / "precision.svg"
    found = report("precision", *words, status=3, cwd=tmp_path)
    print({name: value for name, value in found.items() if name != "nodes"})
    assert found["first_overflow"].startswith("block.1.") and "/Pow" in found["first_overflow"]
    assert min(found["outputs"][0][rule] for rule in ("inf_nan", "saturating")) > 0.5
    assert not found["passes_if_fused"]
    for soc in "Ascend310P3", "Ascend910B4":
        path = convert(tmp_path, model, soc_version=soc, keep_dtype=keep)
        for precision in "model", "chip":
            softacl("run", path, unseen, "-o", tmp_path / precision, SOFTACL_PRECISION=precision)
        for file in (tmp_path / "model").iterdir():
            plain, fixed = np.load(file), np.load(tmp_path / "chip" / file.name)
            error = np.linalg.norm(fixed - plain) / np.linalg.norm(plain)
            print(soc, error)
            assert error < 0.01


def test_resnet_passes_and_takes_little_more_memory(tmp_path):
    words = PICTURE, "--imagenet", "--fit", "cover"
    assert report("precision", RESNET, *words)["error"] < 0.01
    path, peaks = convert(tmp_path, onnx.load(RESNET)), []
    for precision in "model", "chip":
        environment = programs.clean_environment(SOFTACL_PRECISION=precision)
        command = "time", "-f", "%M", SOFTACL, "run", path, *words
        said = subprocess.run(command, env=environment, capture_output=True, check=True).stderr
        peaks.append(int(said.split()[-1]))
    print(f"peak memory, chip ÷ model: {peaks[1] / peaks[0]:.2f}")
    assert peaks[1] <= 1.3 * peaks[0]
