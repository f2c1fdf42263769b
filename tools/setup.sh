# shellcheck shell=bash
# Finds or installs what the build needs. Sourced by tools/bazel and .ci/run.

readonly BAZEL_VERSION=7.7.1
readonly CACHE=${POLLY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/polly}
readonly DISTDIR=$CACHE/distfiles
readonly CONDA_PREFIX_DIR=$CACHE/bazel-$BAZEL_VERSION
readonly PYTHON_HOSTS=$CACHE/numba-0.68-jax-0.10
readonly PYTHON_LIBRARIES=$CACHE/numba-libraries
readonly BUILD_SYSTEMS=$CACHE/build-systems
readonly GPU_TOOLS=$CACHE/gpu

say() { echo "polly: $*" >&2; }
die() {
  say "$@"
  exit 1
}
have() { command -v "$1" >/dev/null; }

as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "this needs root, and there is no sudo. Run as root: $*"
  fi
}

# Arguments are PACKAGE:FILE pairs. A package is missing if its file is; FILE
# may be a pattern. Looking at files is far quicker than asking dpkg.
install_packages() {
  local pair missing=()
  for pair in "$@"; do
    compgen -G "${pair#*:}" >/dev/null || missing+=("${pair%%:*}")
  done
  ((${#missing[@]})) || return 0
  have apt-get ||
    die "missing, and there is no apt-get to install them: ${missing[*]} (Debian's names)"
  say "installing system packages: ${missing[*]}"
  as_root apt-get update -qq >&2 ||
    say "apt-get update failed; trying the package lists that are here"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends "${missing[@]}" >&2 ||
    die "apt-get could not install ${missing[*]}. If your release has no LLVM 22, add the repository at https://apt.llvm.org"
}

install_build_packages() {
  install_packages \
    clang-22:/usr/bin/clang-22 \
    libclang-22-dev:/usr/lib/llvm-22/lib/libclangDriver.a \
    'libclang-rt-22-dev:/usr/lib/llvm-22/lib/clang/22/lib/*/libclang_rt.asan*.a' \
    lld-22:/usr/bin/ld.lld-22 \
    llvm-22-dev:/usr/lib/llvm-22/lib/libLLVMCore.a \
    llvm-22:/usr/lib/llvm-22/bin/opt \
    llvm-22-tools:/usr/lib/llvm-22/bin/FileCheck \
    libomp-22-dev:/usr/lib/llvm-22/lib/libomp.so \
    'libzstd-dev:/usr/include/zstd.h' \
    'zlib1g-dev:/usr/include/zlib.h' \
    'libgmp-dev:/usr/lib/*/libgmp.a' \
    'libopenblas-dev:/usr/lib/*/libopenblas.so' \
    'libisl-dev:/usr/include/isl/ctx.h' \
    cmake:/usr/bin/cmake \
    git:/usr/bin/git \
    make:/usr/bin/make \
    pkgconf:/usr/bin/pkg-config \
    graphviz:/usr/bin/dot \
    python3-jsonschema:/usr/lib/python3/dist-packages/jsonschema \
    libabsl-dev:/usr/include/absl \
    libgtest-dev:/usr/include/gtest \
    libgmock-dev:/usr/include/gmock \
    python3:/usr/bin/python3 \
    bazel-rules-cc:/usr/share/bazel/rules/cc \
    bazel-skylib:/usr/share/bazel/tools/skylib
}

# Sets the array APT to options for a private copy of the machine's package sources, in the current folder, so that its
# settings stay as they are. The arguments are sed's, and edit that copy.
use_private_sources() {
  local file
  mkdir -p sources lists/partial cache
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $file ]] || continue
    sed "$@" "$file" >"sources/${file##*/}"
  done
  APT=(-o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$PWD/sources"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache")
  # Third-party repositories often have no source index.
  apt-get -qq "${APT[@]}" update || true
}

# Downloads the source package $1 into the current folder. Further arguments are for use_private_sources.
download_source_package() {
  use_private_sources -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "${@:2}"
  # A mirror may list a newer version than it has.
  local version
  for version in $(apt-cache "${APT[@]}" showsrc "$1" | sed -n 's/^Version: //p' | sort -rV); do
    apt-get -qq "${APT[@]}" source --download-only "$1=$version" && return
  done
  return 1
}

# Bazel checks the archive's checksum, and downloads it if it is not here.
fetch_isl() {
  local archive=$DISTDIR/isl-0.25.tar.xz scratch
  [[ -f $archive || -f $archive.unavailable ]] && return
  mkdir -p "$DISTDIR"
  say "fetching isl's source"
  scratch=$(mktemp -d)
  (cd "$scratch" && download_source_package isl) >"$archive.log" 2>&1 || true
  if [[ -f $scratch/isl_0.25.orig.tar.xz ]]; then
    mv "$scratch/isl_0.25.orig.tar.xz" "$archive"
  else
    say "apt has no source of isl 0.25 (see $archive.log), so Bazel will download it."
    say "without a network, put isl-0.25.tar.xz in $DISTDIR"
    # A failed download is worth another try; another version of isl is not.
    if compgen -G "$scratch/isl_*.orig.*" >/dev/null; then touch "$archive.unavailable"; fi
  fi
  rm -rf "$scratch"
}

# Usage: conda_install PREFIX PACKAGE...
conda_install() {
  local prefix=$1 tool
  shift
  for tool in micromamba mamba conda; do
    have "$tool" || continue
    say "installing $* from conda-forge into $prefix"
    "$tool" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 && return
  done
  return 1
}

# The hosts that the Python package is tested in. SciPy is for Numba's matrix products.
install_python_hosts() {
  [[ -x $PYTHON_HOSTS/bin/pip ]] ||
    conda_install "$PYTHON_HOSTS" python=3.12 pip scipy numba=0.68 jax=0.10 'jaxlib=0.10=cpu*' ||
    die "could not install Numba and JAX from conda-forge, which takes micromamba, mamba or conda"
}

# The libraries whose jobs //python:library_benchmark times.
install_python_libraries() {
  [[ -x $PYTHON_LIBRARIES/bin/pip ]] ||
    conda_install "$PYTHON_LIBRARIES" python=3.12 pip scipy pytest numba=0.68 numbagg=0.9.4 quantecon=0.11.1 \
      sparse=0.19.2 numpy_groupies=0.11.3 pyts=0.13.0 antropy=0.2.1 scikit-learn=1.7.2 ||
    die "could not install Numba's libraries from conda-forge, which takes micromamba, mamba or conda"
}

# What examples/projects is built with.
install_build_systems() {
  install_packages clang-tools-22:/usr/lib/llvm-22/bin/clang-repl
  [[ -x $BUILD_SYSTEMS/bin/meson ]] ||
    conda_install "$BUILD_SYSTEMS" python=3.12 cython meson ninja numpy setuptools ||
    die "could not install Cython and Meson from conda-forge, which takes micromamba, mamba or conda"
}

# What stands in for a GPU in the tests: PoCL runs SPIR-V on the CPU, and ptxas assembles PTX.
install_gpu_tools() {
  install_packages 'ocl-icd-libopencl1:/usr/lib/*/libOpenCL.so.1'
  [[ -x $GPU_TOOLS/bin/ptxas && -n $(compgen -G "$GPU_TOOLS/targets/*/include/cuda.h") ]] ||
    conda_install "$GPU_TOOLS" pocl-cpu=7.1 cuda-nvcc-tools=13 cuda-cudart-dev=13 spirv-tools ||
    die "could not install PoCL and ptxas from conda-forge, which takes micromamba, mamba or conda"
}

download_bazel() {
  local target=$1 machine url
  machine=$(uname -m)
  url=https://github.com/bazelbuild/bazel/releases/download/$BAZEL_VERSION
  url+=/bazel-$BAZEL_VERSION-linux-${machine/aarch64/arm64}
  have curl || return 1
  say "downloading $url"
  mkdir -p "${target%/*}"
  curl -fsSL -o "$target.part" "$url" && curl -fsSL -o "$target.sha256" "$url.sha256" || return 1
  [[ $(sha256sum <"$target.part" | cut -c-64) == "$(cut -c-64 "$target.sha256")" ]] ||
    die "the download does not match the release's checksum: $url"
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

# The first Bazel of the right version on PATH, other than the wrapper $1.
bazel_on_path() {
  local candidate
  while read -r candidate; do
    [[ $candidate -ef $1 ]] && continue
    # Outside the workspace, so that a launcher does not call the wrapper again.
    if [[ $(cd / && USE_BAZEL_VERSION=$BAZEL_VERSION "$candidate" --version 2>/dev/null) == "bazel $BAZEL_VERSION"* ]]; then
      echo "$candidate"
      return
    fi
  done < <(type -aP bazel)
  return 1
}

# Sets the array BAZEL to the command that runs Bazel. $1 is the wrapper.
# shellcheck disable=SC2034
find_bazel() {
  local release=$CACHE/bazel-release-$BAZEL_VERSION found
  if found=${BAZEL_REAL:-$(bazel_on_path "$1")}; then
    BAZEL=("$found")
  elif [[ -x $release ]]; then
    BAZEL=("$release")
  elif [[ -x $CONDA_PREFIX_DIR/bin/bazel-real ]] || conda_install "$CONDA_PREFIX_DIR" "bazel=$BAZEL_VERSION"; then
    # conda's own wrapper splits arguments at spaces. Its helper programs find
    # their libraries only from an output root at this depth under the prefix.
    export JAVA_HOME=$CONDA_PREFIX_DIR/lib/jvm
    BAZEL=("$CONDA_PREFIX_DIR/bin/bazel-real" "--output_user_root=$CONDA_PREFIX_DIR/share/bazel")
  elif download_bazel "$release"; then
    BAZEL=("$release")
  else
    die "found no Bazel $BAZEL_VERSION, and could get none from conda-forge or its release page. Install it, then put it on PATH or in BAZEL_REAL"
  fi
}
