"""Packs the package into a wheel. Usage: make_wheel.py OUTPUT FILE..."""

import base64
import hashlib
import platform
import sys
import zipfile
from pathlib import Path

from metadata import NAME, core_metadata, version


def main(output: Path, *files: Path) -> None:
    tag, info = f"py3-none-linux_{platform.machine()}", f"{NAME}-{version()}.dist-info"
    if output.name != f"{NAME}-{version()}-{tag}.whl":
        sys.exit(f"make_wheel: {output.name} is not the name for this machine")
    contents = {}
    for path in files:
        if NAME in path.parts:
            name = "/".join(path.parts[path.parts.index(NAME) :])
        else:
            name = f"{NAME}/{path.name}" if path.suffix == ".so" else f"{info}/licenses/{path.name}"
        contents[name] = path.read_bytes()
    contents[f"{info}/METADATA"] = core_metadata()
    contents[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: bazel\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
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
