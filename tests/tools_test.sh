#!/usr/bin/env bash
# polly-opt and polly-jit, as their users run them.
set -euo pipefail

polly_opt=$PWD/$1 polly_jit=$PWD/$2 clang=$PWD/$3 file_check=$PWD/$4 root=$PWD
cd "$TEST_TMPDIR"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: expect STATUS PATTERN COMMAND... The pattern may span lines.
expect() {
  local wanted=$1 pattern=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$wanted" && $output =~ $pattern ]] ||
    fail "$* exited with $status, and should have printed /$pattern/:"$'\n'"$output"
}

emit_ir() { "$clang" -O3 -g -Xclang -disable-llvm-passes -S -emit-llvm "$@"; }

if ldd "$polly_opt" | grep -E 'LLVM|isl|gmp'; then
  fail "polly-opt is not linked statically"
fi

emit_ir "$root/tests/inputs/verdicts.c" -o verdicts.ll
"$polly_opt" -O3 -polly -verify-each -pass-remarks=polly -pass-remarks-missed=polly verdicts.ll -S -o first.ll 2>&1 |
  "$file_check" "$root/tests/inputs/verdicts.c"
expect 0 'for i in tiles|packed' "$polly_opt" -passes=polly -polly-print-opt-isl verdicts.ll -disable-output
expect 0 'array c, strides: \[8\*n\] \[8\]' "$polly_opt" -O3 -polly -polly-print-scops verdicts.ll -disable-output
expect 0 'no effect at -O0' "$polly_opt" -Os -polly verdicts.ll -disable-output
expect 1 "'0' is not numbers from 1" "$polly_opt" -polly-tile-sizes=0 verdicts.ll

"$polly_opt" -O3 -polly verdicts.ll -S -o second.ll
cmp first.ll second.ll || fail "the same input gave different output"
"$polly_opt" -O3 -polly -pass-remarks=polly first.ll -disable-output 2>again
[[ ! -s again ]] || fail "a nest was optimized twice: $(<again)"

for kernel in classic/durbin tuned/single_sweep traps/volatile_and_atomic traps/histogram_collisions; do
  emit_ir -I "$root/kernels" "$root/kernels/$kernel.c" -o kernel.ll
  cmp <("$polly_opt" -O3 kernel.ll -S) <("$polly_opt" -O3 -polly kernel.ll -S) ||
    fail "$kernel was left alone, yet differs from plain -O3"
done

expect 0 'GFLOP/s.*packed.*are identical' "$polly_jit" matmul --size=499 --compare --remarks --xla_cpu_llvm_cl_opts=-polly
expect 0 '-polly,-polly-tiling=false.*are identical' \
  "$polly_jit" elementwise --size=301 --type=s32 --compare --cl_opts=-polly,-polly-tiling=false
expect 0 'generated images.*accuracy[^%]* (9[0-9]|100)\.[0-9]%.*are identical' \
  "$polly_jit" mnist_softmax --steps=20 --compare --cl_opts=-polly
expect 1 "did you mean '-polly'" "$polly_jit" matmul --cl_opts=-poly
expect 1 'as --cl_opts=-polly' "$polly_jit" matmul -polly
expect 1 'is no file' "$polly_jit" matmal

printf '\0\0\10\3\0\0\0\2\0\0\0\1\0\0\0\2\377\0\0\377' >images
printf '\0\0\10\1\0\0\0\2\3\5' >labels
expect 0 '2 images from images.*100\.0%' "$polly_jit" mnist_softmax --images=images --labels=labels --cl_opts=-polly
expect 1 'labels: it holds no images' "$polly_jit" mnist_softmax --images=labels --labels=images
expect 1 'give both' "$polly_jit" mnist_softmax --images=images

emit_ir -fPIC "$root/tests/inputs/program.c" -o program.ll
expect 0 'main: [^'$'\n'']*packed.*is 1200.*returned 7.*are identical' \
  "$polly_jit" program.ll --compare --remarks --cl_opts=-polly
expect 1 'defines no function' "$polly_jit" verdicts.ll
expect 1 'labels:1:' "$polly_jit" labels
