"""Each package in dist/, installed and used outside the checkout. `make test-packages` runs it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import onnx

ROOT = Path(__file__).resolve().parents[2]
VERSION = (ROOT / "VERSION").read_text().strip()
# 1 / 0.5, and 1000 / 2 saturated; then 10 and 200, less a mean of 100.
EXPECTED = f"{VERSION}\n9 9 2 127\n-90 100\n"
ENGINE_NOTICES = {
    "LICENSE",
    "libbacktrace/copyright",
    "onnxruntime/LICENSE",
    "onnxruntime/ThirdPartyNotices.txt",
}
LIBRARY_NOTICES = {
    "libjpeg/copyright",
    "libjpeg/NOTICE",
    "libpng16/copyright",
    "libjansson/copyright",
    "libsleef/copyright",
}
IDENTITY = """<ir_version: 8, opset_import: ["" : 17]>
    identity (float[1, 1, 1, 2] x) => (float[1, 1, 1, 2] y) { y = Identity(x) }"""


def run(*command, **variables):
    dropped = ("LD_", "SOFTACL_", "ASCEND_", "PYTHON")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    environment = kept | {name: str(value) for name, value in variables.items()}
    process = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def package(pattern):
    (path,) = (ROOT / "dist").glob(pattern)
    return path


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("consumer"), tmp_path / "consumer")
    monkeypatch.chdir(tmp_path)


def convert(bin_folder):
    """Tries both commands, and leaves model.om."""
    onnx.save(onnx.parser.parse_model(IDENTITY), "model.onnx")
    Path("aipp.cfg").write_text("aipp_op { aipp_mode: dynamic max_src_image_size: 2 }")
    flags = "--model=model.onnx --framework=5 --output=model --insert_op_conf=aipp.cfg"
    assert "ATC run success" in run(bin_folder / "atc", *flags.split())
    assert VERSION in run(bin_folder / "softacl", "--version")


def check(*program, **variables):
    """Runs core.c or core.py, and returns the files of the libraries that it loaded."""
    trace = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": Path.cwd() / "trace"}
    assert run(*program, "model.om", **trace, **variables) == EXPECTED
    traces = list(Path().glob("trace.*"))
    names = re.findall(r"calling init: (.*)", "".join(path.read_text() for path in traces))
    for path in traces:
        path.unlink()
    return {Path(name).resolve() for name in names}


def names_under(folder, libraries):
    return {re.match("lib[a-z]+|", p.name)[0] for p in libraries if p.is_relative_to(folder)} - {""}


def build_with_cmake(*definitions):
    run("cmake", "-S", "consumer", "-B", "out", "-G", "Ninja", *definitions)
    run("cmake", "--build", "out")
    return "out/core"


@pytest.fixture
def unpacked(tmp_path):
    run("tar", "-xf", package(f"softacl-{VERSION}-linux-*.tar.gz"))
    (folder,) = tmp_path.glob("softacl-*")
    root = folder.rename(tmp_path / "moved to here")
    convert(root / "bin")
    return root


@pytest.fixture
def git_url(tmp_path):
    """Made from the source distribution, so that it has the working tree's changes."""
    run("tar", "-xf", package(f"softacl-{VERSION}.tar.gz"))
    folder = tmp_path / f"softacl-{VERSION}"
    (folder / "PKG-INFO").unlink()
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in "init --initial-branch=main", "add --all", "commit --no-gpg-sign -m all":
        run(*git, *command.split())
    return folder.as_uri()


def pip_install(folder, requirement, **variables):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", requirement, PIP_COMPILE=0, **variables)
    assert re.findall(r"^\w+", run(*pip, "freeze"), re.M) == ["numpy", "softacl"]
    convert(folder / "bin")
    (notices,) = folder.glob(f"lib/*/site-packages/softacl-{VERSION}.dist-info/licenses")
    return names_under(folder, check(python, "consumer/core.py")), files_under(notices)


# Each worker starts with two tests, so the two that compile the library are the first and third.
def test_pip_install_from_a_git_url(tmp_path, git_url):
    reuse = {
        "CC": os.environ.get("CC", "cc"),
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CCACHE_NOHASHDIR": 1,
    }
    reuse |= {"TMPDIR": tmp_path, "CCACHE_BASEDIR": tmp_path}
    loaded, notices = pip_install(tmp_path / "env", f"git+{git_url}", **reuse)
    assert loaded >= {"libsoftacl", "libonnxruntime"}
    assert notices == ENGINE_NOTICES


