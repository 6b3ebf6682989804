#!/bin/sh
# build.sh SOFTACL VARIANT TARGET...: builds llama.cpp, unedited, into build/llama.
# SOFTACL is a build folder or an installed prefix. VARIANT is 910B, 310P or graph.
set -eu
softacl=$(realpath "$1")
variant=$2
shift 2
cd "$(dirname "$0")/../.."
scripts/need.sh llama

case $variant in
graph) chip=910B graph=ON ;;
*) chip=$variant graph=OFF ;;
esac
cmake -S .deps/llama/source -B build/llama -G Ninja --log-level=ERROR \
    -DGGML_CANN=ON -DCANN_INSTALL_DIR="$softacl" -DSOC_TYPE="Ascend$chip" -DUSE_ACL_GRAPH=$graph \
    -DLLAMA_OPENSSL=OFF -DLLAMA_BUILD_SERVER=OFF -DLLAMA_BUILD_APP=OFF -DLLAMA_BUILD_TOOLS=OFF \
    -DLLAMA_USE_PREBUILT_UI=OFF -DLLAMA_SUBPROCESS=OFF -DGGML_OPENMP=OFF -DGGML_CCACHE=OFF \
    >/dev/null
cmake --build build/llama -j "${JOBS:-$(nproc)}" --target "$@"

# The variants differ in this library alone, so LD_LIBRARY_PATH can choose among the copies.
mkdir -p "build/llama/$variant"
cp -P build/llama/bin/libggml-cann.so* "build/llama/$variant/"
