"""The exports, the headers, the page of functions and the compatibility promise all agree."""

import re

import pytest
from interface import declared, exported, facts, promised
from library import HEADERS, LIBRARY, ROOT, SHARED
from programs import build, succeed


def symbol_names(listing):
    return {line.split()[-1].partition("@")[0] for line in listing.splitlines()}


def test_nothing_promised_has_changed():
    assert sorted(promised() - set(facts())) == []


def test_all_that_is_public_is_promised():
    new = sorted(set(facts()) - promised())
    assert not new, (
        "to promise these for good, run: .deps/venv/bin/python tests/python/interface.py"
    )


def test_the_headers_declare_exactly_the_exports():
    assert declared() == exported()


def test_nothing_else_is_exported():
    symbols = succeed("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    others = symbol_names(symbols) - exported() - {"SOFTACL_1", "SOFTACL_TOOL_API"}
    assert others == set(re.findall(r" (sa_\w+)@@SOFTACL_TOOL_API$", symbols, re.MULTILINE))
    assert "libsoftacl.so.1" in succeed("readelf", "--dynamic", LIBRARY).stdout


def test_the_tools_reach_only_the_listed_internals():
    symbols = succeed("nm", "--dynamic", "--defined-only", LIBRARY).stdout
    listed = (ROOT / "tests/promises/tool_api.txt").read_text().split()
    assert sorted(name for name in symbol_names(symbols) if name.startswith("sa_")) == listed


def test_neither_library_can_open_a_connection():
    """From 1.29 on, Microsoft's builds of ONNX Runtime send telemetry."""
    for library in LIBRARY, LIBRARY.parent / "softacl/libonnxruntime.so.1":
        symbols = succeed("nm", "--dynamic", "--undefined-only", library).stdout
        imported = symbol_names(symbols)
        assert "pthread_create" in imported
        assert not imported & {"socket", "connect", "getaddrinfo"}


def test_the_page_of_functions_lists_exactly_the_exports():
    page = (ROOT / "docs/functions.md").read_text()
    listed = set(re.findall(r"`((?:acl|Acl|softacl)[A-Za-z0-9]+)`", page))
    operators = (ROOT / "docs/operators.md").read_text().split("## ")[0].split("|---|---|")[1]
    for name, twin in re.findall(r"(?<=[|,] )([A-Z]\w+)(†?)(?=,| \|\n)", operators):
        listed |= {f"aclnn{name}", f"aclnn{'Inplace' if twin else ''}{name}"}
    cache = (ROOT / "docs/kv-cache.md").read_text()
    for name, also_v3 in re.findall(r"^\| `(aclnn\w+)`(, `V3`)?", cache, re.MULTILINE):
        listed |= {name, name[:-1] + "3" if also_v3 else name}
    listed -= {"aclnnNormalisation", "aclnnQuantising"}  # These are families.
    assert listed == {name.removesuffix("GetWorkspaceSize") for name in exported()}


def test_cpp_can_take_the_address_of_every_function(tmp_path):
    lines = [f'#include "{header}"' for header in HEADERS]
    lines += [f"auto volatile address_of_{name} = &{name};" for name in exported()]
    source = tmp_path / "addresses.cpp"
    source.write_text("\n".join([*lines, "int main() {}"]))
    succeed(build(source, tmp_path, "-std=c++11", libraries=["acl_dvpp", "ascendcl"]))


@pytest.mark.skipif(not SHARED.is_dir(), reason="the specifications are not here")
def test_every_specified_function_is_exported():
    text = "".join(page.read_text() for page in (SHARED / "spec").glob("*.md"))
    # An X stands for a family of names.
    names = set(re.findall(r"\b(acl[a-zA-Z0-9]+)\((?!\))", text)) - {"aclnnXxx"}
    assert len(names) > 200
    for name in names - exported():
        family = re.compile(re.sub("X(?![a-z])", r"\\w+", name))
        assert any(map(family.fullmatch, exported())), name
