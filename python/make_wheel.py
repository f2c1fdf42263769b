"""Packs the package into a wheel. Usage: make_wheel.py OUTPUT README LICENSE FILE..."""

import base64
import hashlib
import platform
import re
import sys
import zipfile
from pathlib import Path

SUMMARY = "A polyhedral loop optimizer for Numba and JAX"


def main(output: Path, readme: Path, licence: Path, *files: Path) -> None:
    contents = {}
    for path in files:
        folders = path.parts[path.parts.index("polly_jit") + 1 :] if path.suffix == ".py" else [path.name]
        contents["/".join(["polly_jit", *folders])] = path.read_bytes()
    (version,) = re.findall(r'__version__ = "(.*)"', contents["polly_jit/__init__.py"].decode())
    tag = f"py3-none-linux_{platform.machine()}"
    if output.name != f"polly_jit-{version}-{tag}.whl":
        sys.exit(f"make_wheel: {output.name} is not the name for version {version} on this machine")
    info = f"polly_jit-{version}.dist-info"
    fields = ["Metadata-Version: 2.1", "Name: polly_jit", f"Version: {version}", f"Summary: {SUMMARY}"]
    fields += ["Requires-Python: >=3.11", "Description-Content-Type: text/markdown"]
    contents[f"{info}/METADATA"] = "\n".join([*fields, "", ""]).encode() + readme.read_bytes()
    contents[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: bazel\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    contents[f"{info}/LICENSE"] = licence.read_bytes()
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}"
        for name, data in contents.items()
    ]
    contents[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    with zipfile.ZipFile(output, "w") as wheel:
        for name, data in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
