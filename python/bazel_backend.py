"""Lets `pip install` build the package from a checkout, by calling Bazel."""

import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from metadata import NAME, core_metadata, version


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    def bazel(*arguments: str) -> str:
        # In batch mode, no server outlives pip's temporary checkout.
        command = ["tools/bazel", "--batch", *arguments, "--config=release", "//python:wheel"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    bazel("build")
    wheel = Path(bazel("cquery", "--output=files"))
    shutil.copyfile(wheel, Path(wheel_directory) / wheel.name)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The files that git tracks, as they are now."""
    listed = subprocess.run(["git", "ls-files", "-z"], check=True, stdout=subprocess.PIPE, text=True).stdout
    if not listed:
        raise RuntimeError("a source archive is made from a git checkout, and git tracks no file here")
    stem = f"{NAME}-{version()}"
    contents = {name: Path(name).read_bytes() for name in listed.split("\0")[:-1]} | {"PKG-INFO": core_metadata()}
    with tarfile.open(Path(sdist_directory) / f"{stem}.tar.gz", "w:gz") as archive:
        for name, data in contents.items():
            entry = tarfile.TarInfo(f"{stem}/{name}")
            entry.size, entry.mode = len(data), 0o755 if os.access(name, os.X_OK) else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return f"{stem}.tar.gz"
