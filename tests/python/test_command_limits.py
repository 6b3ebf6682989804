"""Past each of the command's limits, and for small files that claim to be huge, it refuses without
allocating much. With too little memory, the message would be another."""

import io
import os

import numpy as np
import pytest
from command import refusal, save_array, save_model, save_text, softacl
from models import identity
from picture_files import FIRST_SCANS, flat_jpeg, png, whole, zeros

PLAIN = "aipp_op { aipp_mode: static input_format: RGB888_U8 %s }"
MOST_MIB = 64
RUN, PICTURE, CONFIG = "run net.onnx", "aipp plain.cfg FILE --size 8", "aipp FILE a.png"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(tmp_path / "net.onnx", identity([1, 2]))
    save_array("a.npy", np.zeros((1, 2), np.float32))
    save_text(tmp_path / "plain.cfg", PLAIN % "")
    (tmp_path / "a.png").write_bytes(png(8, 8, zeros(8, 8)))


def npy_header(*shape):
    file = io.BytesIO()
    fields = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, fields)
    return file.getvalue()


# The command, the file's content or its size, and words of the refusal.
FILES = {
    "input file": (f"{RUN} FILE", 2**32 + 1, "too large; the limit is 4294967296 bytes"),
    "model": ("run FILE a.npy", 2**31, "the limit is 2 GiB"),
    "labels": (f"{RUN} a.npy --labels FILE", 2**20 + 1, "the limit is 1048576 bytes"),
    "config": (CONFIG, 2**20 + 1, "the limit is 1048576 bytes"),
    "config claims": (
        CONFIG,
        (PLAIN % "padding: true top_padding_size: 20000 left_padding_size: 20000").encode(),
        "the result would be 20008x20008; the limit is",
    ),
    "npy dims": (f"{RUN} FILE", npy_header(*[1] * 65) + bytes(4), "more than 64 dims"),
    "npy version": (f"{RUN} FILE", b"\x93NUMPY\4" + npy_header()[7:] + bytes(4), "version"),
    "npy claims data": (f"{RUN} FILE", npy_header(2**28), "takes 1073741824"),
    "npy claims a header": (f"{RUN} FILE", b"\x93NUMPY\2\0\xff\xff\xff\x7f", "truncated"),
    "jpeg pixels": (PICTURE, flat_jpeg(16384, 16385, whole(1)), "the limit is 268435456 pixels"),
    "jpeg side": (PICTURE, flat_jpeg(65501, 8, whole(1)), "65501x8"),
    "jpeg coefficients": (PICTURE, flat_jpeg(16384, 16384, FIRST_SCANS, 0xC2, 2**21), "512 MiB"),
    "jpeg claims": (PICTURE, flat_jpeg(16384, 16384, whole(1)), "truncated"),
    "progressive jpeg claims": (PICTURE, flat_jpeg(8192, 8192, FIRST_SCANS, 0xC2), "truncated"),
    "png pixels": (PICTURE, png(16384, 16385, zeros(1, 1)), "the limit is 268435456 pixels"),
    "png side": (PICTURE, png(65501, 1, zeros(65501, 1)), "65500 on a side"),
    "png claims": (PICTURE, png(16384, 16384, zeros(1, 1)), "truncated"),
}


@pytest.mark.parametrize("name", FILES)
def test_files(tmp_path, name):
    command, content, words = FILES[name]
    (tmp_path / "FILE").write_bytes(content if isinstance(content, bytes) else b"")
    if isinstance(content, int):
        os.truncate("FILE", content)
    assert words in refusal(*command.split(), status=1, most_mib=MOST_MIB)


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (flat_jpeg(8, 8, whole(1)), "the limit is 268435456 bytes"),
        (png(8, 8, zeros(8, 8)), "the limit is 268435456 bytes"),
        (npy_header(*[1] * 65), "more than 64 dims"),
    ],
    ids=["jpeg", "png", "npy"],
)
def test_large_files_are_told_by_their_start(tmp_path, start, words):
    (tmp_path / "FILE").write_bytes(start)
    os.truncate("FILE", 2**28 + 1)
    assert words in refusal(*RUN.split(), "FILE", status=1)


@pytest.mark.parametrize(
    ("command", "largest"),
    [(f"{RUN} a.npy --top", 1000), (f"{RUN} a.npy --repeat", 10**6), ("config --size", 16384)],
)
def test_options(command, largest):
    assert f" to {largest}" in refusal(*command.split(), largest + 1, most_mib=MOST_MIB)


def test_at_the_limits(tmp_path):
    save_text(tmp_path / "labels", "a\nb".ljust(2**20))
    softacl(*RUN.split(), "a.npy", "--labels", "labels", "--top", 1000, most_mib=MOST_MIB)
    softacl("aipp", save_text(tmp_path / "long.cfg", (PLAIN % "").ljust(2**20)), "a.png")
    save_model(tmp_path / "net.onnx", identity([1] * 64))
    (tmp_path / "deep.npy").write_bytes(npy_header(*[1] * 64) + bytes(4))
    softacl(*RUN.split(), "deep.npy")
