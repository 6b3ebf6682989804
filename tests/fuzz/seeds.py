"""seeds.py FOLDER: writes each fuzz target's seeds to FOLDER/TARGET, and its dictionary.

Every seed is a valid input. The first comment of each fuzz_TARGET.c tells the inputs' layout.
"""

import io
import itertools
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import onnx.parser
from PIL import Image

import onnx

FILES = Path(__file__).parent / "files"
STATIC_AIPP = (FILES / "static.cfg").read_text()
DYNAMIC_AIPP = (FILES / "dynamic.cfg").read_text()


def aipp_config():
    plain = "aipp_op{aipp_mode:static input_format:%s %s}"
    texts = [
        STATIC_AIPP,
        DYNAMIC_AIPP + "# A comment.\n" + plain % ("YUV400_U8", "related_input_rank:1"),
        plain % ("RGB888_U8", 'related_input_name:"\\170"; input_edge_idx:[0], csc_switch:1'),
        plain % ("XRGB8888_U8", "ax_swap_switch:True related_input_name:'\\x79' crop:t"),
        plain % ("RGB888_U8", "resize:true src_image_size_w:64 src_image_size_h:16"),
    ]
    for text, choices in itertools.product(texts, [0b1000, 0b1101, 0b0010, 0b1011]):
        yield text.encode() + struct.pack("<HHB", 32, 24, choices)


def aipp_block():
    for code, stages, choices in itertools.product([1, 2, 5, 10], range(8), [0x1B, 0x2E, 0x18]):
        csc = code != 10 and stages & 1
        header = struct.pack("<5B3x2i9h6x6B18x", code, csc, 0, 0, 1, 48, 32, *range(15))
        crop, resize, padding = stages & 1, stages >> 1 & 1, stages >> 2
        sizes = [2, 4, 36, 20, *([36, 20] if crop else [48, 32]), 40, 18, 1, 2, 3, 4]
        numbers = [1, 2, 3, 4, 0.5, 0, 0, 0, 1, 0.25, -2, 1]
        record = struct.pack("<3B5x12i4h8e16x", crop, resize, padding, *sizes, *numbers)
        yield header + record * (choices >> 4) + bytes([choices])


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def interlaced_png():
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 2, 2, 16, 2, 0, 0, 1),
        b"IDAT" + zlib.compress(bytes(7 + 7 + 13), 0),
        b"IEND",
    ]
    # The target fills in the CRCs.
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + bytes(4) for chunk in chunks
    )


