"""SOFTACL_PRECISION=chip, atc's precision flags, and softacl precision, against NumPy's fp16."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from command import HOSTILE, refusal, report, save_array, save_model, softacl
from library import ROOT
from models import atc, convert, graph, make_model, node, tensor
from models import refusal as atc_refusal
from onnx.numpy_helper import from_array

each = pytest.mark.parametrize
f16, f32 = np.float16, np.float32
SATURATING = "Ascend310P3"
pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")


def chain(*nodes, size=4, dtype=f32, **weights):
    return make_model(nodes, [tensor("x", [1, size], dtype)], ["y"], **weights)


def results(folder, model, x, precision="chip", variables=None, **flags):
    """Returns the output, and what was said."""
    path = convert(folder, model, **flags)
    words = "run", path, save_array(folder / "x.npy", x), "-o", folder / "y.npy"
    said = softacl(*words, SOFTACL_PRECISION=precision, **variables or {}).stderr
    return np.load(folder / "y.npy")[0], said


@each("isa", ["scalar", "avx2", "neon"])
@each("soc", ["Ascend910B4", SATURATING])
def test_every_half_and_every_midpoint_rounds_as_in_numpy(soc, isa, tmp_path):
    halves = np.arange(1 << 16, dtype=np.uint16).view(f16).astype(f32)
    rising = np.append(halves[:0x7C00], 65536)
    middle = f32((rising[:-1] + rising[1:]) / 2)
    near = np.concatenate([middle, np.nextafter(middle, f32(0)), np.nextafter(middle, f32(1e9))])
    x = np.concatenate([halves, near, -near])
    wanted = f32(f16(x))
    if soc == SATURATING:
        wanted = np.nan_to_num(wanted, posinf=65504, neginf=-65504)
    model = chain(node("Identity", "x", "y"), size=x.size)
    y, _ = results(tmp_path, model, x[None], variables={"SOFTACL_ISA": isa}, soc_version=soc)
    np.testing.assert_array_equal(y, wanted)
    assert (np.signbit(y) == np.signbit(wanted))[wanted == wanted].all()


@np.errstate(over="ignore")
def rounded(values):
    return f32(f16(values))


X, W = f32([[1.0001, 300.07, -0.3333, 7.7]]), f32(np.diag([1.0004, 3.3333, 0.1, 11.11]))
LAYER = [node("MatMul", "x w", "p", name="product"), node("Mul", "p p", "y", name="square")]
PRODUCT = rounded(X) @ rounded(W)


@each(
    ("flags", "wanted"),
    [
        ({}, rounded(rounded(PRODUCT) ** 2)),
        ({"soc_version": SATURATING}, rounded(rounded(PRODUCT) ** 2).clip(max=65504)),
        ({"precision_mode": "allow_fp32_to_fp16"}, rounded(PRODUCT) ** 2),
        ({"precision_mode_v2": "cube_fp16in_fp32out"}, PRODUCT**2),
        ({"precision_mode": "force_fp32"}, PRODUCT**2),
        ({"precision_mode_v2": "origin"}, (X @ W) ** 2),
        ({"precision_mode_v2": "mixed_bfloat16"}, (X @ W) ** 2),
        ({"keep_dtype": "square"}, rounded(PRODUCT) ** 2),
        ({"keep_dtype": "\ufeff# Both\r\n square # it\r\n\r\nOpType::MatMul"}, (X @ W) ** 2),
        ({"keep_dtype": "square\nproduct", "soc_version": SATURATING}, PRODUCT**2),
        (
            {
                "precision_mode_v2": "mixed_float16",
                "modify_mixlist": '{"black-list": {"to-add": ["Mul"]}}',
            },
            rounded(PRODUCT) ** 2,
        ),
        ({"modify_mixlist": '{"black-list": {"to-add": ["Mul"]}}'}, rounded(rounded(PRODUCT) ** 2)),
    ],
)
def test_each_mode_rounds_what_it_says(flags, wanted, tmp_path):
    for name in flags.keys() & {"keep_dtype", "modify_mixlist"}:
        (tmp_path / name).write_bytes(flags[name].encode())
        flags = flags | {name: tmp_path / name}
    y, said = results(tmp_path, chain(*LAYER, w=W), X, **flags)
    np.testing.assert_array_equal(y, wanted[0])
    assert ('node "square" (Mul) gives a value of 1e+06' in said) == (y[1] in (65504, np.inf))
    assert ("precision mode is mixed" in said) == ("mixed" in flags.get("precision_mode_v2", ""))


@each("setting", ["", "model"])
def test_no_result_changes_without_the_variable(setting, tmp_path):
    y, said = results(tmp_path, chain(*LAYER, w=W), X, setting, soc_version=SATURATING)
    assert (y == (X @ W) ** 2).all() and not said


def test_the_settings_chip_comes_before_the_files(tmp_path):
    chip = {"SOFTACL_SOC": "Ascend310B4", "SOFTACL_CHECK": "warn"}
    y, said = results(tmp_path, chain(*LAYER, w=W), X, variables=chip, soc_version="Ascend910B4")
    assert y[1] == 65504 and "note[fp16-range]" in said and "softacl precision" in said


def test_a_file_of_this_release_keeps_its_list(tmp_path):
    """It is LAYER for an Ascend310P3, with `square` kept."""
    words = ROOT / "tests/models/format1-target.om", save_array(tmp_path / "x.npy", X)
    softacl("run", *words, "-o", tmp_path / "y.npy", SOFTACL_PRECISION="chip")
    assert (np.load(tmp_path / "y.npy") == rounded(PRODUCT) ** 2).all()
    assert "chip: Ascend310P3" in softacl("inspect", words[0]).stdout


def test_a_model_that_is_fp16_already_is_rounded_between_its_nodes(tmp_path):
    model = chain(node("Mul", "x x", "s"), node("Sqrt", "s", "y"), size=1, dtype=f16)
    assert results(tmp_path, model, f16([[300]]), "model")[0] == 300
    assert results(tmp_path, model, f16([[300]]), precision_mode_v2="origin")[0] == np.inf


def counting_loop():
    inputs = [tensor("i", [], np.int64), tensor("go", [], bool), tensor("sum", [1, 1])]
    nodes = [node("Add", "sum one", "next"), node("Not", "go", "stop"), node("Not", "stop", "on")]
    body = graph(nodes, inputs, [tensor("on", [], bool), tensor("next", [1, 1])])
    loop = node("Loop", "count yes x", "y", body=body, name="loop")
    return chain(loop, size=1, one=f32(1), count=np.int64(3000), yes=True)


def test_a_loop_that_adds_1_stops_at_2048(tmp_path):
    assert results(tmp_path, counting_loop(), f32([[0]]))[0] == 2048


def test_shapes_sequences_and_weights_in_constants(tmp_path):
    """A third, rounded, would make the picture one pixel smaller."""
    nodes = [node("Constant", "", "big", value=from_array(f32([1e5])))]
    nodes += [node("SequenceConstruct", "x x", "list"), node("SequenceAt", "list zero", "first")]
    nodes += [node("Resize", "first", "small"), node("Min", "small big", "y")]
    nodes[3].input.extend(["", "scales"])
    model = chain(*nodes, size=3000, zero=np.int64(0), scales=f32([1, 1 / 3]))
    y, said = results(tmp_path, model, np.full((1, 3000), 0.1, f32))
    assert y.tolist() == [rounded(0.1)] * 1000 and "(Min) reads a value of 100000" in said


@each(
    ("flags", "words"),
    [
        ({"precision_mode": "fp16"}, 'is "fp16"; it must be one of force_fp16,'),
        ({"precision_mode_v2": "fp32"}, 'is "fp32"; it must be one of fp16,'),
        ({"precision_mode": "force_fp16", "precision_mode_v2": "fp16"}, "exclude each other"),
        ({"keep_dtype": "absent.cfg"}, "No such file"),
        ({"keep_dtype": b"a\n\xff\n"}, "line 2 is not text"),
        ({"keep_dtype": b"a\0b"}, "line 1 is not text"),
        ({"keep_dtype": b"\nOpType:: \n"}, "line 2 has no operator"),
        ({"keep_dtype": b'{"black-list": {}}'}, "it is JSON"),
        ({"modify_mixlist": b"square"}, "line 1, column"),
        ({"modify_mixlist": b'{"blacklist": {}}'}, '"blacklist"'),
        ({"modify_mixlist": b'{"black-list": {"to-add": "Mul"}}'}, "a list of operators"),
    ],
)
def test_atc_refuses_a_wrong_mode_or_list(flags, words, tmp_path):
    for name, value in flags.items():
        if isinstance(value, bytes):
            (tmp_path / name).write_bytes(value)
            flags = {name: tmp_path / name}
    assert words in atc_refusal(tmp_path, chain(*LAYER, w=W), **flags)


def test_an_entry_that_matches_nothing_gets_a_warning(tmp_path):
    (tmp_path / "keep").write_text("square\nOpType::Conv2D\n", "utf-16")
    (line,) = atc(tmp_path, chain(*LAYER, w=W), keep_dtype=tmp_path / "keep").stderr.splitlines()
    assert '"OpType::Conv2D" is to keep its type, and matches no node' in line


def study(folder, model, x, *words, status=3):
    files = save_model(folder / "m.onnx", model), save_array(folder / "x.npy", f32(x))
    return report("precision", *files, *words, status=status)


def labels(found):
    return {item["name"]: item["label"] for item in found["nodes"] if item["label"]}


def error(values, reference):
    reference = np.asarray(reference, np.float64)
    return np.linalg.norm(values - reference) / np.linalg.norm(reference)


def test_cancellation_is_a_loss_and_the_list_repairs_it(tmp_path):
    nodes = [
        node("Mul", "x x", "s", name="square"),
        node("ReduceMean", "s", "a", name="of squares"),
    ]
    nodes += [node("ReduceMean", "x", "m", name="mean"), node("Mul", "m m", "b", name="squared")]
    nodes += [node("Sub", "a b", "v", name="variance"), node("Neg", "v", "y", name="last")]
    model, x = chain(*nodes, size=512), f32(np.random.default_rng(3).normal(50, 1, (1, 512)))
    found = study(tmp_path, model, x, "-o", tmp_path / "keep.cfg")
    squares, mean = rounded(rounded(rounded(x) ** 2).mean()), rounded(rounded(x).mean())
    assert found["error"] == pytest.approx(error(squares - rounded(mean**2), x.var()), abs=2e-3)
    assert labels(found) == {"variance": "loss"} and found["first"] == "variance"
    assert found["fix"]["shrunk"] and "last" not in (tmp_path / "keep.cfg").read_text()
    plain = results(tmp_path, model, x, "model")[0]
    fixed = results(tmp_path, model, x, keep_dtype=tmp_path / "keep.cfg")[0]
    assert (
        error(fixed, plain) == pytest.approx(found["fix"]["error"]) and error(fixed, plain) < 0.01
    )
    assert study(tmp_path, model, x, "--keep-dtype", tmp_path / "keep.cfg", status=0)["passes"]


def test_squares_that_vanish_and_nodes_without_names(tmp_path):
    model = chain(node("Mul", "x x", "s"), node("Sqrt", "s", "y"))
    found = study(tmp_path, model, [[5e-5] * 4], "-o", tmp_path / "keep.cfg")
    assert labels(found) == {"Mul_0": "underflow"} and found["error"] == 1
    assert (found["fix"]["mode"], found["fix"]["error"]) == ("origin", 0)
    assert not (tmp_path / "keep.cfg").exists()


def test_a_subgraph_counts_as_one_node(tmp_path):
    found = study(tmp_path, counting_loop(), [[0]])
    assert labels(found) == {"loop": "loss"} and found["error"] == pytest.approx(952 / 3000)
    assert found["fix"]["error"] == 0


def test_a_norm_fails_unless_it_is_fused(tmp_path):
    steps = ("Pow", "x two", "s"), ("ReduceMean", "s", "m"), ("Add", "m tiny", "a")
    steps += ("Sqrt", "a", "r"), ("Div", "x r", "y")
    model = chain(*(node(*step, name=step[0]) for step in steps), two=f32(2), tiny=f32(1e-6))
    found = study(tmp_path, model, [[400, 1, 2, 3]], "--soc", "Ascend910B4", "--minimal")
    assert found["passes_if_fused"] and found["outputs"] == [{"name": "Div:0:y", "inf_nan": 1}]
    assert labels(found) == {"Pow": "overflow", "ReduceMean": "near", "Add": "near"}
    assert [item["name"] for item in found["nodes"] if item["kept"]] == ["Pow", "ReduceMean"]


def test_a_mask_harms_only_where_infinity_exists(tmp_path):
    nodes = node("Mul", "x least", "m", name="mask"), node("Softmax", "m", "y", name="softmax")
    found = study(tmp_path, chain(*nodes, least=f32(-3e38)), [[0, 0, 1, 1]])
    assert found["outputs"] == [{"name": "softmax:0:y", "inf_nan": None, "saturating": 0}]
    assert labels(found) == {"mask": "mask"} and found["first"] is None


def test_names_stay_text_in_the_chart_and_the_json(tmp_path):
    name = "</title><script>&" + HOSTILE
    model = chain(node("Mul", "x x", "y", name=name))
    found = study(tmp_path, model, [[400] * 4], "--chart", tmp_path / "c.svg")
    assert found["first"] == name and found["fix"]["mode"] == "origin"
    chart = ET.parse(tmp_path / "c.svg")
    titles = [item.text for item in chart.iter() if item.tag.endswith("title")]
    assert len(titles) == 2 and all(title.startswith("</title><script>&a%n") for title in titles)
    softacl("precision", tmp_path / "m.onnx", tmp_path / "x.npy", status=3)


def test_the_command_refuses_what_is_wrong(tmp_path):
    save_model(tmp_path / "m.onnx", chain(*LAYER, w=W)), save_array(tmp_path / "x.npy", X)
    for words, cause, status in [
        ("--mode half", "must be one of fp16,", 2),
        ("--soc 310", "a chip's name", 2),
        ("--keep-dtype absent", "No such file", 1),
        ("--chart c.png", "must end in .svg", 2),
        ("-o x.npy", "would replace", 2),
    ]:
        assert cause in refusal(
            "precision", "m.onnx", "x.npy", *words.split(), cwd=tmp_path, status=status
        )
    said = refusal("run", "m.onnx", "x.npy", cwd=tmp_path, status=1, SOFTACL_PRECISION="fp16")
    assert 'SOFTACL_PRECISION is "fp16"; it must be chip or model' in said
