#!/usr/bin/env bash
# Builds the same kernels for several processors, and runs what can run here.
set -euo pipefail

polly_opt=$1 clang=$2 llc=$3 source=$4

# Usage: check TRIPLE CPU PATTERN [RUNNER]. The assembly must match PATTERN.
check() {
  local triple=$1 cpu=$2 pattern=$3 runner=${4:-} out=$TEST_TMPDIR/$2 select=-march
  [[ $triple == aarch64* ]] && select=-mcpu
  echo "== $cpu"
  "$clang" "--target=$triple" "$select=$cpu" -O3 -ffreestanding -Xclang -fwarn-stack-size=4096 \
    ${PREFERRED_BITS:+"-mprefer-vector-width=$PREFERRED_BITS"} -Xclang -disable-llvm-passes -S -emit-llvm "$source" -o "$out.input.ll"
  "$polly_opt" -O3 -polly -polly-scratch=heap -polly-count-fast-runs -verify-each "$out.input.ll" -S -o "$out.ll"
  "$llc" -O3 -verify-machineinstrs "$out.ll" -o "$out.s" 2>"$out.warnings"
  if [[ -s $out.warnings ]]; then
    cat "$out.warnings"
    return 1
  fi
  sed -n '/^optimized.polly.tile/,/^.Lfunc_end/p' "$out.s" | grep -E "$pattern" >/dev/null
  "$clang" "--target=$triple" "$select=$cpu" -nostdlib -static -fuse-ld=lld "$out.s" -o "$out"
  if [[ -n $runner ]] && command -v "$runner" >/dev/null; then
    "$runner" "$out"
  else
    echo "NOT RUN: this machine cannot run code for $cpu"
  fi
}

# What runs x86 code that needs the feature $1, or nothing.
x86_runner() {
  if grep -qw "$1" /proc/cpuinfo; then
    echo env
  elif [[ $1 != avx512* ]]; then
    echo qemu-x86_64
  fi
}

check x86_64-linux-gnu x86-64 'mulps.*xmm' "$(x86_runner sse2)"
check x86_64-linux-gnu x86-64-v3 'vfmadd.*ps.*ymm' "$(x86_runner avx2)"
check x86_64-linux-gnu znver4 'vfmadd.*ps.*zmm2[0-9]' "$(x86_runner avx512vl)"
check x86_64-linux-gnu skylake-avx512 'vfmadd.*ps.*zmm2[0-9]' "$(x86_runner avx512vl)"
PREFERRED_BITS=256 check x86_64-linux-gnu cascadelake 'vfmadd.*ps.*ymm2[0-9]' "$(x86_runner avx512_vnni)"
check aarch64-linux-gnu neoverse-n1 'fmla.*v2[0-9]\.4s' qemu-aarch64
