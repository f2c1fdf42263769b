"""The package's metadata, from pyproject.toml."""

import runpy
import tomllib
from pathlib import Path

NAME = "polly_jit"


def version() -> str:
    return str(runpy.run_path("dist/version.bzl")["VERSION"])


def core_metadata() -> bytes:
    """What a wheel has as METADATA, and a source archive as PKG-INFO."""
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", project["name"]),
        ("Version", version()),
        ("Summary", project["description"]),
        ("Keywords", ",".join(project["keywords"])),
        ("License-Expression", project["license"]),
        *(("Classifier", own) for own in project["classifiers"]),
        ("Requires-Python", project["requires-python"]),
        ("Description-Content-Type", "text/markdown"),
    ]
    for extra, needs in project["optional-dependencies"].items():
        fields += [("Provides-Extra", extra), *(("Requires-Dist", f'{own}; extra == "{extra}"') for own in needs)]
    head = "".join(f"{name}: {value}\n" for name, value in fields)
    return f"{head}\n".encode() + Path(project["readme"]).read_bytes()
