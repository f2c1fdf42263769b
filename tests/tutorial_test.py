"""Runs the commands of docs/tutorial.md, and checks what it says that they print."""

import os
import re
import shutil
import unittest

from harness import POLLY_OPT, ROOT, ToolTest


class TutorialTest(ToolTest):
    def test_each_command_prints_what_the_page_shows(self) -> None:
        shutil.copy(ROOT / "examples/tutorial/matmul.c", self.folder)
        blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$\n].*\n)*)", "".join(blocks), re.MULTILINE)
        self.assertGreater(len(steps), 10)
        for command, shown in steps:
            path = f"{POLLY_OPT.parent}:{os.environ['PATH']}"
            status = int("polly: error" in shown)
            output = self.call("bash", "-c", f"exec 2>&1\n{command}", status=status, PATH=path).stdout
            # Three dots stand for any text, and times are never checked.
            pattern = re.sub(r"\d+\\ ms", r"\\d+ ms", re.escape(shown)).replace(r"\.\.\.", ".*")
            self.assertTrue(re.fullmatch(pattern, output, re.DOTALL), f"$ {command}\n{output}")


if __name__ == "__main__":
    unittest.main()
