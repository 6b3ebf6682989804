"""Checks that includes point downwards, public headers stand alone, and ours go together."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The folders of src/ that each folder may include, besides itself.
BELOW = {
    "base": set[str](),
    "kernels": {"base"},
    "check": {"base"},
    "runtime": {"base", "kernels", "check"},
    "nn": {"base", "kernels", "check", "runtime"},
    "aipp": {"base", "kernels"},
    "dvpp": {"base", "kernels", "check", "runtime"},
    "model": {"base", "kernels", "check", "runtime", "aipp", "dvpp"},
}
COMPILERS = [["cc", "-x", "c", "-std=c99"], ["c++", "-x", "c++", "-std=c++11"]]


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*"([^"]+)"', path.read_text(), re.MULTILINE)


def upward_includes() -> Iterator[str]:
    for path in sorted((ROOT / "src").glob("*/**/*.[ch]")):
        layer = path.relative_to(ROOT / "src").parts[0]
        for name in includes(path):
            target = name.split("/")[0]
            if target == ".." or (target in BELOW and target not in BELOW[layer] | {layer}):
                yield f"{path.relative_to(ROOT)}: {layer} may not include {name}"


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
    """The loops are left out, since each needs names from the vector level that includes it."""
    headers = [path for path in sorted((ROOT / "src").glob("*/*.h")) if "_loop" not in path.name]
    source = "".join(f'#include "{path}"\n' for path in headers)
    flags = ["-std=c11", "-D_GNU_SOURCE", "-Werror", "-fsyntax-only", "-Iinclude", "-Isrc"]
    if subprocess.run(["cc", "-x", "c", *flags, "-"], input=source, text=True, cwd=ROOT).returncode:
        yield "a name in the headers of src/ has two meanings"


def main() -> int:
    problems = [*upward_includes(), *dependent_headers(), *clashing_headers()]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
