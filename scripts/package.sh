#!/bin/sh
# package.sh BUILD: writes a tarball, a .deb, a source distribution and a wheel into dist/.
# `make package` builds BUILD first, and then calls this.
set -eu
cd "$(dirname "$0")/.."
umask 022
build=$1
version=$(cat VERSION)
work=$PWD/build/package
made=$work/made
PATH=$PWD/.deps/venv/bin:$PATH

# The names and paths of the libraries that the tarball and the wheel carry copies of.
carried_libraries() {
    ldd "$build/lib64/libsoftacl.so.1" | awk '$1 ~ /^lib(jpeg|png|jansson|sleef)/ { print $1, $3 }'
}

collect_notices() {
    carried_libraries | while read -r name path; do
        owner=$(dpkg-query --search "*/$(basename "$(realpath "$path")")" | sed 's/:.*//; q')
        install -D -m 644 "/usr/share/doc/$owner/copyright" "$work/notices/${name%%.*}/copyright"
    done
    echo "This software is based in part on the work of the Independent JPEG Group." \
        >"$work/notices/libjpeg/NOTICE"
}

stage() {
    cmake --install "$build" --strip --prefix "$1" >/dev/null
}

make_tarball() {
    top=softacl-$version-linux-$(uname -m)
    stage "$work/$top"
    # Not in lib64, where set_env.sh would force them on every program.
    carried_libraries | while read -r name path; do
        install -m 644 "$path" "$work/$top/lib64/softacl/$name"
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
    stage "$root/opt/softacl"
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
    TMPDIR=$work/tmp python -m build --no-isolation --outdir "$work/python" \
        "-Ccmake.define.SOFTACL_NOTICES=$work/notices" .
    mv "$work"/python/*.tar.gz "$made"
    auditwheel repair --wheel-dir "$made" "$work"/python/*.whl
}

rm -rf "$work"
mkdir -p "$made"
collect_notices
make_tarball
make_deb
make_python_packages
rm -rf dist
mv "$made" dist
ls -sh1 dist/*
