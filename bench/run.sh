#!/bin/sh
# Installs the peers that this machine can have, and runs the benchmark. See --help.
# `make bench` builds softacl first, and then calls this.
set -eu
cd "$(dirname "$0")/.."
need=scripts/need.sh
python=.deps/venv/bin/python
conda=.deps/conda/bench

# PyPI's PyTorch brings gigabytes of CUDA, and Debian's OpenCV is old, so conda-forge has both.
need_conda_peers() {
    $need conda bench python=3.11 pytorch-cpu=2.10 'libopencv=4.13=headless*' pip || return 1
    wanted=$(cat requirements/common.txt requirements/bench.txt)
    [ "$wanted" != "$(cat $conda/bench.stamp 2>/dev/null)" ] || return 0
    echo "softacl: installing requirements/bench.txt into $conda" >&2
    $conda/bin/python -m pip install --quiet --disable-pip-version-check \
        -r requirements/bench.txt && echo "$wanted" >$conda/bench.stamp
}

$need python test bench charts
measurer=$python
case " $* " in
*" --no-peers "* | *" --help "*) ;;
*)
    $need debian clang libyuv-dev libopencv-imgproc-dev
    case " $* " in
    *" --tiny "*) ;;
    *) need_conda_peers && measurer=$conda/bin/python || echo "softacl: going on without PyTorch" >&2 ;;
    esac
    ;;
esac
exec $python -m bench --python "$measurer" "$@"
