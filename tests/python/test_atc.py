"""atc's command line, and its flags for inputs and outputs."""

import os
import shlex

import numpy as np
import pytest
from library import ffi, lib
from models import (
    Model,
    atc,
    convert,
    dims_of,
    graph,
    identity,
    make_model,
    node,
    refusal,
    run_atc,
    tensor,
)

import onnx

X = np.float32([[-1.5, 2.75], [100.25, -4]])
BIAS = np.float32([1, 2])
CHAIN = make_model(
    [
        node("Add", "in:0 bias", "sum", name="add"),
        node("Split", "sum", "top bottom"),
        node("Sub", "bottom top", "y", name="a:b"),
    ],
    [tensor("in:0", [2, 2])],
    ["y", "sum"],
    bias=BIAS,
)
WITHOUT_EFFECT = """
    log op_precision_mode
    customize_dtypes op_select_implmode optypelist_for_implmode allow_hf32 deterministic
    enable_small_channel buffer_optimize fusion_switch_file enable_scope_fusion_passes
    enable_single_stream ac_parallel_enable disable_reuse_memory enable_compress_weight
    compress_weight_conf compression_optimize_conf sparsity quant_dumpable external_weight
    auto_tune_mode mdl_bank_path op_bank_path core_type aicore_num virtual_type exclude_engines
    jit_compile oo_level oo_constant_folding oo_dead_code_elimination topo_sorting_mode
    tiling_schedule_optimize op_compiler_cache_mode op_compiler_cache_dir op_debug_level
    op_debug_config debug_dir dump_mode status_check check_report save_original_model
    display_model_info shape_generalized_build_mode device_id target weight op_name_map cal_conf om
    json
"""


def output_names(model):
    names = (lib.aclmdlGetOutputNameByIndex(model.desc, i) for i in range(model.output_count))
    return [ffi.string(name).decode() for name in names]


