#!/bin/sh
# neon.sh BUILD: runs the kernel tests of an aarch64 build folder, under qemu-user if need be.
set -eu
[ "$(uname -m)" = aarch64 ] || export SOFTACL_TEST_EMULATED=1
${SOFTACL_TEST_EMULATED:+qemu-aarch64} "$1/tests/require_isa" neon
exec ctest --test-dir "$1" -j "${JOBS:-$(nproc)}" -R '^test_kernels_' --no-tests=error \
    --output-on-failure
