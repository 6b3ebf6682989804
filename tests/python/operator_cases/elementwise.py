import math

import numpy as np
from aclnn import BOOL, F64, pick
from quant_reference import F32, I32, I64

from operator_cases.common import (
    FLOATS,
    NUMBERS,
    REALS,
    Number,
    Want,
    axis_of,
    close_to,
    compute_type,
    floats,
    in_place,
    narrowed,
    output_types,
    resized,
    shape_for,
    stored,
    values_of,
    wide,
)


def operands_for(rng, size, signature, types):
    """`signature` has T for each input tensor and S for each scalar."""
    shape, common = shape_for(rng, size), pick(rng, *types)

    def operand(kind):
        if kind == "S":
            return Number(values_of(rng, (), pick(rng, F32, F64, I32, common), False))
        return values_of(rng, narrowed(rng, shape), pick(rng, common, common, pick(rng, *types)))

    return [operand(kind) for kind in signature]


def promoted(arguments):
    """A scalar counts by its kind alone."""
    tensors = [a.dtype for a in arguments if not isinstance(a, Number)]
    scalars = [a.value.dtype for a in arguments if isinstance(a, Number)]
    return tensors + [F32 if s in REALS else I64 for s in scalars if s != BOOL]


def exact(signature, expression, types=NUMBERS, *, real=False, outputs=None):
    """An expression whose every step IEEE 754 or wrapping arithmetic settles."""

    def make(rng, size):
        arguments = operands_for(rng, size, signature, types)
        kinds = promoted(arguments) + [F32] * real
        operands = [stored(getattr(a, "value", a), compute_type(*kinds)) for a in arguments]
        allowed = outputs or output_types(*kinds)
        dtype = pick(rng, *allowed, *set(kinds[:1]) & set(allowed))
        return [*arguments, Want(np.asarray(expression(*operands)), dtype, also=allowed)]

    return make


def approximate(signature, expression, types=NUMBERS, *, floor=lambda *_: 0, real=True):
    """Within 8 units in the last place of the result, or of `floor` where terms cancel."""

    def make(rng, size):
        arguments = operands_for(rng, size, signature, types)
        kinds = promoted(arguments) + [F32] * real
        compute = compute_type(*kinds)
        operands = [stored(getattr(a, "value", a), compute) for a in arguments]
        if compute == I64:
            result, tolerance = integer_power(*operands), 0
        else:
            operands = [a.astype(np.longdouble) for a in operands]
            result, info = stored(expression(*operands), compute), np.finfo(compute)
            magnitude = np.nan_to_num(abs(wide(result)) + wide(floor(*operands)), posinf=0)
            tolerance = 8 * info.eps * magnitude + 8 * info.tiny
        allowed = output_types(*kinds)
        return [*arguments, Want(result, pick(rng, *allowed), tolerance, also=allowed)]

    return make


def integer_power(base, exponent):
    """As in PyTorch, a negative exponent gives 0, unless the base is 1 or -1."""
    inverse = np.where(abs(base) == 1, base ** (exponent & 1), 0)
    return np.where(exponent < 0, inverse, base ** np.maximum(exponent, 0))


def greater_of(a, b):
    return np.where((a < b) | np.isnan(b), b, a)


def lesser_of(a, b):
    return np.where((a > b) | np.isnan(b), b, a)


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def gelu(a, approximately=False):
    if approximately:
        return a / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (a + 0.044715 * a**3)))
    return a / 2 * np.vectorize(math.erfc, otypes=[F64])(wide(-a) / 2**0.5)


def hardsigmoid(a):
    return np.clip((a + 3) / 6, 0, 1)


def elu(a, alpha, scale, input_scale):
    # Each step is rounded to FLOAT, since the next may magnify its error or overflow.
    inner = np.expm1(wide((a * input_scale).astype(F32))).astype(F32)
    return scale * np.where(a > 0, a, (alpha * inner).astype(F32))


def softplus(rng, size):
    x, beta, threshold = (
        floats(rng, shape_for(rng, size)),
        pick(rng, 0.5, 1.0, 2.0),
        pick(rng, 1.0, 20.0),
    )
    y = np.where(beta * wide(x) > threshold, wide(x), np.logaddexp(0, beta * wide(x)) / beta)
    return [x, Number(np.float32(beta)), Number(np.float32(threshold)), close_to(y, x.dtype)]


def gelu_v2(rng, size):
    x, form = floats(rng, shape_for(rng, size)), int(rng.integers(2))
    return [x, form, close_to(gelu(wide(x), form), x.dtype, abs(wide(x)))]


def halved(rng, size):
    shape = shape_for(rng, size, int(rng.integers(1, 5)))
    dim = axis_of(rng, len(shape))
    x = floats(rng, resized(shape, dim, 2 * shape[dim]))
    return x, dim, np.split(wide(x), 2, dim)


def swi_glu(rng, size):
    x, dim, (a, b) = halved(rng, size)
    return [x, dim, close_to(a * sigmoid(a) * b, x.dtype, abs(a * b))]