def picture():
    image = Image.fromarray((np.arange(35 * 33 * 3) // 16).astype(np.uint8).reshape(35, 33, 3))
    exif = Image.Exif()
    exif[0x0112] = 6
    jpegs = [saved(image, "JPEG", subsampling=s, optimize=True) for s in range(3)]
    jpegs.append(saved(image.convert("L"), "JPEG", exif=exif, restart_marker_blocks=2))
    # Turning a square picture's 2x1 sampling into 1x2 keeps its number of blocks.
    jpegs.append(jpegs[1].replace(b"\x03\x01\x21\x00", b"\x03\x01\x12\x00"))
    for file, strides, format in itertools.product(jpegs, [0, 1, 0xFE], [1, 255]):
        yield file + bytes([strides, format])
    jpegs.append(saved(image, "JPEG", progressive=True, exif=exif))
    jpegs += [saved(image.convert("CMYK"), "JPEG"), saved(image, "JPEG", keep_rgb=True)]
    yield from (file + b"\0\x80" for file in jpegs)
    small = image.resize((5, 4))
    pngs = [saved(small.convert(m), "PNG", compress_level=0) for m in ["RGBA", "LA", "RGB", "1"]]
    pngs += [saved(small.quantize(4), "PNG", transparency=b"\1\2"), interlaced_png()]
    pngs.append(saved(small, "PNG", exif=exif))
    for file, choices in itertools.product(pngs, [b"\0\x0c", b"\x22\x10", b"\0\xff", b"\0\x80"]):
        yield file + choices


# The model that fuzz_flags.c builds, with weights.
PLAIN_MODEL = """<ir_version: 8, opset_import: ["" : 17]>
g (float[N, 3, H, W] x, int64[N, 4] y) => (float[N, 3, H, W] b, int64[N, 4] c) <float w = {2}> {
  [first] a = Mul(x, w)
  b = Relu(a)
  c = Neg(y)
}"""
NESTED_MODEL = """<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
g (float[2, 3] x, bool c) => (float[2, 3] y, int64[2, M] z, float[2, 3] x) {
  y = If(c) <then_branch = t () => (float[2, 3] p) { p = local.twice(x) },
             else_branch = e () => (float[2, 3] q) { q = Constant<value = float {1}>() }>
  s = Shape(x)
  z = NonZero(y)
}
<domain: "local", opset_import: ["" : 17]> twice (a) => (b) { b = local.twine(a) }
<domain: "local", opset_import: ["" : 17]> twine (a) => (b) { b = Add(a, a) }"""
QUANTISED_MODEL = """<ir_version: 8, opset_import: ["" : 17]>
g (uint8[2, 2] x, int8[2, 2] v) => (int32[2, 2] y, uint8[2, 2] z)
<int8[2, 2] w = {1, -2, 3, 4}, int8 p = {1}, uint8 q = {2}, float s = {1}> {
  y = MatMulInteger(x, v)
  z = QLinearMatMul(x, s, q, w, s, p, s, q)
}"""
FLAGS = [
    "--input_shape=x:1,3,24,32;y:1,4 --insert_op_conf=static.cfg --output_type=FP16",
    "--input_shape=x:-1,3,24,32;y:-1,4 --dynamic_batch_size=1,2 --insert_op_conf=dynamic.cfg",
    "--input_shape=x:1,3,-1,-1;y:1,4 --dynamic_image_size=4,6;8,2 --insert_op_conf=gears.cfg",
    "--input_shape=y:-1,4;x:1,3,-1,2 --dynamic_dims=1,2;3,4 --input_format=ND --out_nodes=a;x;a",
    "--input_shape=x:1,3,2~8,2~-1;y:1,4 --insert_op_conf=dynamic.cfg --log error",
    "--input_shape_range=x:[1~2,3,-1,2] --input_fp16_nodes=x --input_format=NHWC",
    "--out_nodes=first:0;Neg_2:0 --output_type=first:0:UINT8;Neg_2:0:FP32",
]
REQUIRED_FLAGS = "--model=m.onnx --framework=5 --output=m "


def flags():
    for line in FLAGS:
        yield (REQUIRED_FLAGS + line).replace(" ", "\n").encode()


def converted_models():
    atc = Path(os.environ.get("SOFTACL_BUILD", "build/dev")).resolve() / "bin/atc"
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(onnx.parser.parse_model(PLAIN_MODEL), f"{folder}/m.onnx")
        for line in FLAGS:
            arguments = (REQUIRED_FLAGS + line).replace("conf=", f"conf={FILES}/").split()
            subprocess.run([atc, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
            yield Path(folder, "m.om").read_bytes()


def model():
    plain, nested = map(onnx.parser.parse_model, [PLAIN_MODEL, NESTED_MODEL])
    for answers in [0, 1, 2, 6, 10]:  # See engine.c.
        plain.model_version = nested.model_version = answers
        yield from [plain.SerializeToString(), nested.SerializeToString()]
    yield onnx.parser.parse_model(QUANTISED_MODEL).SerializeToString()
    weights = plain.graph.initializer[0]
    sparse = plain.graph.sparse_initializer.add(values=weights, indices=weights, dims=[1])
    sparse.values.name = "sparse"
    weights.dims.append(1)
    weights.data_location = weights.EXTERNAL
    for key, value in [("location", "./static.cfg"), ("offset", "8"), ("length", "4")]:
        weights.external_data.add(key=key, value=value)
        yield plain.SerializeToString()
    yield from converted_models()


def npy():
    block = np.arange(24).reshape(2, 3, 1, 4)
    arrays = [block.astype("<f4"), block.T.astype(">i2"), block[:0], np.array(True), block[0].T > 5]
    for array, version in itertools.product(arrays, [(1, 0), (3, 0)]):
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        yield file.getvalue()


def keep_list():
    yield b'{"black-list": {"to-add": ["Pow", "Exp"], "to-remove": ["Exp"]}, "white-list": {}}'
    lines = "/encoder/block.1/Pow # a norm\r\n\r\nOpType::Softmax\n"
    yield from (lines.encode(encoding) for encoding in ["utf-8-sig", "utf-16"])


def packet():
    """Only the headers of these units are real."""
    h264 = "6742", "68ce", "0605", "6588", "6540", "419a", "019e"
    h265 = "4001", "4201", "4401", "4e01", "2801af", "020180", "020140", "0001e0"
    for units, code in itertools.product([h264, h265], ["000001", "00000001"]):
        yield bytes.fromhex("".join(code + unit + "55" * 20 for unit in units))


def init_config():
    text = '{"defaultDevice": {"default_device": "1"}, "dump": {"dump_list": [1.5, null]}}'
    yield from (text.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16"])


LIMITS = "-1 0 100 128 4096 65504 65536 2147483647 4294967296 9223372036854775807 "
AIPP_WORDS = (
    "single_line_mode: support_rotation: raw_rgbir_to_f16_n: inf nan 1e39 \\u \ufeff \uff1a "
)
PICTURE_WORDS = (
    b"IHDR PLTE tRNS IDAT IEND zTXt tEXt iTXt eXIf tiff:Orientation= iCCP "
    b"Adobe JFIF Exif\0\0MM Exif\0\0II "
)
MARKERS = b" ".join(bytes([0xFF, marker]) for marker in range(0xC0, 0xF0))
MODEL_WORDS = "If Loop Shape Size NonZero RandomNormal AscendQuant npu ai.onnx IMOD %00 .. "
FLAG_WORDS = "x: y: z: ,-1 ~ NCDHW INT8 --framework=3 --help --mode= --host_env_os= "
# What makes each target's seeds, and the words of its dictionary.
TARGETS = {
    "aipp_config": (aipp_config, (LIMITS + AIPP_WORDS + STATIC_AIPP + DYNAMIC_AIPP).encode()),
    "aipp_block": (aipp_block, b""),
    "picture": (picture, PICTURE_WORDS + MARKERS),
    "model": (model, (LIMITS + MODEL_WORDS).encode()),
    "flags": (flags, (LIMITS + FLAG_WORDS + " ".join(FLAGS).replace("=", "= ")).encode()),
    "init_config": (init_config, (LIMITS + "profiler true \\u0000").encode()),
    "keep_list": (keep_list, b"OpType:: # gray-list"),
    "packet": (packet, b"\0\0\1 \0\0\0\2"),
    "npy": (npy, (LIMITS + "True False '|V2' 1, L").encode()),
}


def write(target, folder):
    make_seeds, words = TARGETS[target]
    (folder / target).mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(make_seeds()):
        (folder / target / str(index)).write_bytes(seed)
    lines = ['"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in words.split()]
    (folder / f"{target}.dict").write_text("# For libFuzzer.\n" + "".join(lines))


if __name__ == "__main__":
    for name in TARGETS:
        write(name, Path(sys.argv[1]))
