"""Models at and past the limits."""

import zlib

import numpy as np
import pytest
from library import fails, ffi, lib, ok
from models import (
    HEAD,
    Model,
    atc_within,
    convert,
    header,
    identity,
    make_model,
    node,
    refusal,
    tensor,
)

from onnx import helper


def field(number, content):
    return header(number, len(content)) + content


def calling(count, calls=1, last="Neg"):
    """Each of `count` functions calls the next one `calls` times."""
    source = make_model([node("f0", "x", "y", domain="l")], [tensor("x", [1])], [tensor("y", [1])])
    source.opset_import.add(domain="l", version=1)
    for i in range(count):
        name = f"f{i + 1}" if i + 1 < count else last
        domain = "" if name == "Neg" else "l"
        body = [node(name, f"v{k}", f"v{k + 1}", domain=domain) for k in range(calls)]
        ends = ["v0"], [f"v{calls}"]
        source.functions.append(
            helper.make_function("l", f"f{i}", *ends, body, source.opset_import)
        )
    return source


def calling_itself_from_a_branch():
    source = calling(1, last="f0")
    body = source.functions[0].node
    branch = helper.make_graph([body[0]], "branch", [], [tensor("v1")])
    body[0].CopyFrom(node("If", "v0", "v1", then_branch=branch, else_branch=branch))
    return source


def with_ends(inputs, outputs):
    """The call has one input and one output, and the body makes v1 from v0."""
    source = calling(1)
    source.functions[0].input[:], source.functions[0].output[:] = inputs.split(), outputs.split()
    return source


def with_two_definitions():
    source = calling(1)
    source.functions.extend(calling(1, last="f0").functions)
    return source


def with_deep_type():
    """A sequence of sequences of..., in a field that only the engine reads."""
    depth = 100_000
    nested = b"".join(header(1 if i % 2 else 4, 6 * (depth - 1 - i)) for i in range(depth))
    extra = field(5, field(1, b"type") + field(14, nested))
    graph = identity([1]).graph
    first = graph.node.pop().SerializeToString()
    return HEAD + field(7, field(1, first + extra) + graph.SerializeToString())


def with_weights_that_claim(count):
    source = make_model([node("Add", "x w", "y")], [tensor("x", [1])], ["y"], w=np.float32([1]))
    source.graph.initializer[0].dims[0] = count
    return source


def summed(count):
    names = [f"x{i}" for i in range(count)]
    return make_model([node("Sum", " ".join(names), "y")], [tensor(x, [1]) for x in names], ["y"])


def split(count, name=""):
    outputs = [f"y{i}" for i in range(count)]
    nodes = [node("Split", "x", " ".join(outputs), name=name)]
    return make_model(nodes, [tensor("x", [count])], outputs)


def deepened(rank):
    """The output has one dim more than the input."""
    return make_model([node("Unsqueeze", "x a", "y")], [tensor("x", [1] * rank)], ["y"], a=[0])


PAST_THE_LIMITS = {
    "4097 inputs; the limit is 4096": lambda: summed(4097),
    "4097 outputs; it must have from 1 to 4096": lambda: split(4097),
    'input "x0" has rank 129; the limit is 128': lambda: identity([1] * 129),
    "an output has rank 129; the limit is 128": lambda: deepened(128),
    "name of 8193 bytes; the limit is 8192": lambda: split(4096, "n" * 8193),
    "1048576 nodes and": lambda: HEAD + field(7, b"\x0a\0" * (2**20 + 1)),
    "8388608 uses": lambda: HEAD + field(7, field(1, b"\x0a\1x" * (2**23 + 1))),
    "8388608 uses of": lambda: HEAD + field(7, b"") + field(25, b"\x22\1x" * (2**23 + 1)),
    "1048577 functions": lambda: HEAD + field(7, b"") + b"\xca\1\0" * (2**20 + 1),
    '"f0" calls itself': lambda: calling(3, last="f0"),
    "calls itself": calling_itself_from_a_branch,
    'two different functions "f0"': with_two_definitions,
    'call of the function "f0" has 1 inputs': lambda: with_ends("", "v1"),
    "may have at most 1 and 0": lambda: with_ends("v0", ""),
    '"f0" has a node that writes its input "v1"': lambda: with_ends("v0 z v1 a", "v1"),
    "nested more than 100 deep": lambda: calling(101),
    "with its functions expanded": lambda: calling(30, calls=2),
    "finds the model damaged": with_deep_type,
    "ONNX Runtime refuses": lambda: with_weights_that_claim(2**29),
    "no memory can hold": lambda: identity([2**31] * 3),
}


@pytest.mark.parametrize("reason", PAST_THE_LIMITS)
def test_past_a_limit(tmp_path, reason):
    process = atc_within(1024, tmp_path, PAST_THE_LIMITS[reason]())
    assert process.returncode == 255 and reason in process.stderr


def test_at_the_limits(tmp_path):
    for source in [
        summed(4096),
        deepened(127),
        identity([1] * 128),
        split(4096),
        split(2, "n" * 8192),
        with_ends("v0 left_out", "v1"),
    ]:
        convert(tmp_path, source)
    with Model(convert(tmp_path, calling(100))) as model:
        assert model.run(np.float32([3]))[0].tolist() == [-3]


def test_the_dims_of_all_inputs_with_dims_gears_have_a_limit(tmp_path):
    def flags(rank):
        return {"input_shape": f"x0:-1{',1' * (rank - 1)};x1:1", "dynamic_dims": "1;2"}

    assert "129 dims in all" in refusal(tmp_path, identity(None, [1]), **flags(128))
    convert(tmp_path, identity(None, [1]), **flags(127))


def test_a_config_file_above_the_limit(tmp_path):
    assert "the limit is 1048576 bytes" in refusal(tmp_path, identity([1]), " " * (2**20 + 1))


def test_inputs_too_large_for_a_trial_leave_the_output_unsized(tmp_path):
    nodes = [node("ReduceMax", "x", "m"), node("Size", "x", "c")]
    nodes += [node("Sub", "c c", "zero"), node("Add", "zero two", "n"), node("Expand", "m n", "y")]
    for count, size in [(4, "8 bytes"), (2**26 + 1, "size known at run time")]:
        source = make_model(nodes, [tensor("x", [count])], ["y"], two=[2])
        assert size in atc_within(1024, tmp_path, source).stdout.partition("output 0")[2]


def test_a_om_file_with_a_right_crc_is_checked_all_the_same(tmp_path):
    image, id = convert(tmp_path, calling(2)).read_bytes(), ffi.new("uint32_t *")
    at = image.index(b"crc ") + 4

    def load(data):
        data = data[:at] + b"%08x" % zlib.crc32(data[:at] + data[at + 8 :]) + data[at + 8 :]
        return lib.aclmdlLoadFromMem(data, len(data), id)

    ok(load(image))
    ok(lib.aclmdlUnload(id[0]))
    fails(load(image.replace(b"\x22\2f1", b"\x22\2f0")), 145006, "calls itself")


def test_weights_of_another_rank_than_a_convolutions_input(tmp_path):
    """This aborts the engine before version 1.28."""
    weights = np.ones((1, 1, 1, 1), np.float32)
    source = make_model([node("Conv", "x w", "y")], [tensor("x", [1, 2, 2])], ["y"], w=weights)
    assert "ONNX Runtime refuses" in refusal(tmp_path, source)