def ge_glu(rng, size):
    x, dim, halves = halved(rng, size)
    form, left = int(rng.integers(2)), bool(rng.integers(2))
    gate, other = halves if left else halves[::-1]
    y = gelu(gate, form)
    return [
        x,
        dim,
        form,
        left,
        close_to(y * other, x.dtype, abs(gate * other)),
        close_to(y, x.dtype, abs(gate)),
    ]


def cast(rng, size):
    x, dtype = values_of(rng, shape_for(rng, size), pick(rng, *NUMBERS)), pick(rng, *NUMBERS)
    if x.dtype == dtype and dtype in REALS:  # That copies bits, NaNs included.
        x = np.asarray(stored(x, dtype))
    return [x, dtype, Want(x, dtype)]


def ger(rng, size):
    (rows,), dtype = shape_for(rng, size, 1), pick(rng, *FLOATS)
    a, b = floats(rng, (rows,), dtype), floats(rng, (int(rng.integers(1, 9)),), dtype)
    return [a, b, Want(np.outer(a.astype(F32), b.astype(F32)), dtype)]


def rotary(rng, size):
    shape = (*shape_for(rng, size, 3), pick(rng, 4, 12, 64) if size != "large" else 4)
    x, mode = floats(rng, shape), int(rng.integers(4))
    angles = rng.uniform(-4, 4, (*(pick(rng, n, 1) for n in shape[:3]), shape[3]))
    cos, sin = np.cos(angles).astype(x.dtype), np.sin(angles).astype(x.dtype)
    p = wide(x)
    if mode == 3:
        p = np.concatenate([p[..., ::2], p[..., 1::2]], -1)
    run = (shape[3] // 2, 1, shape[3] // 4, shape[3] // 2)[mode]
    pairs = p.reshape(*shape[:3], shape[3] // run // 2, 2, run)
    r = np.stack([-pairs[..., 1, :], pairs[..., 0, :]], -2).reshape(shape)
    return [x, cos, sin, mode, close_to(p * wide(cos) + r * wide(sin), x.dtype, abs(p) + abs(r))]


SIGNED = NUMBERS[:-1]
# These have a twin that works in place.
TWINS = {
    "Neg": exact("T", lambda a: -a, SIGNED),
    "Exp": approximate("T", np.exp),
    "Log": approximate("T", np.log),
    "Sqrt": exact("T", np.sqrt, real=True),
    "Sin": approximate("T", np.sin),
    "Cos": approximate("T", np.cos),
    "Tanh": approximate("T", np.tanh),
    "Sigmoid": approximate("T", sigmoid),
    "Relu": exact("T", lambda a: greater_of(a, a.dtype.type(0))),
    "Hardsigmoid": approximate("T", hardsigmoid, FLOATS, floor=lambda a: 1),
    "Hardswish": approximate("T", lambda a: a * hardsigmoid(a), FLOATS, floor=abs),
    "LeakyRelu": exact("TS", lambda a, slope: np.where(a > 0, a, a * slope), FLOATS),
    "Elu": approximate("TSSS", elu, FLOATS),
    "Threshold": exact("TSS", lambda a, limit, value: np.where(a <= limit, value, a)),
    "ClampMin": exact("TS", greater_of),
    "ClampMax": exact("TS", lesser_of),
    "Add": exact("TTS", lambda a, b, alpha: a + alpha * b),
    "Adds": exact("TSS", lambda a, b, alpha: a + alpha * b),
    "Sub": exact("TTS", lambda a, b, alpha: a - alpha * b),
    "Subs": exact("TSS", lambda a, b, alpha: a - alpha * b),
    "Mul": exact("TT", np.multiply),
    "Muls": exact("TS", np.multiply),
    "Div": exact("TT", np.divide, real=True),
    "Divs": exact("TS", np.divide, real=True),
    "PowTensorTensor": approximate("TT", np.power, real=False),
    "EqTensor": exact("TT", np.equal, outputs=NUMBERS),
    "GtScalar": exact("TS", np.greater, outputs=NUMBERS),
}
OPERATORS = {
    **TWINS,
    **{f"Inplace{name}": in_place(make) for name, make in TWINS.items()},
    "Abs": exact("T", abs),
    "Sign": exact("T", lambda a: (a > 0).astype(a.dtype) - (a < 0)),
    "Silu": approximate("T", lambda a: a * sigmoid(a), FLOATS, floor=lambda a: 1e-29),
    "Gelu": approximate("T", gelu, FLOATS, floor=abs),
    "GeluV2": gelu_v2,
    "Softplus": softplus,
    "Clamp": exact("TSS", lambda a, low, high: lesser_of(greater_of(a, low), high)),
    "PowScalarTensor": approximate("ST", np.power, real=False),
    "Cast": cast,
    "SwiGlu": swi_glu,
    "GeGluV3": ge_glu,
    "Ger": ger,
    "RotaryPositionEmbedding": rotary,
}
