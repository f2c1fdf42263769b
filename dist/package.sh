#!/usr/bin/env bash
# Usage: package.sh ARCHIVE STRIP LLVM_CONFIG FILE...
# Puts each file where the release has it. The same files give the same bytes.
set -euo pipefail

archive=$1 strip=$2 llvm_config=$3
shift 3
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
licences=share/licenses/polly

put() { install -D -m "${3:-644}" "$1" "$root/$2"; }

fill() {
  local components=(passes irreader bitwriter orcjit native) libraries
  libraries=$("$llvm_config" --link-static --libs "${components[@]}" | xargs -n1 | grep -v Polly | xargs)
  mkdir -p "$root/${2%/*}"
  sed -e "s|@LLVM_PREFIX@|$("$llvm_config" --prefix)|g" \
    -e "s|@LLVM_VERSION@|$("$llvm_config" --version | cut -d. -f1,2)|g" \
    -e "s|@LLVM_LIBRARIES@|$libraries|g" "$1" >"$root/$2"
}

for file in "$@"; do
  name=${file##*/}
  case $file in
  */polly-clang++) put "$file" "bin/$name" 755 ;;
  */tools/polly-*) put "$file" "bin/$name" 755 && "$strip" "$root/bin/$name" ;;
  *.a | *.so) put "$file" "lib/$name" ;;
  *.cmake.in) fill "$file" "lib/cmake/polly/${name%.in}" ;;
  *.pc.in) fill "$file" "lib/pkgconfig/${name%.in}" ;;
  LICENSE | */LICENSE | */NOTICE | *.txt) put "$file" "$licences/$name" ;;
  */include/isl/*) put "$file" "include/polly-isl/isl/$name" ;;
  */polly_isl_names.h) put "$file" "include/polly-isl/$name" ;;
  *polly-c/*.h) put "$file" "include/polly-c/$name" ;;
  *.h) put "$file" "include/polly/$name" ;;
  *) put "$file" "share/polly/$name" ;;
  esac
done
put /usr/share/common-licenses/Apache-2.0 "$licences/Apache-2.0.txt"

tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX -C "$root" -c bin include lib share |
  gzip -n -2 >"$archive"
