#!/bin/sh
# pytest.sh BUILD [ARGUMENT...]: runs the Python tests against the library in that build folder.
set -eu
SOFTACL_BUILD=$(realpath "$1")
export SOFTACL_BUILD PYTHONPATH="$SOFTACL_BUILD/python/site-packages"
shift
if grep -q '^SOFTACL_SANITIZE.*address' "$SOFTACL_BUILD/CMakeCache.txt"; then
    # ASan must be loaded first, and must find the C++ runtime to let ONNX Runtime throw.
    LD_PRELOAD="$(cc -print-file-name=libasan.so) $(cc -print-file-name=libstdc++.so)"
    # Python itself frees little at exit; the C tests look for leaks.
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
fi
exec .deps/venv/bin/python -m pytest "$@"
