#!/usr/bin/env bash
# Usage: weaken.sh NM OBJCOPY AR NEW_ARCHIVE NEW_SOURCE ARCHIVE...
# Joins the archives with weak references to LLVM, and lists those in a C source.
set -euo pipefail

nm=$1 objcopy=$2 ar=$3 joined=$4 source=$5
shift 5
{
  echo "create $joined"
  printf 'addlib %s\n' "$@"
  printf 'delete CommandLine.pic.o\nsave\nend\n'
} | "$ar" -MD

names() { "$nm" -g "$@" "$joined" | awk 'NF > 1 { print $NF }' | LC_ALL=C sort -u; }
needed=$(LC_ALL=C comm -23 <(names --undefined-only) <(names --defined-only) | grep 4llvm)
echo "$needed" >"$source"
"$objcopy" -D --weaken-symbols="$source" "$joined"
{
  echo 'const char PollyNeededSymbols[] ='
  awk '{ printf "  \"%s\\0\"\n", $1 }' <<<"$needed"
  echo ';'
} >"$source"
