#!/usr/bin/env bash
set -euo pipefail

substitute=$PWD/$1
cd "$TEST_TMPDIR"
echo '#define @NAME@ @VALUE@' >template

"$substitute" template complete NAME=A 'VALUE=(b & c)'
[[ $(<complete) == '#define A (b & c)' ]]

if "$substitute" template partial NAME=A 2>message; then
  echo 'a variable without a value was accepted' >&2
  exit 1
fi
grep -q '@VALUE@ has no value' message
[[ ! -e partial ]]
