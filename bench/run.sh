#!/bin/sh
# Installs the peers that this machine can have, and runs the benchmark. See --help.
# `make bench` builds softacl first, and then calls this.
set -eu
cd "$(dirname "$0")/.."
need=scripts/need.sh
python=.deps/venv/bin/python
conda=.deps/conda/bench
arguments=" $* "

given() {
    case $arguments in
    *" $1 "*) return 0 ;;
    *) return 1 ;;
    esac
}

# PyPI's PyTorch brings gigabytes of CUDA, and Debian's OpenCV is old, so conda-forge has both.
need_conda_peers() {
    $need conda bench python=3.11 pytorch-cpu=2.10 'libopencv=4.13=headless*' pip &&
        $need conda_python bench
}

need_classifier() {
    [ ! -f .deps/demo/resnet-50/model.onnx ] || return 0
    $need python demo
    $python examples/prepare.py .deps/demo build/demo
}

need_llama() {
    $need python llama && $python examples/llama/convert.py .deps/llama F16 Q8_0 &&
        examples/llama/build.sh build/dev 910B llama >&2
}

$need python test bench charts
$need debian ffmpeg
measurer=$python
if ! given --no-peers && ! given --help && ! given -h; then
    $need debian clang libyuv-dev libopencv-imgproc-dev
    if ! given --tiny; then
        need_classifier
        need_llama || echo "softacl: going on without llama.cpp" >&2
        need_conda_peers && measurer=$conda/bin/python || echo "softacl: going on without PyTorch" >&2
    fi
fi
exec $python -m bench --python "$measurer" "$@"
