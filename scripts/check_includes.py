"""Checks that includes follow the layers and form no cycle, and that headers stand alone."""

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the bottom. A folder may include those of its own and of lower layers.
LAYERS = [
    ["base"],
    ["tensor", "kernels", "image", "video", "check"],
    ["runtime", "aipp", "onnx"],
    ["nn", "dvpp", "om", "engine"],
    ["compiler", "precision", "model"],
]
LAYER_OF = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}
CLIENTS = ["tools", "python/native", "python/acl_native", "python/common"]
COMPILERS = [["cc", "-x", "c", "-std=c99"], ["c++", "-x", "c++", "-std=c++11"]]


def includes(*folders: str) -> Iterator[tuple[Path, Path]]:
    """Each file, with each of our internal headers that it includes."""
    for path in sorted(file for folder in folders for file in (ROOT / folder).rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*"([^"]+)"', path.read_text(), re.MULTILINE):
            found = [base / name for base in (path.parent, ROOT / "src") if (base / name).exists()]
            if found:
                yield path.relative_to(ROOT), found[0].resolve().relative_to(ROOT)


def upward_includes() -> Iterator[str]:
    for path, header in includes(*(f"src/{folder.name}" for folder in ROOT.glob("src/*/"))):
        if LAYER_OF[header.parts[1]] > LAYER_OF[path.parts[1]]:
            yield f"{path} may not include {header}, which is in a higher layer"
    for path, header in includes(*CLIENTS):
        if header.parts[0] == "src" and header.name != "tool_api.h":
            yield f"{path} includes {header}; it may reach the library only through tool_api.h"


def cycles(unit: Callable[[Path], object]) -> Iterator[str]:
    graph = defaultdict(set)
    for path, header in includes("src", *CLIENTS):
        if unit(path) != unit(header):
            graph[str(unit(path))].add(str(unit(header)))
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these include each other: " + " -> ".join(reversed(error.args[1]))


def dependent_headers() -> Iterator[str]:
    """No include path is given: programs put different folders on theirs."""
    headers = sorted(str(path) for path in (ROOT / "include").rglob("*.h"))
    for compiler in COMPILERS:
        flags = ["-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
        for header in headers:
            source = f'#include "{header}"\n#include "{header}"\nextern int not_empty;\n'
            if subprocess.run([*compiler, *flags, "-"], input=source, text=True).returncode:
                yield f"{header} does not compile alone with {compiler[-1]}"


def clashing_headers() -> Iterator[str]:
    """The loops are left out, since each needs names from the ISA that includes it."""
    per_isa = re.compile(r"(loops|division|_avx2|_avx512|_neon)\.h")
    headers = [
        path for path in sorted((ROOT / "src").rglob("*.h")) if not per_isa.search(path.name)
    ]
    source = "".join(f'#include "{path}"\n' for path in headers)
    flags = ["-std=c11", "-D_GNU_SOURCE", "-Werror", "-fsyntax-only", "-Iinclude", "-Isrc"]
    if subprocess.run(["cc", "-x", "c", *flags, "-"], input=source, text=True, cwd=ROOT).returncode:
        yield "a name in the headers of src/ has two meanings"


def main() -> int:
    problems = [
        *upward_includes(),
        *cycles(lambda path: path.with_suffix("")),  # Modules: a .c file with its header.
        *cycles(lambda path: path.parent),
        *cycles(lambda path: Path(*path.parts[:2])),
        *dependent_headers(),
        *clashing_headers(),
    ]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
