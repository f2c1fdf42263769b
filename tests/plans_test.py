"""Compares each kernel's verdicts and plans, for one fixed processor, with those in tests/plans.txt.

After a change that is meant to alter plans, and that the benchmark bears out:
    tools/bazel run //tests:plans_test -- --update
"""

import json
import os
import platform
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cases import Build, Case, check_call, find_cases
from harness import KERNELS, POLLY_OPT, ROOT

CPU = "znver3"
PINNED = "tests/plans.txt"


def verdicts_of(case: Case, cpu: str = CPU) -> str:
    with tempfile.TemporaryDirectory() as folder:
        build, report = Build(case, Path(folder), [], cpu=cpu), Path(folder) / "report.json"
        flags = ["-O3", "-polly", f"-mcpu={cpu}", f"-polly-report-json={report}", *case.setting("opt").split()]
        check_call([POLLY_OPT, *flags, build.input, "-disable-output"])
        nests = [nest for nest in json.loads(report.read_text())["nests"] if nest["function"] != "main"]
    plans = [", ".join(nest["transformations"]) for nest in nests if nest["verdict"] == "optimized"]
    reasons = [nest["obstacles"][0]["kind"] for nest in nests if nest["verdict"] != "optimized"]
    # Which other loops there are depends on the version of the language's library.
    has_library_loops = case.source.suffix in (".rs", ".cpp")
    return " | ".join(dict.fromkeys(plans if plans and has_library_loops else plans + sorted(reasons)))


def current_plans() -> dict[str, str]:
    cases = [case for case in find_cases(KERNELS, []) if not case.missing_front_end()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip((case.name for case in cases), pool.map(verdicts_of, cases), strict=True))


@unittest.skipUnless(platform.machine() == "x86_64", "the plans are those for x86-64")
class PlansTest(unittest.TestCase):
    def test_each_kernel_has_its_pinned_plan(self) -> None:
        pinned = dict(line.partition(": ")[::2] for line in (ROOT / PINNED).read_text().splitlines())
        self.assertEqual(list(pinned), [case.name for case in find_cases(KERNELS, [])])
        for name, found in current_plans().items():
            with self.subTest(name):
                self.assertEqual(found or "no loops", pinned[name])

    def test_wider_vectors_cost_no_kernel_its_plan(self) -> None:
        """Their versions are larger, and so nearer to the limits on code."""
        plans = {"classic/2mm": "kernel", "idioms/fast_math_dot": "kernel", "harm/nbody_structs": "vectors"}
        for name, plan in {**plans, "classic/gesummv": "vectors"}.items():
            with self.subTest(name):
                self.assertIn(plan, verdicts_of(find_cases(KERNELS, [name])[0], "znver5"))


if __name__ == "__main__":
    if sys.argv[1:] == ["--update"]:
        lines = (f"{name}: {found or 'no loops'}\n" for name, found in current_plans().items())
        (Path(os.environ["BUILD_WORKSPACE_DIRECTORY"]) / PINNED).write_text("".join(lines))
    else:
        unittest.main()
