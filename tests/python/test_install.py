"""An installation, moved to a folder with spaces in its name."""

import os
import shutil

import pytest
from library import BUILD, ROOT, SHARED
from programs import PROGRAMS, SANITIZERS, build, succeed

LIBRARIES = (
    "ascendcl acl_rt acl_mdl nnopbase opapi opapi_nn opapi_math acl_dvpp acl_cblas ascend_hal"
)
ROOT_VARIABLES = (
    "ASCEND_HOME_PATH ASCEND_TOOLKIT_HOME ASCEND_CUSTOM_PATH INSTALL_DIR CANN_PATH DDK_PATH"
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    succeed("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved [to] here")


def test_nothing_points_outside(root):
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            assert (root / folder / name).resolve(strict=True).is_relative_to(root)
    for binary in [root / "lib64/libsoftacl.so.1", *root.glob("bin/*")]:
        assert str(ROOT) not in succeed("readelf", "--dynamic", binary).stdout


@pytest.mark.parametrize(
    "folder", ["lib64", "runtime/lib64", "runtime/lib64/stub", "acllib/lib64/stub"]
)
def test_every_library_name_is_the_one_library(root, folder):
    for name in [f"lib{name}.so" for name in LIBRARIES.split()] + ["libsoftacl.so.1"]:
        assert (root / folder / name).samefile(root / "lib64/libsoftacl.so.1")


def test_headers_may_be_named_without_their_folder(root, tmp_path):
    source = tmp_path / "short.c"
    source.write_text('#include "acl.h"\nint main(void) { return aclInit(0); }\n')
    succeed("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{root}/acllib/include/acl", source)


def test_a_program_runs_against_it(root, tmp_path):
    assert "init=0" in succeed(build(PROGRAMS / "settings.c", tmp_path, root=root)).stdout


def variables_after(shell, script, *arguments, **options):
    output = succeed(shell, "-c", f"set -eu; {script}; env -0", shell, *arguments, **options).stdout
    return dict(entry.split("=", 1) for entry in output.split("\0") if entry)


@pytest.mark.parametrize("shell", ["bash", "zsh", "dash"])
def test_set_env(root, tmp_path, shell):
    assert shutil.which(shell)
    (tmp_path / "link.sh").symlink_to(root / "set_env.sh")
    script = '. "$1/set_env.sh"; . ./link.sh; cd "$1/lib64"; . ../set_env.sh; (. ../set_env.sh)'
    found = variables_after(shell, script, root, cwd=tmp_path, PATH="/usr/bin:/bin")
    assert {found[name] for name in ROOT_VARIABLES.split()} == {str(root)}
    assert found["NPU_HOST_LIB"] == f"{root}/lib64"
    assert found["LD_LIBRARY_PATH"] == f"{root}/lib64:{root}/thirdpart/lib"
    assert found["PATH"] == f"{root}/bin:/usr/bin:/bin"
    assert (found["CPU_ARCH"], found["THIRDPART_PATH"]) == (os.uname().machine, f"{root}/thirdpart")
    assert not [name for name in found if "_softacl" in name]

    mine = {"CPU_ARCH": "mine", "THIRDPART_PATH": "/mine", "LD_LIBRARY_PATH": "/a:/b"}
    found = variables_after(shell, '. "$1/set_env.sh"', root, **mine)
    assert {name: found[name] for name in mine} == {
        **mine,
        "LD_LIBRARY_PATH": f"{root}/lib64:/mine/lib:/a:/b",
    }


@pytest.mark.skipif(not SHARED.is_dir(), reason="the vendor's reference page is not here")
@pytest.mark.skipif(bool(SANITIZERS), reason="the example reads past its own vectors")
def test_the_vendors_example_builds_unchanged(root, tmp_path):
    page = (SHARED / "reference/aclnnInplaceQuantScatterV2.txt").read_text()
    (tmp_path / "example.cpp").write_text(page[page.index("#include <iostream>") :])
    script = """. "$1/set_env.sh"
        g++ example.cpp -I"$1/include" -L"$1/lib64" -lascendcl -lnnopbase -lopapi && ./a.out"""
    output = succeed("sh", "-c", script, "sh", root, cwd=tmp_path).stdout
    assert output.splitlines()[:2] == ["result[0] is: 127", "result[1] is: 127"]
