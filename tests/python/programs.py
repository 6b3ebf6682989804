"""Builds and runs small C and C++ programs, as a user would."""

import os
import re
import subprocess
import sys

from library import BUILD, ROOT

PROGRAMS = ROOT / "tests/programs"
SANITIZERS = re.search(r"SOFTACL_SANITIZE:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]


# A Python that can load a sanitized library. It frees little at exit.
PRELOAD = os.environ.get("LD_PRELOAD", "")
PYTHON = "env", f"LD_PRELOAD={PRELOAD}", "ASAN_OPTIONS=detect_leaks=0", sys.executable


def clean_environment(**variables):
    """Without the preloads and settings that the tests themselves run under."""
    dropped = ("LD_", "SOFTACL_", "ASCEND_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return {**kept, **variables}


def run(*command, cwd=None, most_mib=None, **variables):
    """`most_mib` bounds all that the program allocates, touched or not, unless it is sanitized."""
    if most_mib and not SANITIZERS:
        command = "sh", "-c", f'ulimit -d {most_mib << 10} && exec "$@"', "sh", *command
        variables = {"SOFTACL_THREADS": "1", **variables}  # Stacks count too.
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
    )


def succeed(*command, **options):
    process = run(*command, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process


def build(source, folder, *flags, root=BUILD, libraries=("ascendcl",)):
    program = folder / source.stem
    compiler = "c++" if source.suffix == ".cpp" else "cc"
    sanitize = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
    paths = [f"-I{root}/include", f"-L{root}/lib64", f"-Wl,-rpath,{root}/lib64"]
    links = [f"-l{name}" for name in libraries]
    succeed(compiler, "-g", *sanitize, *flags, source, *paths, *links, "-o", program)
    return program
