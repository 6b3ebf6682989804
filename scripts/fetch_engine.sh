#!/bin/sh
# fetch_engine.sh PYTHON FOLDER: takes ONNX Runtime's library and notices out of its pinned wheel.
set -eu
pinned=$(dirname "$0")/../requirements/engine.txt
! cmp -s "$pinned" "$2/stamp" || exit 0
echo "softacl: downloading ONNX Runtime into $2" >&2
rm -rf "$2"
wheel=$2/wheel
"$1" -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes \
    --only-binary=:all: --python-version 3.12 --platform "manylinux_2_28_$(uname -m)" \
    --dest "$wheel" -r "$pinned"
"$1" -m zipfile --extract "$wheel"/*.whl "$wheel"
mv "$wheel"/onnxruntime/capi/libonnxruntime.so.1.* "$2/libonnxruntime.so.1"
mv "$wheel/onnxruntime/LICENSE" "$wheel/onnxruntime/ThirdPartyNotices.txt" "$2"
rm -rf "$wheel"
cp "$pinned" "$2/stamp"
