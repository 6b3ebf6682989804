#!/bin/sh
# avx512.sh BUILD: runs the kernel tests of a build folder with AVX-512. On a CPU without it, the
# machine code runs on an Ice Lake that Bochs emulates, in a Linux with no disk and no network.
# (qemu has no AVX-512.)
set -eu
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
jobs=${JOBS:-$(nproc)}
programs=$(for source in tests/c/test_kernels_${ONLY:-*}.c; do basename "$source" .c; done)

if "$build/tests/require_isa" avx512; then
    exec ctest --test-dir "$build" -j "$jobs" -R "^test_kernels_${ONLY:-}" --no-tests=error \
        --output-on-failure
fi

# Debian's kernel is unpacked, not installed: that would make it a boot choice of this machine.
need_kernel() {
    [ ! -f .deps/linux/vmlinuz ] || return 0
    echo "softacl: downloading a Linux kernel for the emulator into .deps/linux" >&2
    package=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2; exit }')
    rm -rf .deps/linux
    mkdir -p .deps/linux
    (
        cd .deps/linux
        apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package"
        dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards './boot/vmlinuz-*' >unpacked
        mv unpacked vmlinuz
        rm ./*.deb
    )
}

# add_program FILE: copies it into the guest, with the libraries that it loads.
add_program() {
    cp "$1" root/bin/
    ldd "$1" | grep -o '/[^ ]*' | xargs cp --parents --dereference --target-directory=root
}

# make_disc PROGRAM...: a boot disc whose first process runs these and reports on the serial line.
make_disc() {
    mkdir -p root/bin disc/isolinux
    add_program /bin/sh
    add_program /bin/stty
    add_program "$build/tests/require_isa"
    for program; do
        add_program "$build/tests/bochs/$program"
    done
    cat >root/init <<EOF
#!/bin/sh
export PATH=/bin SOFTACL_TEST_EMULATED=1 LD_BIND_NOW=1
verdict=passed
require_isa avx512 || verdict=failed
for program in $*; do \$program || verdict=failed; done
echo "emulated tests \$verdict"
stty sane # Waits until the serial line has sent everything.
EOF
    chmod +x root/init
    (cd root && find . | cpio --quiet --create --format=newc) >disc/initrd
    cp "$kernel" disc/vmlinuz
    cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc/isolinux
    # Bochs 2.7 misreports the compact XSAVE layout, which would make Linux turn AVX off; feature
    # 321 is XSAVEC. Lazy binding would use it too, hence LD_BIND_NOW.
    # The end of init is a panic, and the triple fault after it ends the emulator.
    echo "default /vmlinuz initrd=/initrd console=ttyS0,115200 loglevel=0 panic=-1 reboot=triple" \
        "noxsaves clearcpuid=321,fsrm,pku nosmp nokaslr mitigations=off cryptomgr.notests" \
        "init_on_alloc=0" >disc/isolinux/isolinux.cfg
    genisoimage -quiet -o disc.iso -b isolinux/isolinux.bin -no-emul-boot -boot-load-size 4 \
        -boot-info-table disc
}

# emulate FOLDER PROGRAM...
emulate() (
    mkdir -p "$1"
    cd "$1"
    shift
    make_disc "$@"
    # Debian's build starts in its debugger, and always exits with a failure.
    echo continue >commands
    TERM=dumb timeout --foreground --signal=KILL 600 bochs -q -f "$settings" -rc commands \
        </dev/null >bochs.out 2>&1 || true
)

scripts/need.sh debian bochs bochs-term bochsbios vgabios isolinux syslinux-common genisoimage cpio
need_kernel
cmake --build "$build" -j "$jobs" --target $(printf 'bochs_%s ' $programs)
kernel=$PWD/.deps/linux/vmlinuz
settings=$PWD/tests/emulated/bochsrc
work=$build/emulated
rm -rf "$work"

# Booting takes a while, so each job is one machine with its share of the programs.
for job in $(seq "$jobs"); do
    share=$(echo "$programs" | sed -n "$job~${jobs}p" | xargs)
    [ -z "$share" ] || emulate "$work/$job" $share &
done
wait

status=0
for machine in "$work"/*; do
    cat "$machine/serial.txt" || true
    grep -q '^emulated tests passed' "$machine/serial.txt" && continue
    echo "softacl: the AVX-512 kernel tests failed; the emulator's logs are in $machine" >&2
    status=1
done
exit $status
