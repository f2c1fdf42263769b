#!/usr/bin/env bash
# Runs its arguments with PoCL as the OpenCL device, and with ptxas on the PATH.
set -euo pipefail

# shellcheck source=tools/setup.sh
source tools/setup.sh

export GPU_TOOLS PATH=$PATH:$GPU_TOOLS/bin
export OCL_ICD_VENDORS=$GPU_TOOLS/etc/OpenCL/vendors POCL_CACHE_DIR=${TEST_TMPDIR:-$CACHE}/pocl
# A C++ program would otherwise load the system's, which is too old for this PoCL.
export LD_PRELOAD=$GPU_TOOLS/lib/libstdc++.so.6
exec "$@"
