#!/bin/sh
# package.sh BUILD TOOLCHAIN: writes a tarball, a .deb, a source distribution and a wheel into dist/.
# The .deb is made from BUILD. The tarball and the wheel are built with the conda environment
# TOOLCHAIN, whose old glibc lets them run on old systems. `make package` prepares both.
set -eu
cd "$(dirname "$0")/.."
umask 022
build=$1
toolchain=$PWD/$2
portable=build/portable
version=$(cat VERSION)
work=$PWD/build/package
made=$work/made
engine=$PWD/.deps/engine/libonnxruntime.so.1
PATH=$PWD/.deps/venv/bin:$PATH

# Runs a command with the old toolchain. Debian's libbacktrace is static, and asks little of glibc.
with_toolchain() {
    CC=$toolchain/bin/$(uname -m)-conda-linux-gnu-gcc CMAKE_PREFIX_PATH=$toolchain \
        LDFLAGS=-Wl,-rpath-link,$toolchain/lib "$@"
}

build_portable() {
    with_toolchain cmake -S . -B $portable -G Ninja --log-level=WARNING -DSOFTACL_BACKTRACE_FROM=gcc \
        "-DSOFTACL_ONNXRUNTIME=$engine" >/dev/null
    cmake --build $portable -j "${JOBS:-$(nproc)}"
}

# The names and paths of the libraries that the tarball and the wheel carry copies of.
carried_libraries() {
    ldd $portable/lib64/libsoftacl.so.1 | awk '$1 ~ /^lib(jpeg|png|jansson|sleef)/ { print $1, $3 }'
}

# A conda package keeps its licences in the folder that it was unpacked to.
collect_notices() {
    for pair in libjpeg-turbo:libjpeg libpng:libpng16 jansson:libjansson sleef:libsleef; do
        unpacked=$(python -c 'import json, sys; print(json.load(sys.stdin)["link"]["source"])' \
            <"$(ls "$toolchain/conda-meta/${pair%:*}"-[0-9]*.json)")
        mkdir -p "$work/notices/${pair#*:}"
        find "$unpacked/info/licenses" -type f -exec cat {} + >"$work/notices/${pair#*:}/copyright"
    done
    echo "This software is based in part on the work of the Independent JPEG Group." \
        >"$work/notices/libjpeg/NOTICE"
}

stage() {
    cmake --install "$1" --strip --prefix "$2" >/dev/null
}

make_tarball() {
    top=softacl-$version-linux-$(uname -m)
    stage $portable "$work/$top"
    # Not in lib64, where set_env.sh would force them on every program.
    carried_libraries | while read -r name path; do
        install -m 644 "$path" "$work/$top/lib64/softacl/$name"
        patchelf --remove-rpath "$work/$top/lib64/softacl/$name"
    done
    cp -R "$work/notices/." "$work/$top/share/doc/softacl"
    # The second is for programs that reach the library through a link in lib64/stub.
    patchelf --set-rpath '$ORIGIN/softacl:$ORIGIN/../softacl' "$work/$top/lib64/libsoftacl.so.1"
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$made/$top.tar.gz" "$top"
}

# dpkg-shlibdeps insists on a source package around it.
debian_dependencies() (
    cd "$work"
    mkdir debian
    printf 'Source: softacl\n\nPackage: softacl\nArchitecture: any\n' >debian/control
    dpkg-shlibdeps -O --warnings=0 -xsoftacl "$1"/bin/* "$1/lib64/libsoftacl.so.1" \
        "$1"/lib64/softacl/* | sed 's/^shlibs:Depends=//'
)

make_deb() {
    root=$work/deb
    stage "$build" "$root/opt/softacl"
    mkdir -p "$root/DEBIAN" "$root/usr/bin" "$root/usr/share/doc" "$root/usr/share/pkgconfig"
    ln -sr "$root"/opt/softacl/bin/* "$root/usr/bin"
    ln -sr "$root/opt/softacl/share/doc/softacl" "$root/usr/share/doc"
    ln -s LICENSE "$root/opt/softacl/share/doc/softacl/copyright"
    sed 's|^prefix=.*|prefix=/opt/softacl|' "$build/softacl.pc" \
        >"$root/usr/share/pkgconfig/softacl.pc"
    depends=$(debian_dependencies "$root/opt/softacl")
    cat >"$root/DEBIAN/control" <<END
Package: softacl
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-The softacl project}
Installed-Size: $(du -sk "$root" | cut -f1)
Depends: ${depends:?}
Section: libdevel
Priority: optional
Description: $(sed -n 's/^Description: //p' "$build/softacl.pc")
 The library, its headers, ONNX Runtime, and the atc and softacl commands,
 in the layout of the vendor's toolkit under /opt/softacl.
END
    dpkg-deb --root-owner-group -Zgzip --build "$root" "$made" >/dev/null
}

# The wheel is built from the source distribution, which shows that nothing is missing from that.
make_python_packages() {
    mkdir "$work/tmp"
    TMPDIR=$work/tmp with_toolchain python -m build --no-isolation --outdir "$work/python" \
        -Ccmake.define.SOFTACL_BACKTRACE_FROM=gcc "-Ccmake.define.SOFTACL_ONNXRUNTIME=$engine" \
        "-Ccmake.define.CMAKE_PREFIX_PATH=$toolchain" \
        "-Ccmake.define.SOFTACL_NOTICES=$work/notices" .
    mv "$work"/python/*.tar.gz "$made"
    AUDITWHEEL_LD_LIBRARY_PATH=$toolchain/lib auditwheel repair --only-plat \
        --plat "manylinux_2_28_$(uname -m)" --wheel-dir "$made" "$work"/python/*.whl
}

rm -rf "$work"
mkdir -p "$made"
build_portable
collect_notices
make_tarball
make_deb
make_python_packages
rm -rf dist
mv "$made" dist
ls -sh1 dist/*
