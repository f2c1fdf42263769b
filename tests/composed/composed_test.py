"""Runs a fixed slice of the composed kernels."""

import unittest
from pathlib import Path

from composed import check


class ComposedTest(unittest.TestCase):
    def test_results_are_those_of_the_source(self) -> None:
        totals = check(Path("tools/PollyPlugin.so"), range(600), jobs=1)
        self.assertEqual(totals.failures, 0)
        self.assertGreater(totals.ran_fast, 0.5 * totals.kernels)
        # Such a kernel most likely has undefined behaviour.
        self.assertEqual(totals.plain_failures, 0)

    def test_the_frame_stays_small_with_many_math_calls(self) -> None:
        totals = check(Path("tools/PollyPlugin.so"), range(601181, 601182), jobs=1)
        self.assertEqual((totals.failures, totals.ran_fast), (0, 1))


if __name__ == "__main__":
    unittest.main()
