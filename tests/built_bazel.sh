#!/usr/bin/env bash
# Stands in for tools/bazel inside a test, where the targets that the manual names are already built in $BUILT.
set -euo pipefail

if [[ $1 == --batch ]]; then shift; fi
if [[ $1 == test ]]; then exec grep -qF "tools/bazel $*" "$BUILT/.ci/run"; fi
for word in "$@"; do
  case $word in
  --) break ;;
  //python:wheel) file=$(compgen -G "$BUILT/python/*.whl") ;;
  //*) file=$BUILT/${word#//} && file=${file/://} && ls "$file" >/dev/null ;;
  esac
done
case $1 in
cquery) echo "$file" ;;
run)
  export BUILD_WORKING_DIRECTORY=$PWD
  cd "$BUILT"
  # Their rules add this argument.
  if [[ $file =~ /(benchmark|calibrate|compare_math|neighbours)$ ]]; then set -- "$@" --polly-opt=tools/polly-opt; fi
  exec "$file" "${@:4}"
  ;;
esac
