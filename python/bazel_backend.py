"""Lets `pip install` build the package from a checkout, by calling Bazel."""

import shutil
import subprocess
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    def bazel(*arguments: str) -> str:
        # In batch mode, no server outlives pip's temporary checkout.
        command = ["tools/bazel", "--batch", *arguments, "//python:wheel"]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    bazel("build")
    wheel = Path(bazel("cquery", "--output=files"))
    shutil.copyfile(wheel, Path(wheel_directory) / wheel.name)
    return wheel.name
