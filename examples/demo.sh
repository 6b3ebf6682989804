#!/bin/sh
# demo.sh BUILD INPUTS: runs the examples of that build folder on the files that prepare.py wrote.
set -eu
build=$1
inputs=$2
here=$(dirname "$0")
expected=$(cat "$inputs/expected.txt")

# convert CONFIG NAME. What atc reports is shown only if it fails.
convert() {
    report=$("$build/bin/atc" --model="$inputs/model.onnx" --framework=5 --output="$inputs/$2" \
        --soc_version=Ascend310P3 --insert_op_conf="$1" 2>&1) || { echo "$report" >&2 && exit 1; }
}

# Runs a command, and fails unless the first label that it prints is the right one.
classify() {
    output=$("$@")
    echo "$output"
    first=$(echo "$output" | awk -F '  +' '$2 ~ /%$/ { print $3; exit }')
    [ "$first" = "$expected" ] ||
        { echo "The first label is \"$first\"; it should be \"$expected\"." >&2 && exit 1; }
}

printf '\n1. A KV cache, filled by aclnnInplaceQuantScatterV2 and read by attention (examples/kv_cache.c)\n\n'
"$build/examples/kv_cache"

printf '\n2. A photograph of a coffee cup, through aclmdlSetInputAIPP (examples/classify.c)\n\n'
convert "$here/classify.cfg" dynamic
classify "$build/examples/classify" "$inputs/dynamic.om" "$inputs/labels.txt" \
    "$inputs/coffee.nv12" 384 256

printf '\n3. The same as a JPEG, through DVPP and static AIPP (examples/dvpp_classify)\n\n'
convert "$here/dvpp_classify/aipp.cfg" static
for mode in host device; do
    classify env SOFTACL_RUN_MODE=$mode "$build/examples/dvpp_classify" "$inputs/static.om" \
        "$inputs/labels.txt" "$here/coffee.jpg"
done

printf '\n4. From Python, with `import acl` and a callback thread (examples/acl_classify.py)\n\n'
classify env PYTHONPATH="$build/python/site-packages" "${PYTHON:-python3}" -B "$here/acl_classify.py" \
    "$inputs/dynamic.om" "$inputs/labels.txt" "$here/coffee.jpg"

printf '\n5. An H.264 clip, decoded, classified frame by frame, and encoded as H.265 (examples/video.c)\n\n'
classify "$build/examples/video" "$inputs/dynamic.om" "$inputs/labels.txt" "$inputs/coffee.h264" \
    "$inputs/seen.h265"

printf '\nThe photograph, examples/coffee.jpg, is by Rachel Michetti (CC0).\n'