def test_every_spelling_of_a_command_gives_the_same_bytes(tmp_path):
    first = convert(tmp_path, CHAIN).read_bytes()
    process = run_atc(
        *["-output", "wrong", "--framework", "5", "-model=model.onnx", "--mode=0"],
        *["--input_shape=nonsense", "--input_shape=", "--output=new/folder/net.om"],
        *["--is_input_adjust_hw_layout=false,false"],
        *[f"--{name}=anything" for name in WITHOUT_EFFECT.split()],
        cwd=tmp_path,
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.splitlines()[-1].startswith("ATC run success")
    assert (tmp_path / "new/folder/net.om.om").read_bytes() == first
    assert sorted(os.listdir(tmp_path)) == ["model.om", "model.onnx", "new"]


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_help(flag):
    process = run_atc(flag, "--nonesuch")
    assert process.returncode == 0
    assert "--insert_op_conf" in process.stdout


def test_the_summary(tmp_path):
    config = """aipp_op { aipp_mode: static input_format: YUV420SP_U8 }
        aipp_op { aipp_mode: dynamic related_input_rank: 1 max_src_image_size: 999 }"""
    source = identity([1, 3, 4, 6], [1, 1, 2, 2])
    source.graph.node[1].name = "bell\a%n"
    process = atc(tmp_path, source, config, input_shape="x0:-1,3,4,6", dynamic_batch_size="1,2")
    assert process.stdout.splitlines() == [
        "input 0: x0",
        "  before AIPP: UINT8 [1~2, 4, 6, 3] NHWC, at most 72 bytes (static, YUV420SP_U8)",
        "  after AIPP:  FLOAT [1~2, 3, 4, 6] NCHW, at most 576 bytes",
        "input 1: x1",
        "  before AIPP: UINT8 [1, -1, -1, -1] NHWC, at most 999 bytes (dynamic, set by input 3)",
        "  after AIPP:  FLOAT [1, 1, 2, 2] NCHW, 16 bytes",
        "input 2: ascend_mbatch_shape_data",
        "  INT32 [1] ND, 4 bytes (selects a gear of --dynamic_batch_size=1,2)",
        "input 3: ascend_dynamic_aipp_data",
        "  UINT8 [160] ND, 160 bytes (AIPP parameters of input 1)",
        "output 0: Identity_0:0:y0",
        "  FLOAT [2, 3, 4, 6] ND, 576 bytes (in its largest gear)",
        "output 1: bell\\x07%n:0:y1",
        "  FLOAT [1, 1, 2, 2] ND, 16 bytes (in its largest gear)",
        f"wrote {tmp_path}/model.om",
        "ATC run success",
    ]


@pytest.mark.parametrize(
    ("flags", "fragments"),
    [
        ({"nonesuch": 1}, ["--nonesuch is not a flag"]),
        ({"model": ""}, ["--model is required"]),
        ({"model": "/no/such.onnx"}, ["/no/such.onnx", "No such file"]),
        ({"output": ""}, ["--output is required"]),
        ({"output": "folder/"}, ["must end in a file name"]),
        ({"output": "/dev/null/net"}, ["cannot write", "/dev/null/net.om"]),
        ({"framework": ""}, ["--framework is required"]),
        ({"framework": 2}, ["it must be 5"]),
        ({"framework": 1}, ["MindSpore"]),
        ({"framework": 3}, ["TensorFlow"]),
        ({"mode": 1}, ["--mode=1 is unsupported"]),
        ({"singleop": "op.json"}, ["--singleop is unsupported"]),
        ({"is_input_adjust_hw_layout": "false,true"}, ["NPU layouts"]),
        ({"is_output_adjust_hw_layout": "true"}, ["NPU layouts"]),
        ({"host_env_os": "../x"}, ["--host_env_os"]),
        ({"input_format": "CHWN"}, ['"CHWN"', "NCDHW"]),
        ({"input_shape": "in:2,2"}, ['names "in"', "inputs are:\n  in:0  FLOAT [2, 2]"]),
        ({"input_shape": "2,2"}, ["name:dims"]),
        ({"input_shape": "in:0:4"}, ["1 dims", "keep the rank"]),
        ({"input_shape": "in:0:2,2;in:0:2,2"}, ["twice"]),
        ({"input_shape": "in:0:-2,2"}, ['the dim "-2"']),
        ({"input_shape": "in:0:4~2,2"}, ['the dim "4~2"']),
        ({"input_shape": f"in:0:{10**19},2"}, [f'the dim "{10**19}"']),
        ({"input_shape": f"in:0:{2**62},2"}, ["no memory can hold"]),
        ({"input_shape": "in:0:2,3"}, ["ONNX Runtime refuses", "add"]),
        ({"input_shape": "in:0:2,2", "input_shape_range": "in:0:[2,2]"}, ["together"]),
        ({"input_fp16_nodes": "x"}, ['names "x"', "in:0"]),
        ({"out_nodes": "add:1"}, ['"add:1"', "  add:0  sum\n", "  Split_1:1  bottom\n"]),
        ({"out_nodes": "add:0;top"}, ["mixes nodes and tensors"]),
        ({"output_type": "INT4"}, ['"INT4"', "FP16"]),
        ({"output_type": "FP16;FP32"}, ["node:k:TYPE"]),
        ({"output_type": "Split_1:0:FP16"}, ["not an output", "  a:b:0\n  add:0\n"]),
        ({"insert_op_conf": "/no/such.cfg"}, ["--insert_op_conf", "No such file"]),
        ({"aipp": "aipp_op {\n  bad: 1 }"}, ["aipp.cfg: line 2, column 3", "bad"]),
    ],
)
def test_refusals(tmp_path, flags, fragments):
    reason = refusal(tmp_path, CHAIN, **flags)
    assert [fragment for fragment in fragments if fragment not in reason] == []


def test_a_flag_without_its_value():
    process = run_atc("--model")
    assert (process.returncode, process.stderr) == (255, "atc: error: --model needs a value\n")


def test_a_failure_changes_neither_file(tmp_path):
    old = convert(tmp_path, CHAIN).read_bytes()
    (tmp_path / "model_os_cpu.om").mkdir()
    flags = {"input_shape": "in:0:-1,2", "host_env_os": "os", "host_env_cpu": "cpu"}
    assert "model_os_cpu.om" in atc(tmp_path, CHAIN, **flags).stderr
    assert (tmp_path / "model.om").read_bytes() == old
    assert sorted(os.listdir(tmp_path)) == ["model.om", "model.onnx", "model_os_cpu.om"]


def test_another_framework_gets_the_command_for_its_export():
    flags = ["--weight=w.caffemodel", "--framework=0", "--output", "it's", "--input_shape=a:1;b:2"]
    process = run_atc("--model=my net.prototxt", *flags)
    assert process.returncode == 255
    assert "Caffe" in process.stderr
    assert "channel order" in process.stderr
    (command,) = [line for line in process.stderr.splitlines() if line.startswith("  atc ")]
    words = ["--model=my net.onnx", "--framework=5", "--output=it's", "--input_shape=a:1;b:2"]
    assert shlex.split(command) == ["atc", *words]


@pytest.mark.misuse("unsupported")
def test_om_files_are_not_converted(tmp_path):
    ours = convert(tmp_path, CHAIN).rename(tmp_path / "ours")
    (tmp_path / "theirs").write_bytes(b"IMOD" + bytes(256))
    assert "a .om file already" in refusal(tmp_path, CHAIN, model=ours)
    assert "NPU code" in refusal(tmp_path, CHAIN, model=tmp_path / "theirs")


def test_ascend_operators_are_listed_and_can_be_cut_off(tmp_path):
    nodes = [node("Neg", "x", "a"), node("RoiExtractor", "a", "b"), node("RoiExtractor", "b", "c")]
    source = make_model(
        [*nodes, node("BatchMultiClassNMS", "c", "y")], [tensor("x", [2, 2])], ["y"]
    )
    assert "(RoiExtractor, BatchMultiClassNMS)" in refusal(tmp_path, source)
    with Model(convert(tmp_path, source, out_nodes="a")) as model:
        assert model.run(X)[0].tolist() == (-X).tolist()


def test_a_graph_without_nodes_hands_its_input_through(tmp_path):
    source = make_model([], [tensor("x", [2, 2])], [tensor("x", [2, 2])])
    with Model(convert(tmp_path, source)) as model:
        assert model.run(X)[0].tolist() == X.tolist()


def test_an_empty_graph_has_nothing_to_cut_at(tmp_path):
    assert '"y", which is neither' in refusal(tmp_path, make_model([], [], []), out_nodes="y")


def test_types_that_cannot_cross_the_interface(tmp_path):
    sequence = onnx.helper.make_tensor_sequence_value_info("y", 1, None)
    split = make_model([node("SplitToSequence", "x", "y")], [tensor("x", [2])], [sequence])
    text = make_model([node("Cast", "x", "y", to=8)], [tensor("x", [2])], ["y"])
    assert 'output "y" has an unsupported type' in refusal(tmp_path, split)
    assert 'output "y" has an unsupported type' in refusal(tmp_path, text)
    assert "float type" in refusal(tmp_path, identity([1], dtype=np.int32), input_fp16_nodes="x0")


@pytest.mark.parametrize(
    ("out_nodes", "names"),
    [
        ("Split_1:1;add:0", ["Split_1:1", "add:0"]),
        ("bottom; sum;", ["Split_1:1:bottom", "add:0:sum"]),
    ],
)
def test_out_nodes(tmp_path, out_nodes, names):
    path = convert(tmp_path, CHAIN, out_nodes=out_nodes)
    assert [n.op_type for n in onnx.load_from_string(path.read_bytes()).graph.node] == [
        "Add",
        "Split",
    ]
    with Model(path) as model:
        assert output_names(model) == names
        assert [y.tolist() for y in model.run(X)] == [(X + BIAS)[1:].tolist(), (X + BIAS).tolist()]


def test_cutting_keeps_what_a_subgraph_reads(tmp_path):
    branch = graph([node("Add", "negated bias", "inner")], [], [tensor("inner")])
    nodes = [
        node("Neg", "x", "negated"),
        node("If", "c", "y", then_branch=branch, else_branch=branch),
    ]
    inputs = [tensor("x", [2, 2]), tensor("c", [], np.bool_)]
    source = make_model([*nodes, node("Mul", "y unused", "z")], inputs, ["z"], bias=BIAS, unused=X)
    path = convert(tmp_path, source, out_nodes="y")
    assert b"unused" not in path.read_bytes()
    with Model(path) as model:
        assert model.run(X, np.array(True))[0].tolist() == (BIAS - X).tolist()
    assert '"inner", which is neither' in atc(tmp_path, source, out_nodes="inner").stderr


@pytest.mark.parametrize(
    ("output_type", "dtypes"),
    [
        ("FP16", [np.float16, np.float16]),
        ("add:0:INT8", [np.float32, np.int8]),
        ("a:b:0:UINT8;add:0:FP32", [np.uint8, np.float32]),
    ],
)
def test_fp16_inputs_and_output_types(tmp_path, output_type, dtypes):
    x = np.float16([[1.5, 2.75], [100.25, 4]])
    path = convert(tmp_path, CHAIN, output_type=output_type, input_fp16_nodes="in:0")
    onnx.checker.check_model(onnx.load_from_string(path.read_bytes()), full_check=True)
    with Model(path) as model:
        assert lib.aclmdlGetInputDataType(model.desc, 0) == lib.ACL_FLOAT16
        assert model.index_of("in:0") == 0
        assert output_names(model) == ["a:b:0:y", "add:0:sum"]
        total = x + BIAS
        for got, want, dtype in zip(
            model.run(x), [total[1:] - total[:1], total], dtypes, strict=True
        ):
            assert (got.dtype, got.tolist()) == (dtype, want.astype(dtype).tolist())


def test_casts_are_added_to_a_model_that_imports_no_standard_operators(tmp_path):
    positive = node("Binarizer", "x", "y", domain="ai.onnx.ml")
    source = make_model([positive], [tensor("x", [2, 2])], [tensor("y", [2, 2])])
    source.opset_import[0].CopyFrom(onnx.helper.make_opsetid("ai.onnx.ml", 1))
    path = convert(tmp_path, source, input_fp16_nodes="x", output_type="FP16")
    onnx.checker.check_model(onnx.load_from_string(path.read_bytes()), full_check=True)
    with Model(path) as model:
        (y,) = model.run(X.astype(np.float16))
    assert (y.dtype, y.tolist()) == (np.float16, [[0, 1], [1, 0]])


@pytest.mark.parametrize(
    ("name", "formats"), [("NHWC", [1, 2]), ("NCDHW", [2, 30]), ("ND", [2, 2])]
)
def test_the_input_format_is_a_label_for_inputs_of_its_rank(tmp_path, name, formats):
    source = identity([1] * 4, [1] * 5, None)
    with Model(convert(tmp_path, source, input_format=name, input_shape="x2:")) as model:
        assert [lib.aclmdlGetInputFormat(model.desc, i) for i in (0, 1)] == formats
        assert dims_of(lib.aclmdlGetInputDims, model.desc, 2) == []


@pytest.mark.parametrize(
    ("words", "fragment"),
    [
        (["--input_shape=in:0:2,", "2"], '"2" belongs to no flag'),
        (["\u2013input_format=ND"], "two hyphens"),
        (["--input_shape", "--output_type=FP16"], "--input_shape"),
        (["--log=error --output_type=FP16"], "holds another flag"),
    ],
)
def test_no_word_of_a_command_is_dropped(tmp_path, words, fragment):
    (tmp_path / "m.onnx").write_bytes(CHAIN.SerializeToString())
    process = run_atc("--model=m.onnx", "--framework=5", "--output=m", *words, cwd=tmp_path)
    assert process.returncode == 255 and fragment in process.stderr


@pytest.mark.parametrize(
    ("content", "fragment"),
    [
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS"),
        ("\n<!DOCTYPE html>\n<html></html>", "web page"),
    ],
)
def test_a_file_that_is_no_model_is_named(tmp_path, content, fragment):
    (tmp_path / "m.onnx").write_text(content)
    assert fragment in run_atc("--model=m.onnx", "--framework=5", "--output=m", cwd=tmp_path).stderr


def test_wide_output_types_and_a_dim_of_zero(tmp_path):
    source = make_model([node("Neg", "x", "y")], [tensor("x", ["n", 2])], [tensor("y", ["n", 2])])
    with Model(convert(tmp_path, source, output_type="INT64")) as model:
        assert model.run(np.float32([[2**40, 1]]))[0].tolist() == [[-(2**40), -1]]
    with Model(convert(tmp_path, source, input_shape="x:0,2")) as model:
        assert model.run(np.zeros((0, 2), np.float32))[0].shape == (0, 2)
