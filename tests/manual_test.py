"""Runs the commands of the README and the manual, and checks what those say that they print."""

import os
import re
import shutil
import unittest
from pathlib import Path

from harness import INPUTS, POLLY_OPT, ROOT, ToolTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page: Path) -> list[tuple[str, str]]:
    return re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


class ManualTest(ToolTest):
    def make_checkout(self) -> dict[str, str]:
        """Makes the folder a checkout after a build, with the examples on top. Returns its environment."""
        for name in ("tutorial", "report"):
            shutil.copytree(ROOT / "examples" / name, self.folder, dirs_exist_ok=True)
        for folder in ("tools", "python", "bin", "lib", "src"):
            (self.folder / folder).mkdir()
        setup = f"cd {ROOT}; source tools/setup.sh; install_python_hosts; echo $PYTHON_HOSTS"
        hosts = Path(self.call("bash", "-c", setup).stdout.splitlines()[-1])
        links = {
            "examples": ROOT / "examples",
            "dist": ROOT / "dist",
            "bazel-bin": ROOT,
            "tools/bazel": ROOT / "tests/built_bazel.sh",
            "lib/PollyPlugin.so": ROOT / "tools/PollyPlugin.so",
            "bin/pip": hosts / "bin/pip",
            "bin/python": hosts / "bin/python",
            "src/main.rs": INPUTS / "product.rs",
        }
        for name, target in links.items():
            (self.folder / name).symlink_to(target)
        for name in ("pyproject.toml", "python/bazel_backend.py", "python/metadata.py"):
            shutil.copy(ROOT / name, self.folder / name)
        self.write("Cargo.toml", '[package]\nname = "product"\nversion = "1.0.0"\nedition = "2021"\n')
        site = str(self.folder / "site")
        return {
            "PATH": f"{POLLY_OPT.parent}:{self.folder}/bin:{os.environ['PATH']}",
            "BUILT": str(ROOT),
            "POLLY": str(self.folder),
            "CARGO_HOME": str(self.folder / "cargo"),
            "PYTHONPATH": site,
            "PIP_TARGET": site,
            "PIP_NO_INDEX": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PIP_ROOT_USER_ACTION": "ignore",
        }

    def follow(self, transcript: str, environment: dict[str, str]) -> None:
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n)*)", transcript, re.MULTILINE)
        self.assertTrue(steps, transcript)
        for command, shown in steps:
            status = int("polly: error" in shown)
            output = self.call("bash", "-c", f"exec 2>&1\n{command}", status=status, **environment).stdout
            # Three dots stand for any text, and times are never checked.
            timeless = re.sub(r" *(\d+% +)?[\d.]+ ms", "TIME", shown)
            pattern = re.escape(timeless).replace("TIME", r" *(\d+% +)?[\d.]+ ms").replace(r"\.\.\.", ".*")
            self.assertTrue(re.fullmatch(pattern, output, re.DOTALL), f"$ {command}\n{output}")

    def test_every_command_runs(self) -> None:
        for page in filter(blocks_of, PAGES):
            with self.subTest(page.name):
                self.setUp()
                environment = self.make_checkout()
                for kind, text in blocks_of(page):
                    needed = [tool for tool in ("cargo", "flang-22") if tool in text and not shutil.which(tool)]
                    if needed and not os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
                        print(f"{page.name}: skipped a block, since there is no {needed[0]}")
                    elif kind == "sh":
                        self.call("bash", "-ec", text, status=0, **environment)
                    else:
                        self.follow(text, environment)

    def test_no_command_is_outside_a_block(self) -> None:
        for page in PAGES:
            prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
            self.assertNotRegex(prose, r"(?m)^    (tools/|\.ci/|polly-|clang|pip )", page.name)

    def test_links_lead_to_headings(self) -> None:
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(((?:docs/)?[\w-]+\.md|(?=#))#?([\w-]*)\)", page.read_text()):
                headings = re.findall(r"^#+ (.*)", (page.parent / name if name else page).read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                self.assertIn(anchor, ["", *anchors], f"{page.name} links to {name}")


if __name__ == "__main__":
    unittest.main()
