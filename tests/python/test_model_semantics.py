"""Graphs that ONNX Runtime gets wrong by default, against ONNX's reference evaluator."""

import itertools

import numpy as np
import onnx.parser
import pytest
import softacl
from models import convert, refusal
from onnx.reference import ReferenceEvaluator

NOISE = np.random.default_rng(0).normal(size=(2, 8)).astype(np.float32)
SIGNS = list(itertools.product(["uint8", "int8"], repeat=2))


def parse(graph, opset=21):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}]>\n{graph}')


def assert_as_specified(model, *inputs, file=None, tolerance=0):
    feeds = {port.name: value for port, value in zip(model.graph.input, inputs, strict=True)}
    (want,) = ReferenceEvaluator(model).run(None, feeds)
    with softacl.Model(file or model.SerializeToString()) as loaded:
        np.testing.assert_allclose(loaded(*inputs), want, tolerance, tolerance, strict=True)


def extremes(dtype, *shape):
    """Mostly the largest value, so that neighbouring products overflow 16 bits."""
    limits = np.iinfo(dtype)
    choices = [limits.max] * 4 + [limits.min, 3]
    return np.random.default_rng(shape).choice(choices, shape).astype(dtype)


def listed(array):
    return "{" + ",".join(map(str, array.ravel())) + "}"


@pytest.mark.parametrize(("a", "b"), SIGNS)
@pytest.mark.parametrize(
    ("op", "x_shape", "w_shape"),
    [("MatMul", [4, 64], [64, 32]), ("Conv", [1, 64, 2, 2], [32, 64, 1, 1])],
)
def test_integer_products_are_exact(op, x_shape, w_shape, a, b):
    x, w = extremes(a, *x_shape), extremes(b, *w_shape)
    y = "[4, 32] y" if op == "MatMul" else "[1, 32, 2, 2] y"
    weights = f"{b}{w_shape} w = {listed(w)}"
    points = f"{a} za = {{2}}, {b} zb = {{1}}"
    body = f"{{ y = {op}Integer(x, w, za, zb) }}"
    assert_as_specified(parse(f"g({a}{x_shape} x) => (int32{y}) <{weights}, {points}> {body}"), x)
    fed = f"g({a}{x_shape} x, {b}{w_shape} w) => (int32{y}) {{ y = {op}Integer(x, w) }}"
    assert_as_specified(parse(fed), x, w)
    if (a, b) != ("int8", "uint8"):  # The engine has no kernel for that pair.
        scales = "float s = {1}, float t = {32768}"
        body = f"{{ y = QLinear{op}(x, s, za, w, s, zb, t, za) }}"
        head = f"g({a}{x_shape} x) => ({a}{y}) <{weights}, {points}, {scales}>"
        assert_as_specified(parse(head + body), x)


def test_quantise_and_dequantise_nodes_are_computed_as_written():
    w = extremes("int8", 64, 32)
    model = parse(f"""g(float[4, 64] x) => (float[4, 32] y)
        <int8[64, 32] w = {listed(w)}, float s = {{1}}, float coarse = {{4}}, float t = {{8192}},
         uint8 z = {{0}}, uint8 middle = {{128}}> {{
        a = QuantizeLinear(x, coarse, z)
        b = DequantizeLinear(a, coarse, z)
        c = QuantizeLinear(b, s, z)
        d = DequantizeLinear(c, s, z)
        v = DequantizeLinear(w, s)
        p = MatMul(d, v)
        q = QuantizeLinear(p, t, middle)
        y = DequantizeLinear(q, t, middle) }}""")
    assert_as_specified(model, extremes("uint8", 4, 64).astype(np.float32))


def layer_norm(exponent, centred=True):
    first = "m = ReduceMean<axes=[-1]>(x) d = Sub(x, m)" if centred else "d = Identity(x)"
    return f"""g(float[2, 8] x) => (float[2, 8] y)
        <float n = {{{exponent}}}, float e = {{1e-5}}, float[8] w = {{1, 2, 3, 4, 5, 6, 7, 8}}> {{
        {first} p = Pow(d, n) v = ReduceMean<axes=[-1]>(p) a = Add(v, e) s = Sqrt(a)
        q = Div(d, s) r = Mul(q, w) y = Add(r, w) }}"""


