"""Old compilers, glibc and Python, from conda-forge. `make test-old-systems` runs this."""

import platform
import re
import subprocess
import sys

import pytest
from test_packages import (  # noqa: F401
    ROOT,
    VERSION,
    check,
    convert,
    git_url,
    package,
    run,
    user_folder,
)

CONDA, DEMO = ROOT / ".deps/conda", ROOT / "build/demo"


def test_gcc_9_and_cmake_3_16_build_it_and_say_what_is_left_out(tmp_path):
    tools = CONDA / "gcc9"
    compiler = tools / f"bin/{platform.machine()}-conda-linux-gnu-gcc"
    links = f"-Wl,-rpath,{tools}/lib,-rpath-link,{tools}/lib"
    configure = [tools / "bin/cmake", "-S", ROOT, "-B", "out", f"-DCMAKE_C_COMPILER={compiler}"]
    configure += [f"-DCMAKE_PREFIX_PATH={tools}", "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON"]
    configure += [f"-DCMAKE_{kind}_LINKER_FLAGS={links}" for kind in ("EXE", "SHARED")]
    configure += [f"-DSOFTACL_ONNXRUNTIME={ROOT}/.deps/engine/libonnxruntime.so.1"]
    said = subprocess.run(configure, capture_output=True, text=True, check=True).stderr
    assert "Leaving out the Python modules" in said and "Leaving out libbacktrace" in said
    run(tools / "bin/cmake", "--build", "out", "-j", "2")
    convert(tmp_path / "out/bin")
    flags = "-Iout/include", "-Lout/lib64", f"-Wl,-rpath,{tmp_path}/out/lib64", links
    run(compiler, "consumer/core.c", *flags, "-lascendcl")
    check("./a.out")


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("python", ["oldest-python", "newest-python"])
def test_the_example_runs_after_pip_install(python, source, tmp_path, request):
    run(CONDA / python / "bin/python", "-m", "venv", "env")
    installed = tmp_path / "env/bin/python"
    minor = int(re.search(r"3\.(\d+)", run(installed, "--version"))[1])
    assert minor == 9 if python == "oldest-python" else minor > sys.version_info.minor
    wanted = package("*.whl") if source == "wheel" else "git+" + request.getfixturevalue("git_url")
    reuse = {"CMAKE_C_COMPILER_LAUNCHER": "ccache", "CCACHE_NOHASHDIR": 1}
    run(
        installed, "-m", "pip", "install", wanted, TMPDIR=tmp_path, CCACHE_BASEDIR=tmp_path, **reuse
    )
    convert(tmp_path / "env/bin")
    check(installed, "consumer/core.py")

    examples = ROOT / "examples"
    flags = f"--model={DEMO}/model.onnx", f"--insert_op_conf={examples}/classify.cfg"
    run("env/bin/atc", *flags, "--framework=5", "--output=classifier")
    files = "classifier.om", DEMO / "labels.txt", examples / "coffee.jpg"
    output = run(installed, examples / "acl_classify.py", *files, SOFTACL_CHECK=1)
    assert output.splitlines()[0].endswith((DEMO / "expected.txt").read_text().strip())
