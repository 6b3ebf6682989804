#!/bin/sh
# lint.sh BUILD [FILE...]: every static check. Given files, clang-tidy reads only those.
set -eu
build=$1
shift
venv=.deps/venv/bin

scripts/sources.sh '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror
$venv/ruff format --check --quiet
$venv/ruff check --quiet
# acl is read in the build folder, beside its generated stubs.
scripts/sources.sh '*.py' '*.pyi' ':!tests' ':!python/acl' ':!python/softacl' |
    MYPYPATH=$build/python/site-packages xargs -r $venv/mypy --strict --no-error-summary
$venv/python scripts/check_includes.py

# NEON kernels are not in this machine's build, so they are read with flags of their own.
{ [ $# -gt 0 ] && printf '%s\n' "$@" || scripts/sources.sh '*.c' '*.cpp'; } >"$build/tidy-files"
tidy="xargs -r -P ${JOBS:-$(nproc)} -I FILE clang-tidy --quiet --extra-arg=-fno-caret-diagnostics"
# The path analyser's default budget for one function, 225,000, takes seven minutes in all.
for word in -analyzer-config "max-nodes=${ANALYSER_NODES:-25000}"; do
    tidy="$tidy --extra-arg=-Xclang --extra-arg=$word"
done
mkdir -p "$build/tidy"
# Only GCC knows this flag.
sed 's/[^ ]*-mtune-ctrl=[^ ]*//' "$build/compile_commands.json" >"$build/tidy/compile_commands.json"
grep -v _neon "$build/tidy-files" | $tidy -p "$build/tidy" FILE
grep _neon "$build/tidy-files" |
    $tidy FILE -- --target=aarch64-linux-gnu -std=c11 -D_GNU_SOURCE -Iinclude -Isrc
