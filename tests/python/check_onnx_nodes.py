"""ONNX's own node tests. A case gives the specified result, or is refused: none may be wrong."""

import collections
import warnings

import numpy as np
import softacl
from onnx.backend.test.case.node import collect_testcases

from onnx import numpy_helper

# Their expected values come from one particular random number generator.
RANDOM = ("bernoulli", "training_dropout")
# ONNX 1.24 corrected the expected values of these, to what softacl gives. Its cases cannot be used
# instead, since many have an opset that the engine does not know.
CORRECTED_LATER = (
    "test_maxunpool_export_with_output_shape",
    "test_resize_downsample_scales_linear_align_corners",
    "test_resize_downsample_scales_cubic_align_corners",
)


def as_array(value):
    return numpy_helper.to_array(value) if hasattr(value, "raw_data") else np.asarray(value)


def agrees(got, want, case):
    if got.shape != want.shape or got.dtype != want.dtype:
        return False
    if want.dtype.kind in "iub":
        return np.array_equal(got, want)
    # A model of 16-bit floats may keep 32 bits between its nodes.
    rtol, atol = (2e-2, 1e-3) if want.dtype.itemsize == 2 else (case.rtol, max(case.atol, 1e-6))
    if case.name.startswith(("test_dft", "test_stft")):
        atol = 1e-6 * abs(want).max()  # The rounding error of a sum follows its largest term.
    if "qk_matmul" in case.name:  # A masked score is the lowest float, where ONNX has -inf.
        got = np.where(got == np.finfo(np.float32).min, -np.inf, got)
    return np.allclose(got.astype(float), want.astype(float), rtol, atol, equal_nan=True)


def verdict(case):
    try:
        with softacl.Model(case.model.SerializeToString()) as model:
            runs = [(model.run(*map(as_array, x)), map(as_array, y)) for x, y in case.data_sets]
    except softacl.Error:
        return "refused"
    pairs = [pair for got, want in runs for pair in zip(got, want, strict=True)]
    return "right" if all(agrees(got, want, case) for got, want in pairs) else "wrong"


def test_no_node_test_gives_a_wrong_result():
    with warnings.catch_warnings(action="ignore"):
        cases = [c for c in collect_testcases(None) if not any(w in c.name for w in RANDOM)]
    cases = [case for case in cases if case.name not in CORRECTED_LATER]
    names = collections.defaultdict(list)
    for case in cases:
        names[verdict(case)].append(case.name)
    print({kind: len(found) for kind, found in names.items()})
    assert not names["wrong"], " ".join(names["wrong"])
    assert len(names["right"]) > 0.7 * len(cases)
