#!/usr/bin/env bash
# Usage: rename.sh NM OBJCOPY NEW_ARCHIVE NEW_HEADER ARCHIVE
# Puts `polly_` before each symbol that ARCHIVE defines. Code that includes the header calls the new names.
set -euo pipefail

nm=$1 objcopy=$2 renamed=$3 header=$4 archive=$5
symbols=$("$nm" -g --defined-only "$archive" | awk 'NF == 3 && $3 !~ /^[_.]|^asan/ { print $3 }' | LC_ALL=C sort -u)
awk '{ print $1, "polly_" $1 }' <<<"$symbols" >"$header"
"$objcopy" -D --redefine-syms="$header" "$archive" "$renamed"
awk '/^isl_/ { print "#pragma redefine_extname", $1, "polly_" $1 }' <<<"$symbols" >"$header"
