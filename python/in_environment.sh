#!/usr/bin/env bash
# Installs a wheel into a temporary folder, and runs a script with it under conda-forge's Numba and JAX.
# Usage: in_environment.sh WHEEL SCRIPT [ARGUMENT...]
set -euo pipefail

# shellcheck source=tools/setup.sh
source tools/setup.sh
install_python_hosts

site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
"$PYTHON_HOSTS/bin/python" -m pip install --quiet --no-index --no-cache-dir --root-user-action=ignore --target "$site" "$1"
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$site:python/bench "$PYTHON_HOSTS/bin/python" "${@:2}"
