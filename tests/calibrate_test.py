"""The calibration tool times several plans of a kernel, and prints a table that the optimizer takes."""

import unittest

from harness import INPUTS, KERNELS, POLLY_OPT, ROOT, ToolTest


class CalibrateTest(ToolTest):
    def calibrate(self, *arguments: str, status: int = 0) -> str:
        tool = ROOT / "tools/calibrate"
        done = self.call(tool, f"--polly-opt={POLLY_OPT}", f"--kernels={KERNELS}", *arguments, status=status)
        return done.stdout + done.stderr

    def test_it_prints_predictions_beside_measurements_and_fits_a_table(self) -> None:
        text = self.calibrate("--random=2", "--shapes=1", "--fit")
        self.assertRegex(text, r"regret \d.*\n  source +predicted .* ms  measured .* ms\n  \w.* predicted")
        self.assertRegex(text, r"2 shapes: median regret \d")
        table = text.split()[-1]
        self.assertRegex(table, "^-polly-target-core=level1-miss=")
        report = self.call(
            POLLY_OPT, "-O3", "-polly", table, "-polly-report", self.emit_ir(INPUTS / "nests.c"), "-disable-output"
        )
        self.assertIn("in product: optimized", report.stderr)

    def test_an_unknown_kernel_is_named(self) -> None:
        self.assertIn("no_such_kernel", self.calibrate("no_such_kernel", status=1))


if __name__ == "__main__":
    unittest.main()
