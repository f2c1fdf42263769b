"""Runs the commands of the tutorial and of the architecture page, and checks what those say that they print."""

import os
import re
import shutil
import unittest

from harness import POLLY_OPT, ROOT, ToolTest


class TutorialTest(ToolTest):
    def test_the_tutorial(self) -> None:
        self.follow("docs/tutorial.md", "matmul.c")

    def test_one_nest_through_every_stage(self) -> None:
        self.follow("docs/architecture.md", "column_sums.c")

    def follow(self, page: str, source: str) -> None:
        shutil.copy(ROOT / "examples/tutorial" / source, self.folder)
        blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n)*)", "".join(blocks), re.MULTILINE)
        self.assertGreater(len(steps), 5)
        for command, shown in steps:
            path = f"{POLLY_OPT.parent}:{os.environ['PATH']}"
            status = int("polly: error" in shown)
            output = self.call("bash", "-c", f"exec 2>&1\n{command}", status=status, PATH=path).stdout
            # Three dots stand for any text, and times are never checked.
            pattern = re.sub(r"\d+\\ ms", r"\\d+ ms", re.escape(shown)).replace(r"\.\.\.", ".*")
            self.assertTrue(re.fullmatch(pattern, output, re.DOTALL), f"$ {command}\n{output}")


if __name__ == "__main__":
    unittest.main()
