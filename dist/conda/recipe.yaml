# Packs the portable wheel, which needs nothing but glibc. tools/release sets the two variables.
package:
  name: polly-jit
  version: ${{ env.get("POLLY_VERSION") }}

build:
  python:
    version_independent: true
  dynamic_linking:
    binary_relocation: false
  script:
    env:
      POLLY_WHEEL: ${{ env.get("POLLY_WHEEL") }}
    content:
      - $PYTHON -m pip install --no-index --no-deps "$POLLY_WHEEL"
      - cp -r "$SP_DIR"/polly_jit-*.dist-info/licenses .

requirements:
  host:
    - python 3.11.*
    - pip
  run:
    - python >=3.11
    - __glibc >=2.28
  ignore_run_exports:
    from_package:
      - python

tests:
  - requirements:
      run:
        - numba 0.68.*
    script:
      - python -W error -c "import polly_jit.numba; polly_jit.numba.enable()"

about:
  summary: A polyhedral loop optimizer for Numba and JAX
  license: Apache-2.0 WITH LLVM-exception AND MIT AND Zlib AND BSD-3-Clause
  license_file: licenses/
