"""What Polly says of each nest: as text, remarks, JSON, a page and pictures, and from the running program."""

import json
import re
import unittest
from html.parser import HTMLParser
from typing import Any

from harness import INPUTS, POLLY_OPT, ToolTest, fast_runs

HOSTILE_NAME = '../<b>"&\\n%s'
HOSTILE_SOURCE = f"""
void f(long n, double *a) __asm__({json.dumps(HOSTILE_NAME)});
void f(long n, double *a) {{
  for (long j = 0; j < n; j++) /* </pre><script>alert(1)</script> */
    for (long i = 0; i < n; i++)
      a[i * n + j] *= 2;
}}
"""


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags |= {tag} | {name for name, _ in attrs}

    def handle_data(self, data: str) -> None:
        self.text += data


class ReportsTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.emit_ir(INPUTS / "nests.c")

    def report(self, *flags: str, name: str = "nests.ll", status: int = 0) -> str:
        return self.call(POLLY_OPT, "-O3", "-polly", *flags, name, "-disable-output", status=status).stderr

    def test_the_text_has_the_place_the_guard_and_the_gain(self) -> None:
        text = self.report("-polly-report", "-polly-parallel", "-polly-only-func=^product$,calls")
        self.assertRegex(text, r"nests.c:6:3: in product: optimized: .*packed.*\n  tile sizes: \d+, \d+, \d+\n")
        self.assertRegex(
            text,
            r"vector loops: j\n  parallel loops: i\n  scratch bytes: up to \d+\*max_workers\n"
            r"  guard: the sizes are large enough to gain: n >= \d+",
        )
        self.assertIn("guard: 'a' does not overlap 'c'", text)
        self.assertRegex(text, r"estimated gain: over 10.0x at large sizes, on one thread")
        self.assertRegex(text, r"left alone: it calls 'unknown'.*\n  instruction: .*@unknown")
        self.assertLess(text.index("in tensor:"), text.index("in columns:"))

    def test_a_profile_decides_the_order(self) -> None:
        ir = self.read("nests.ll")
        counted = re.sub(r"(define .* @columns\(.*) \{", r'\1 !prof !{!"function_entry_count", i64 1000000000} {', ir)
        first = self.report("-polly-report", name=self.write("counted.ll", counted).name).partition("\n")[0]
        self.assertIn("in columns:", first)

    def test_json_has_a_verdict_for_each_function_with_a_cycle(self) -> None:
        self.report("-polly-report-json=report.json")
        report = json.loads(self.read("report.json"))
        self.assertEqual(report["version"], 1)
        nests: dict[str, Any] = {nest["function"]: nest for nest in reversed(report["nests"])}
        self.assertEqual(len(nests), self.read("nests.ll").count("\ndefine ") - 2)
        self.assertTrue(all(nest["file"].endswith("nests.c") and nest["line"] > 0 for nest in nests.values()))
        self.assertEqual((nests["product"]["verdict"], nests["product"]["last_line"]), ("optimized", 11))
        self.assertIn("overlap", [condition["kind"] for condition in nests["product"]["guard"]])
        for function, kind in [("irreducible", "IrregularControlFlow"), ("skipping", "DataDependentLoop")]:
            self.assertEqual(nests[function]["obstacles"][0]["kind"], kind)

    def test_a_folder_gets_a_file_for_each_module(self) -> None:
        (self.folder / "all").mkdir()
        for function in ("product", "columns"):
            self.report("-polly-report-json=all", f"-polly-only-func={function}")
        self.assertEqual(len(list(self.folder.glob("all/*.json"))), 2)
        self.report("-polly-report-json=new/folder/", "-polly-report-html=other/page.html")
        self.assertEqual(len([*self.folder.glob("new/folder/*.json"), *self.folder.glob("other/page.html")]), 2)
        self.assertIn("cannot write 'nests.ll/x'", self.report("-polly-report-json=nests.ll/x", status=1))

    def test_remarks_and_records_have_the_same_facts(self) -> None:
        only = "-polly-only-func=^product$,calls"
        self.assertIn("'b' does not overlap 'c'", self.report(only, "-pass-remarks-analysis=polly-scops"))
        starved = self.report(only, "-pass-remarks-missed=polly-detect", "-polly-analysis-computeout=9")
        self.assertIn("; compile with -polly-analysis-computeout=", starved)
        self.report(only, "-pass-remarks-output=records.yaml")
        self.assertRegex(self.read("records.yaml"), r"TileSizes: +\d+, \d+")
        self.assertRegex(self.read("records.yaml"), r"Instruction: .*@unknown")

    def test_names_and_source_stay_text(self) -> None:
        name = self.emit_ir(self.write("hostile.c", HOSTILE_SOURCE))
        self.report(
            "-polly-report-html=page.html", "-polly-report-json=r.json", "-polly-dot", "-polly-export", name=name
        )
        page = Page(self.read("page.html"))
        self.assertFalse(page.tags & {"script", "b", "src", "href"})
        for text in (HOSTILE_NAME, "<script>alert(1)</script>", "Stmt0(j, i);", "large enough to gain"):
            self.assertIn(text, page.text)
        self.assertIn(HOSTILE_NAME, json.loads(self.read("r.json"))["nests"][0]["function"])
        (graph,) = self.folder.glob("scops.*.dot")
        drawn = Page(self.call("dot", "-Tsvg", graph).stdout).text
        self.assertIn(HOSTILE_NAME, drawn)
        self.assertIn("modelled, optimized: interchange", " ".join(drawn.split()))
        self.assertEqual(len(list(self.folder.glob("*.jscop"))), 1)

    def test_the_program_counts_both_versions_and_what_failed(self) -> None:
        done = self.run_product("-O3", "-polly", "-polly-codegen-perf-monitoring")
        self.assertEqual(fast_runs(done), 1)
        self.assertRegex(done.stderr, r"nests.c:6:3: in product\n  fast version: 1 calls, [0-9.]*[1-9]")
        self.assertRegex(done.stderr, r"original: 2 calls, [0-9.]*[1-9]")
        self.assertIn("1 calls failed on: 'a' does not overlap 'c'", done.stderr)
        self.assertIn("1 calls failed on: the sizes are large enough", done.stderr)

    def test_the_program_traces_guards_instances_and_values(self) -> None:
        guards = self.run_product("-O3", "-polly", "-polly-codegen-emit-rtc-print").stderr
        self.assertRegex(guards, "failed on: the sizes.*\n.*the guard passed\n.*failed on: 'a' does not")
        flags = ["-passes=polly", "-polly-process-unprofitable"]
        lines = self.run_product(*flags, "-polly-codegen-trace-stmts", size=9).stderr.splitlines()
        self.assertEqual(len([line for line in lines if line.startswith("Stmt1(")]), 3**3 + 9**3)
        self.assertIn("Stmt1(8, 0, 5)", lines)
        values = self.run_product(*flags, "-polly-codegen-add-debug-printing", size=9).stderr
        self.assertIn("  load a[0, 3] = 0.25\n", values)
        self.assertIn("  store c[8, 8] = 0\n", values)


if __name__ == "__main__":
    unittest.main()
