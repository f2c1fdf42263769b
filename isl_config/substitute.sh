#!/usr/bin/env bash
# Usage: substitute.sh TEMPLATE OUTPUT [NAME=VALUE]...
set -euo pipefail

template=$1 output=$2
shift 2
text=$(<"$template")
for pair in "$@"; do
  text=${text//"@${pair%%=*}@"/"${pair#*=}"}
done
if [[ $text =~ @[A-Za-z_][A-Za-z_0-9]*@ ]]; then
  echo "$template: the variable ${BASH_REMATCH[0]} has no value" >&2
  exit 1
fi
printf '%s\n' "$text" >"$output"
