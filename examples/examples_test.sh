#!/usr/bin/env bash
# Runs the examples of the analysis API.
set -euo pipefail

replace_product=$PWD/$1 pipelining=$PWD/$2 clang=$PWD/$3 root=$PWD
cd "$TEST_TMPDIR"

# Usage: expect OUTPUT COMMAND...
expect() {
  local wanted=$1 output
  shift
  output=$("$@")
  [[ $output == "$wanted" ]] || {
    echo "FAILED: $* printed: $output" >&2
    exit 1
  }
}

for source in "$root"/examples/inputs/*.c "$root"/kernels/idioms/producer_consumer_?d.c; do
  "$clang" -O2 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm -I "$root/kernels" "$source"
done

expect $'replacing Stmt1 of 2 statements\ncalls of cblas_dgemm: 1' "$replace_product" product.ll multiply

out_of_order='middle: read out of the order produced; the buffer needs'
expect 'middle: read in the order produced; the buffer needs 1 element' "$pipelining" streams.ll produce copy
expect "$out_of_order no fixed number of rows or elements" "$pipelining" streams.ll produce reverse
expect "$out_of_order 3 elements" "$pipelining" streams.ll produce smooth
# This one reads a tap at a time, so the first is free before the last is needed.
expect "$out_of_order 2 rows + 2 elements" "$pipelining" streams.ll scale_then_blur
expect "$out_of_order 3 elements" "$pipelining" producer_consumer_1d.ll scale_then_blur
expect "$out_of_order 2 rows + 3 elements" "$pipelining" producer_consumer_2d.ll scale_then_blur
