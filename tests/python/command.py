"""Runs the softacl command, and makes files for it."""

import json
import os
import unicodedata

import numpy as np
import programs
from library import BUILD, ROOT
from PIL import Image

SOFTACL = BUILD / "bin/softacl"
PICTURE = ROOT / "examples/coffee.jpg"
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
# It holds a line end, a terminal escape, a C1 control and a mark that reverses text.
HOSTILE = "a%n%s\"'`$(x)\\ \n\x1b[2J\x9b\u202e猫"
BAD_UTF8 = os.fsdecode(b"\xff")


def softacl(*words, status=0, **options):
    """Whatever the command prints must be safe to show."""
    process = programs.run(SOFTACL, *words, **options)
    printed = process.stdout + process.stderr
    assert process.returncode == status, printed
    assert all(c == "\n" or unicodedata.category(c) not in ("Cc", "Cf") for c in printed)
    assert "\ufffd" not in printed
    assert "Sanitizer" not in printed
    return process


def report(*words, **options):
    return json.loads(softacl(*words, "--json", **options).stdout, parse_constant=float_is_not_json)


def float_is_not_json(word):
    raise AssertionError(word)


def refusal(*words, status=2, **options):
    process = softacl(*words, status=status, **options)
    assert process.stdout == ""
    return process.stderr


def noise(width, height, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def save_picture(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def save_model(path, model):
    path.write_bytes(model.SerializeToString())
    return path


def save_array(path, array):
    np.save(path, array)
    return path


def save_text(path, text):
    path.write_text(text)
    return path


def pixels_of(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


def as_tensor(pixels):
    return pixels.transpose(2, 0, 1)[None]


def assert_within_fp16(actual, expected):
    """AIPP rounds the scale, the mean's fraction and the result to fp16, each by 2^-11 of it."""
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=2**-10, atol=1e-5)


def decimal_comma(folder):
    """The variables that select such a locale, which is built here since few machines have one."""
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (folder / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{characters}END CHARMAP\n")
    numeric = 'decimal_point ","\nthousands_sep "."\ngrouping 3\n'
    (folder / "source").write_text(f"LC_NUMERIC\n{numeric}END LC_NUMERIC\n")
    programs.run("localedef", "-c", "-f", folder / "map", "-i", folder / "source", folder / "comma")
    variables = {"LOCPATH": str(folder), "LC_NUMERIC": "comma", "LC_ALL": "", "LANG": "C"}
    assert programs.run("locale", "decimal_point", **variables).stdout == ",\n"
    return variables