def test_fetch_content(tmp_path, git_url):
    engine = ROOT / ".deps/engine/libonnxruntime.so.1"
    program = build_with_cmake(f"-DSOFTACL_URL={git_url}", f"-DSOFTACL_ONNXRUNTIME={engine}")
    convert(tmp_path / "out/_deps/softacl-build/bin")
    assert "libsoftacl" in names_under(tmp_path, check(program))


def test_the_wheel(tmp_path):
    wheel = package(f"softacl-{VERSION}-cp39-abi3-manylinux_2_28_*.whl")
    loaded, notices = pip_install(tmp_path / "new env", wheel)
    assert loaded >= {"libsoftacl", "libonnxruntime", "libjpeg", "libpng", "libjansson", "libsleef"}
    assert notices == ENGINE_NOTICES | LIBRARY_NOTICES
    names = zipfile.ZipFile(wheel).namelist()
    assert {"softacl/py.typed", "acl/py.typed", "acl/_rt.pyi", "pytest_softacl.py"} <= set(names)
    assert sum("libsoftacl" in name for name in names) == 1


@pytest.mark.parametrize("folder", ["lib64", "acllib/lib64/stub"])
def test_the_tarball_as_the_vendors_toolkit(unpacked, folder):
    paths = [f"-I{unpacked}/include", f"-L{unpacked / folder}", f"-Wl,-rpath,{unpacked / folder}"]
    run("cc", "consumer/core.c", *paths, "-lascendcl", "-lnnopbase", "-lopapi")
    carried = {"libsoftacl", "libonnxruntime", "libjpeg", "libpng", "libjansson", "libsleef"}
    assert names_under(unpacked, check("./a.out")) == carried
    assert files_under(unpacked / "share/doc/softacl") == ENGINE_NOTICES | LIBRARY_NOTICES


def test_the_tarball_needs_no_glibc_after_2_28(unpacked):
    binaries = [*unpacked.glob("bin/*"), *unpacked.rglob("*.so*")]
    versions = re.findall(r"\bGLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries))
    assert max(map(int, versions)) <= 28


def test_find_package(unpacked):
    program = build_with_cmake(f"-DCMAKE_PREFIX_PATH={unpacked}", f"-DWANTED_VERSION={VERSION}")
    assert "libsoftacl" in names_under(unpacked, check(program))


def build_with_pkg_config(**variables):
    flags = run("pkg-config", "--cflags", "--libs", f"softacl = {VERSION}", **variables)
    run("cc", "consumer/core.c", *shlex.split(flags))
    return "./a.out"


def test_pkg_config(unpacked):
    program = build_with_pkg_config(PKG_CONFIG_PATH=unpacked / "lib64/pkgconfig")
    assert "libsoftacl" in names_under(unpacked, check(program))


def test_the_deb_installs_and_removes_cleanly(tmp_path):
    """Into a root of its own, with a copy of this machine's list of packages to depend on."""
    deb, root = package(f"softacl_{VERSION}_*.deb"), tmp_path / "root"
    database = shutil.copytree(
        "/var/lib/dpkg", tmp_path / "db", ignore=shutil.ignore_patterns("*[lL]ock*", "info")
    )
    shutil.copytree(
        "/var/lib/dpkg/info", database / "info", ignore=lambda _, n: set(n) - {"format"}
    )
    root.mkdir()
    options = [f"--instdir={root}", f"--admindir={database}", f"--log={tmp_path}/log"]
    dpkg = ["dpkg", *options, "--force-not-root", "--force-bad-path", "--no-triggers"]
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert "libjpeg" in depends
    assert "libpng" in depends

    run(*dpkg, "--install", deb)
    convert(root / "usr/bin")
    found_by_cmake = build_with_cmake(
        f"-DCMAKE_FIND_ROOT_PATH={root}", f"-DWANTED_VERSION={VERSION}"
    )
    assert names_under(root, check(found_by_cmake)) == {"libsoftacl", "libonnxruntime"}
    program = build_with_pkg_config(
        PKG_CONFIG_LIBDIR=root / "usr/share/pkgconfig", PKG_CONFIG_SYSROOT_DIR=root
    )
    assert "libsoftacl" in names_under(
        root, check(program, LD_LIBRARY_PATH=root / "opt/softacl/lib64")
    )
    assert files_under(root / "usr/share/doc/softacl") == ENGINE_NOTICES | {"copyright"}

    run(*dpkg, "--remove", "softacl")
    assert not list(root.glob("*"))
