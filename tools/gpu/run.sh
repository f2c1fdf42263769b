#!/bin/sh
# Compares each offloaded kernel with plain -O3, and then times a product and a stencil.
# Usage: [WRAPPER='compute-sanitizer --error-exitcode 1'] [SIZE=4096] run
set -eu
cd "$(dirname "$0")"
export POLLY_GPU_TRACE=1 CASE_TRIAL CASE_TOLERANCE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

wrong=0 launched=0 all=0
for case in cases/*; do
  read -r trials CASE_TOLERANCE <"$case/settings"
  verdict='right, but only on the CPU'
  for CASE_TRIAL in $(seq 0 $((trials - 1))); do
    wanted=$(CASE_RECORD=$scratch/expected "$case/plain" 2>/dev/null || echo "status $?")
    # shellcheck disable=SC2086
    found=$(CASE_EXPECT=$scratch/expected ${WRAPPER:-} "$case/ours" 2>"$scratch/log" || echo "status $?")
    if [ "$(echo "$found" | grep -v '^=====')" != "$wanted" ]; then
      verdict="WRONG in trial $CASE_TRIAL: $(tail -n 1 "$scratch/log")"
      wrong=$((wrong + 1))
      break
    fi
    if grep -q ': [1-9][0-9]* launches' "$scratch/log"; then verdict=right; fi
  done
  all=$((all + 1))
  if [ "$verdict" = right ]; then launched=$((launched + 1)); fi
  echo "${case#cases/}: $verdict"
done
echo "$all cases: $launched are right and ran on the device, $wrong are wrong"

if [ -x sharing ]; then
  for event in reset fault capture hidden-capture; do
    echo "$event:"
    ./sharing "$event" >"$scratch/log" 2>&1 && ! grep -q WRONG "$scratch/log" || wrong=$((wrong + 1))
    sed 's/^/  /' "$scratch/log"
  done
fi

# The kernels alone, in the fastest of the runs.
size=${SIZE:-4096}
./peers "$size" >"$scratch/log" || true
./speed "$size" >>"$scratch/log" 2>&1
awk -v n="$size" '
  /ran on the CPU/ && !said++ { print }
  /launches in/ {
    name = /in product:/ ? "product" : "jacobi"
    for (i = 1; i < NF; i++) if ($(i + 1) == "ms," && (!(name in ms) || $i < ms[name])) ms[name] = $i
  }
  $1 == "cublas" || $1 == "copy" { peer[$1] = $2 }
  function show(name, amount, unit, other) {
    if (!ms[name]) return
    printf "%s: %.1f %s", name, amount / ms[name] / 1e6, unit
    if (peer[other]) printf ", %.0f%% of %s", 100 * amount / ms[name] / 1e6 / peer[other], other
    print ""
  }
  END {
    show("product", 2 * n * n * n, "GFLOP/s", "cublas")
    show("jacobi", 40 * 16 * 4 * n * n, "GB/s", "copy")
  }' "$scratch/log"
[ "$wrong" = 0 ] && [ "$launched" != 0 ]
