"""The tool that looks for cliffs edits a kernel, and times what comes of it."""

import unittest

from harness import KERNELS, POLLY_OPT, ROOT, ToolTest


class NeighboursTest(ToolTest):
    def explore(self, *arguments: str, status: int = 0) -> str:
        tool = ROOT / "tools/neighbours"
        done = self.call(tool, f"--polly-opt={POLLY_OPT}", f"--kernels={KERNELS}", *arguments, status=status)
        return done.stdout + done.stderr

    def test_it_counts_the_neighbours_that_keep_half_of_the_gain(self) -> None:
        text = self.explore("idioms/column_sums", "--count=3", "--repeats=1", f"--output={self.folder}")
        self.assertRegex(text, r"(?s): \d of \d fall\n.*\d+% of 3 neighbours keep half")

    def test_an_unknown_kernel_is_named(self) -> None:
        self.assertIn("no_such_kernel", self.explore("no_such_kernel", status=1))


if __name__ == "__main__":
    unittest.main()
