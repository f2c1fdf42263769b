"""polly-report merges the reports of a build with the counters of its runs, and a browser shows its page."""

import json
import os
import re
import shutil
import unittest

from harness import CLANG, INPUTS, ROOT, ToolTest

POLLY_REPORT = ROOT / "tools/polly-report"
HEADER = """
static inline void scale(long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] *= 0.5;
}
"""
LIBRARY = """#include "scale.h"
void product(long n, double *c, double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}
void halve(long n, double *a) { scale(n, a); }
"""
# The loop that takes the time looks like the least work.
MAIN = """#include "scale.h"
#include <algorithm>
#include <cstdio>
#include <vector>
void product(long, double *, double *), halve(long, double *);
__attribute__((noinline)) double chain(long n, double x) {
  for (long i = 0; i < n; i++)
    x = 1 / (x + 1);
  return x;
}
int main(int argc, char **) {
  long n = 70 * argc;
  std::vector<double> a(n * n, 0.001), c(n * n);
  for (int round = 0; round < 3; round++) {
    product(n, round ? a.data() : c.data(), a.data());
    halve(n, c.data());
  }
  scale(n, c.data());
  std::stable_sort(c.begin(), c.end());
  std::fprintf(stderr, "%g, and no line end", chain(300000 * n, c[0]));
}
"""
IDLE = "".join(
    f"void idle{n}(long n, long *a) {{ for (long i = 2; i < n; i++) a[i] = a[i - 2]; }}\n" for n in range(40)
)
# Selects a line of the source, as a click does, and prints the lines that light up.
PROBE = """<iframe src="page.html" width="1600" height="900" onload="
  const part = [...this.contentDocument.querySelectorAll('section')].find(s => /in product/.test(s.innerText));
  const panes = [...part.querySelectorAll('pre')];
  [...panes[0].children].find(line => line.innerText.includes('+=')).focus();
  const isLit = line => getComputedStyle(line).fontWeight == 700;
  const lit = pane => [...pane.children].filter(isLit).map(line => line.innerText.trim());
  document.body.innerText = JSON.stringify({lit: panes.map(lit), tops: panes.map(pane => pane.offsetTop)});
"></iframe>"""


class SummaryTest(ToolTest):
    def build(self) -> None:
        self.write("scale.h", HEADER)
        sources = [self.write(name, text).name for name, text in [("library.cpp", LIBRARY + IDLE), ("main.cpp", MAIN)]]
        plugin = f"-fpass-plugin={ROOT / 'tools/PollyPlugin.so'}"
        flags = "-polly-report -polly-report-json=reports/ -polly-codegen-perf-monitoring"
        self.said = self.call(CLANG, "-O3", "-g", "-w", plugin, *sources, "-lstdc++", POLLY_FLAGS=flags).stderr

    def summary(self, *arguments: str, status: int = 0) -> str:
        done = self.call(POLLY_REPORT, *arguments, status=status)
        return done.stdout + done.stderr

    def test_a_build_fits_a_screen_and_leads_with_what_takes_the_time(self) -> None:
        self.build()
        self.assertNotIn("/include/c++/", self.said)
        self.assertRegex(
            self.said, r"main.cpp: \d+ of \d+ nests were optimized, and \d+ of \d\d+ more in system headers"
        )
        self.assertRegex(self.summary("reports"), "By estimated work.*\nlibrary.cpp:3:3: in product: optimized")

        log = self.call("./a.out").stderr
        self.write("reports/run.log", log)
        text = self.summary("reports")
        self.assertLessEqual(sum(-(-len(line) // 120) for line in text.splitlines()), 24)
        self.assertRegex(text, r"By measured time.*\n *\d+% +[\d.]+ ms  main.cpp:7:3: in chain: left alone")
        self.assertRegex(text, r"in product: optimized.*\n +guard failed: 2 of 3 calls on: 'c' does not overlap 'a'")
        self.assertRegex(text, r"\n\d+ more, with")

        whole = self.summary("reports", "--all")
        (copies,) = re.findall(r"scale.h:3:3: .*\n  fast version: (\d+) calls", whole)
        self.assertEqual((copies, whole.count("in idle")), ("4", 40))
        self.assertIn("/include/c++/", self.summary("reports", "--all", "--system-headers"))
        self.assertEqual(self.summary("reports", "--top=1").count(" ms  "), 1)

        # A second run adds to the first, however its log was saved.
        (self.folder / "second.txt").write_bytes(log.replace("\n", "\r\n").encode("utf-16"))
        self.assertIn("4 of 6 calls", self.summary("reports", "second.txt", "./reports/run.log"))
        self.write("other.log", log.replace("in product", "in another"))
        self.assertIn("the counters of 1 nests fit no report", self.summary("reports", "other.log"))

    def test_a_browser_shows_the_three_sides_linked(self) -> None:
        browser = shutil.which("chromium")
        if not browser and not os.environ.get("POLLY_REQUIRE_FRONT_ENDS"):
            self.skipTest("there is no chromium")
        self.build()
        self.summary("reports", "--html=page.html")
        flags = ["--headless", "--allow-file-access-from-files", f"--user-data-dir={self.folder}/profile"]
        flags += ["--disable-background-networking", "--disable-component-update", "--no-first-run"]
        # It refuses to start as root otherwise.
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        page = self.call(
            str(browser), *flags, "--dump-dom", self.write("probe.html", PROBE), HOME=str(self.folder)
        ).stdout
        seen = json.loads(page.partition("<body>")[2].partition("</body>")[0])
        source, plan, loops = seen["lit"]
        self.assertEqual(source, ["6          c[i * n + j] += a[i * n + k] * a[k * n + j];"])
        self.assertRegex(plan[0], "Stmt0 in a packed")
        self.assertTrue(loops and all("// line 6" in line for line in loops), loops)
        self.assertEqual(len(set(seen["tops"])), 1)

    def test_a_report_of_the_first_release_opens_whole(self) -> None:
        path = INPUTS / "report-1.json"
        text = self.summary(str(path), "--all")
        nests = json.loads(path.read_text())["nests"]
        self.assertEqual(len(re.findall(r"^\S", text, re.MULTILINE)), len(nests))
        for nest in nests:
            facts = [obstacle[key] for obstacle in nest["obstacles"] for key in ("message", "advice", "instruction")]
            facts += [check["meaning"] for check in nest["guard"] if not nest["obstacles"]]
            for fact in facts + nest["transformations"]:
                self.assertIn(fact, text)

    def test_bad_input_is_named(self) -> None:
        good = (INPUTS / "report-1.json").read_text()
        for text, message in [
            ("", "it is empty"),
            (good[:200], "it is no JSON"),
            ("[]", "it is no report"),
            (good.replace('"version": 1', '"version": 2'), "it has version 2"),
            (good.replace('"modelled": true', '"modelled": 3'), r"expected boolean at report.nests\[\d+\].modelled"),
        ]:
            self.write("bad.json", text)
            self.assertRegex(self.summary(".", status=1), f"error: './bad.json': .*{message}")
        self.assertIn("'nowhere': No such file", self.summary("nowhere", status=1))
        self.assertIn("there is no .json file", self.summary(str(self.write("empty.log", "")), status=1))


if __name__ == "__main__":
    unittest.main()
