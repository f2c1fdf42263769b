#!/usr/bin/env bash
# Installs a wheel into a temporary folder, and runs a script with it under conda-forge's Numba and JAX.
# Usage: in_environment.sh WHEEL SCRIPT [ARGUMENT...]
set -euo pipefail

# shellcheck source=tools/setup.sh
source tools/setup.sh
if [[ $2 == */library_benchmark.py ]]; then
  install_python_libraries
  python=$PYTHON_LIBRARIES/bin/python
else
  install_python_hosts
  python=$PYTHON_HOSTS/bin/python
fi

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
"$python" -m pip install --quiet --no-index --no-cache-dir --root-user-action=ignore --target "$site" "$1"
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$site:python/bench "$python" "${@:2}"
