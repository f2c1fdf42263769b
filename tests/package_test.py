"""What the Python package's wheel and source archive hold."""

import email
import os
import shutil
import sys
import tarfile
import unittest
import zipfile

from harness import ROOT, ToolTest


class PackageTest(ToolTest):
    def test_the_wheel_has_its_notices_and_types(self) -> None:
        (path,) = (ROOT / "python").glob("*.whl")
        with zipfile.ZipFile(path) as wheel:
            files = {name.rpartition("/")[2]: wheel.read(name) for name in wheel.namelist()}
        self.assertLessEqual({"py.typed", "LICENSE", "NOTICE", "isl.txt", "imath.txt"}, set(files))
        for name in ("isl.txt", "imath.txt"):
            self.assertIn(b"Permission is hereby granted", files[name])
        metadata = email.message_from_bytes(files["METADATA"])
        self.assertIn(f'"{metadata["Version"]}"', (ROOT / "dist/version.bzl").read_text())
        self.assertEqual(metadata.get_all("Provides-Extra"), ["numba", "jax"])

    def test_the_source_archive_has_the_tracked_files(self) -> None:
        tracked = {"pyproject.toml", "docs/python.md", "dist/version.bzl", "tools/setup.sh"}
        tracked |= {"python/bazel_backend.py", "python/metadata.py"}
        for name in tracked:
            (self.folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(ROOT / name, self.folder / name)
        (self.folder / "tools/setup.sh").chmod(0o755)
        self.call("bash", "-ec", "git init; git add .; touch untracked")
        script = "import bazel_backend; print(bazel_backend.build_sdist('.'))"
        name = self.call(sys.executable, "-c", script, PYTHONPATH="python").stdout.strip()
        with tarfile.open(self.folder / name) as archive:
            modes = {os.path.relpath(own.name, name.removesuffix(".tar.gz")): own.mode for own in archive}
        self.assertEqual(set(modes), tracked | {"PKG-INFO"})
        self.assertEqual([own for own, mode in modes.items() if mode & 0o100], ["tools/setup.sh"])


if __name__ == "__main__":
    unittest.main()
