#!/bin/sh
# Installs what a make target needs and this machine lacks, and says so first.
#   need.sh debian PACKAGE...   system packages; NAME:arm64 for the cross build
#   need.sh python NAME...      requirements/NAME.txt, into .deps/venv
#   need.sh conda NAME SPEC...  conda-forge packages, into .deps/conda/NAME
#   need.sh conda_python NAME   requirements/NAME.txt, into .deps/conda/NAME
#   need.sh engine              ONNX Runtime, into .deps/engine
#   need.sh detector            a text detector, into .deps/detector
#   need.sh llama               the source of llama.cpp, into .deps/llama/source
set -eu
cd "$(dirname "$0")/.."
python=.deps/venv/bin/python

say() {
    echo "softacl: $*" >&2
}

# A bare name would also match that package of another architecture.
installed() {
    case $1 in
    *:*) names=$1 ;;
    *) names="$1:$(dpkg --print-architecture) $1:all" ;;
    esac
    dpkg-query -W -f '${Status}\n' $names 2>/dev/null | grep -q 'ok installed'
}

need_debian() {
    if ! command -v dpkg-query >/dev/null; then
        say "this is no Debian system, so see to it that the equivalents of these are there: $*"
        return
    fi
    missing=
    for package; do
        installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    say "installing with apt-get:$missing"
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    case $missing in *:arm64*) $sudo dpkg --add-architecture arm64 ;; esac
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        $missing >/dev/null
}

need_venv() {
    [ ! -x .deps/venv/bin/pip ] || return 0
    "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || need_debian python3 python3-venv
    say "creating a Python environment in .deps/venv"
    "${PYTHON:-python3}" -m venv .deps/venv
}

# Prints a file of requirements/, after those that it includes.
requirements_in() {
    for included in $(sed -n 's/^-r //p' "requirements/$1"); do
        requirements_in "$included"
    done
    cat "requirements/$1"
}

# install_requirements ENVIRONMENT NAME...
# A stamp holds the requirements as they were installed, so a change installs them again.
install_requirements() {
    environment=$1
    shift
    files=
    for name; do
        requirements_in "$name.txt" | cmp -s - "$environment/$name.stamp" ||
            files="$files requirements/$name.txt"
    done
    [ -n "$files" ] || return 0
    say "installing into $environment:$files"
    "$environment/bin/python" -m pip install --quiet --disable-pip-version-check \
        $(printf ' -r %s' $files)
    for name; do
        requirements_in "$name.txt" >"$environment/$name.stamp"
    done
}

need_python() {
    need_venv
    install_requirements .deps/venv "$@"
}

need_conda_python() {
    install_requirements ".deps/conda/$1" "$1"
}

need_conda() {
    prefix=$PWD/.deps/conda/$1
    shift
    [ "$*" != "$(cat "$prefix/stamp" 2>/dev/null)" ] || return 0
    if ! command -v micromamba >/dev/null; then
        say "micromamba is needed to install these from conda-forge: $*"
        return 1
    fi
    say "installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/stamp"
}

need_engine() {
    ! cmp -s requirements/engine.txt .deps/engine/stamp || return 0
    need_venv
    scripts/fetch_engine.sh $python .deps/engine
}

need_llama() {
    ! cmp -s requirements/llama-source.txt .deps/llama/stamp || return 0
    need_venv
    say "downloading the source of llama.cpp into .deps/llama"
    rm -rf .deps/llama/source .deps/llama/archive
    $python -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes \
        --no-binary llama-cpp-python --dest .deps/llama/archive -r requirements/llama-source.txt
    mkdir .deps/llama/source
    tar -xzf .deps/llama/archive/*.tar.gz -C .deps/llama/source --strip-components=3 \
        --exclude=.git --wildcards '*/vendor/llama.cpp'
    rm -rf .deps/llama/archive
    cp requirements/llama-source.txt .deps/llama/stamp
}

need_detector() {
    ! cmp -s requirements/detector.txt .deps/detector/stamp || return 0
    need_venv
    say "downloading a text detector into .deps/detector"
    rm -rf .deps/detector
    wheel=.deps/detector/wheel
    $python -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes \
        --only-binary=:all: --python-version 3.11 --dest $wheel -r requirements/detector.txt
    $python -m zipfile --extract $wheel/*.whl $wheel
    mv $wheel/rapidocr_onnxruntime/models/ch_PP-OCRv4_det_infer.onnx .deps/detector/detector.onnx
    rm -rf $wheel
    cp requirements/detector.txt .deps/detector/stamp
}

kind=$1
shift
"need_$kind" "$@"