def skip_layer_norm(axis):
    return f"""g(float[1, 2, 8] x, float[1, 2, 8] z) => (float[1, 2, 8] y)
        <float[8] w = {{1, 2, 3, 4, 5, 6, 7, 8}}> {{
        a = Add(x, z) y = LayerNormalization<axis={axis}>(a, w, w) }}"""


FUSIONS = {
    "Pad, MaxPool": (
        """g(float[1, 1, 4, 4] x) => (float[1, 1, 4, 4] y) <int64[8] p = {0, 0, 1, 1, 0, 0, 1, 1}>
        { t = Pad(x, p) y = MaxPool<kernel_shape=[3, 3]>(t) }""",
        -np.ones((1, 1, 4, 4), np.float32),
    ),
    "integer Div, Mul": (
        """g(int32[2] x, int32[2] z) => (int32[2] y) <int32 one = {1}>
        { t = Div(one, x) y = Mul(t, z) }""",
        np.int32([3, 4]),
        np.int32([15, 20]),
    ),
    "layer norm, fourth power": (layer_norm(4), NOISE),
    "RMS norm, fourth power": (layer_norm(4, centred=False), NOISE),
    "skip layer norm, large mean": (skip_layer_norm(-1), NOISE[None] + 1000, NOISE[None]),
    "skip layer norm, other axis": (skip_layer_norm(1), NOISE[None], NOISE[None]),
}


@pytest.mark.parametrize("name", FUSIONS)
def test_no_fusion_changes_a_result(name):
    graph, *inputs = FUSIONS[name]
    assert_as_specified(parse(graph, opset=17), *inputs, tolerance=2e-3)


LOOP = """g(float[1, 3] x) => (float[1, 3] y) <int64 trips = {2}, bool go = {1}> {
    y = Loop(trips, go, x) <body = b(int64 i, bool c, float[1, 3] v) => (bool d, float[1, 3] w) {
        d = Identity(c) s = Shape(v) n = ReduceProd<keepdims=0>(s) f = Cast<to=1>(n)
        w = Add(v, f) }> }"""


@pytest.mark.parametrize(
    "flags", [{"input_shape": "x:4,3"}, {"input_shape": "x:-1,3", "dynamic_batch_size": "2,4"}]
)
def test_a_new_input_shape_reaches_the_body_of_a_loop(tmp_path, flags):
    with softacl.Model(convert(tmp_path, parse(LOOP), **flags)) as model:
        assert model(np.zeros((4, 3), np.float32)).tolist() == [[24] * 3] * 4


def test_an_output_whose_shape_follows_the_data_runs_for_every_value(tmp_path):
    model = parse("""g(float[6] x, int64[1] n) => (float[?] y)
        <int64[1] zero = {0}, int64[1] two = {2}>
        { h = Div(n, two) y = Slice(x, zero, h) }""")
    file = convert(tmp_path, model)
    for count in 0, 1, 5, 12:
        assert_as_specified(model, np.arange(6, dtype=np.float32), np.int64([count]), file=file)


def test_a_gear_that_a_reshape_cannot_take_is_refused(tmp_path):
    model = parse("g(float[1, 6] x) => (float[2, 3] y) <int64[2] s = {2, 3}> { y = Reshape(x, s) }")
    reason = refusal(tmp_path, model, input_shape="x:-1,6", dynamic_batch_size="1,2")
    assert "gear [2]" in reason and "Reshape" in reason


def test_atc_ends_although_zeros_would_loop_for_ever(tmp_path):
    model = parse("""g(float x) => (float y, float[?] all) <bool go = {1}, float limit = {100}> {
        y, all = Loop("", go, x) <body = b(int64 i, bool c, float v) => (bool d, float w, float o) {
            w = Add(v, v) d = Less(w, limit) o = Identity(w) }> }""")
    with softacl.Model(convert(tmp_path, model)) as loaded:
        assert loaded(np.float32(20))[1].tolist() == [40, 80, 160]


def test_a_missing_kernel_is_named_with_its_type(tmp_path):
    reason = refusal(tmp_path, parse("g(bfloat16[2] x) => (bfloat16[2] y) { y = Sin(x) }", 22))
    assert "Sin" in reason and "bfloat16" in reason.lower()
