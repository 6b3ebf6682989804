#!/bin/sh
# run.sh BUILD SECONDS [TARGET...]: fuzzes each target in turn, and stops at the first finding.
set -eu
build=$1 seconds=$2
shift 2
[ $# -gt 0 ] || set -- $(basename -s .dict "$build"/seeds/*.dict)
export SOFTACL_THREADS=1 UBSAN_OPTIONS=print_stacktrace=1
for target; do
    findings=tests/fuzz/findings/$target
    mkdir -p "$build/corpus/$target" "$findings"
    "$build/tests/fuzz_$target" "$build/corpus/$target" "$build/seeds/$target" "$findings" \
        -dict="$build/seeds/$target.dict" -artifact_prefix="$findings/" \
        -max_total_time="$seconds" -max_len=4096 -timeout=30 -malloc_limit_mb=256 \
        -print_final_stats=1
done
