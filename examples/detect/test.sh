#!/bin/sh
# test.sh SOFTACL DETECT MODEL PICTURES NAME: runs the detector on NAME.jpg, and judges its input
# and its output.
set -eu
softacl=$1 pictures=$4 name=$5
rm -rf "$name-dump"
SOFTACL_DUMP="$name-dump" "$2" "$3" "$pictures/$name.jpg" "$name-boxes.jpg" "$name-scores.bin" >"$name.txt"
# A detector forgives much, so a wrong channel order shows only in its input.
"$softacl" compare "$name-dump"/*-input0.npy "$pictures/$name-input.npy" --cosine 0.995
"$softacl" compare "$name-scores.bin" "$pictures/$name-scores.npy" --cosine 0.98
