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

    def test_rare_kinds(self) -> None:
        for kind, seed in {
            "the frame stays small with many math calls": 601181,
            "a scalar is not kept in an element that a ragged row may read": 622231,
        }.items():
            with self.subTest(kind):
                totals = check(Path("tools/PollyPlugin.so"), range(seed, seed + 1), jobs=1)
                self.assertEqual((totals.failures, totals.ran_fast), (0, 1))


if __name__ == "__main__":
    unittest.main()
