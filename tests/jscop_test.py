"""JSCoP files: what they hold, what an edit does, and what a bad one gets."""

import json
import os
import shutil
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cases import LLVM_BIN, Build, Case, Command, check_call, compile_support, find_cases
from harness import CLANG, INPUTS, KERNELS, POLLY_OPT, ROOT, ToolTest, fast_runs

IMPORT = ["-polly-import-jscop", "-polly-codegen"]
Model = dict[str, Any]


def validate(*files: Path) -> None:
    instances = [f"--instance={file}" for file in files]
    check_call(["/usr/bin/python3", "-m", "jsonschema", *instances, ROOT / "docs/jscop.schema.json"])


def schedules(first: str, second: str) -> Callable[[Model], None]:
    def edit(model: Model) -> None:
        model["statements"][0]["schedule"] = f"[n] -> {{ Stmt0[i, j] -> {first} }}"
        model["statements"][1]["schedule"] = f"[n] -> {{ Stmt1[i, j, k] -> {second} }}"

    return edit


def setting(path: str, value: object) -> Callable[[Model], None]:
    def edit(model: Model) -> None:
        *outer, last = [int(key) if key.isdigit() else key for key in path.split(".")]
        place: Any = model
        for key in outer:
            place = place[key]
        place[last] = value

    return edit


class EditTest(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.emit_ir(INPUTS / "nests.c")
        self.path = self.export("product")
        self.exported = self.path.read_text()

    def export(self, function: str, pipeline: str = "-passes=polly-custom<export-jscop>") -> Path:
        self.call(POLLY_OPT, *pipeline.split(), f"-polly-only-func=^{function}$", "nests.ll", "-o", "out")
        (path,) = self.folder.glob(f"{function}___%*---%*.jscop")
        return path

    def use_default_pipeline(self) -> None:
        """LLVM's first passes rename the blocks, and so the file."""
        edited = self.path.read_text()
        self.path.unlink()
        self.export("product", "-O3 -polly -polly-export").write_text(edited)

    def edit(self, *edits: Callable[[Model], None]) -> None:
        model = json.loads(self.exported)
        for change in edits:
            change(model)
        self.path.write_text(json.dumps(model))

    def loops(self) -> str:
        flags = ["-polly-import-jscop", "-polly-ast", "-analyze", "-polly-only-func=^product$"]
        return " ".join(self.call(POLLY_OPT, *flags, "nests.ll").stdout.split())

    def expect_refusal(self, message: str) -> None:
        done = self.call(POLLY_OPT, *IMPORT, "-polly-only-func=^product$", "nests.ll", "-S", status=1)
        self.assertRegex(done.stderr, f"polly: error: ./{self.path.name}: .*{message}")
        self.assertEqual(done.stdout, self.call(POLLY_OPT, "nests.ll", "-S").stdout)

    def test_parameters_and_dead_statements_say_what_they_are(self) -> None:
        (counter,) = json.loads(self.export("rounds").read_text())["parameters"]
        self.assertEqual((counter["name"], counter["kind"]), ("t", "counter"))
        validate(path := self.export("emptied"))
        model = json.loads(path.read_text())
        cause = model["statements"][-1]["never_runs"]
        self.assertEqual(model["assumptions"][cause["assumption"]]["meaning"], "n >= 1")

    def test_an_interchange_and_tilings_are_applied(self) -> None:
        by_origin = "[1, a, b, i, k, j] : a % 16 = 0 and a <= i < a + 16 and b % 8 = 0 and b <= k < b + 8"
        for first, second, loops in [
            ("[0, i, j]", "[1, i, k, j]", r"for \(k = .* for \(j = .* Stmt1"),
            ("[0, i, j]", "[1, floor(i/32), floor(j/32), floor(k/32), i, j, k]", r"32\*tile_of_k"),
            ("[0, i, j]", by_origin, r"16\*tile_of_i"),
            ("[0]", "[1, k]", r"Stmt0.* for \(k = .* for \(i = .* for \(j = "),
        ]:
            with self.subTest(second):
                self.edit(schedules(first, second))
                self.assertRegex(self.loops(), loops)
                self.assertEqual(fast_runs(self.run_product(*IMPORT)), 2)
        self.use_default_pipeline()
        self.assertEqual(fast_runs(self.run_product("-O3", "-polly", "-polly-import", "-polly-parallel")), 2)

    def test_a_reversed_dependence_is_refused_unless_promised(self) -> None:
        self.edit(schedules("[0, i, j]", "[1, i, j, -k]"))
        self.expect_refusal(r"dependence on 'c': Stmt1\[0, 0, 0\] must run before Stmt1\[0, 0, 1\] when n = 2")
        forced = self.call(
            POLLY_OPT, *IMPORT, "-disable-polly-legality", "-polly-only-func=^product$", "nests.ll", "-S"
        )
        self.assertIn("@product.polly.fast", forced.stdout)

    def test_a_context_is_checked_at_run_time(self) -> None:
        self.edit(setting("context", "[n] -> { : n >= 100 }"))
        self.assertEqual([fast_runs(self.run_product(*IMPORT, size=size)) for size in (99, 100)], [0, 1])

    def test_accesses_can_be_redirected(self) -> None:
        self.edit(setting("statements.1.accesses.1.relation", "[n] -> { Stmt1[i, j, k] -> MemRef_b[j, k] }"))
        self.write("changed.c", (INPUTS / "nests.c").read_text().replace("b[k * n + j];", "b[j * n + k];"))
        self.call(POLLY_OPT, *IMPORT, "-polly-only-func=^product$", "nests.ll", "-o", "new.bc")
        # With overlapping arrays, the guard would run the original.
        driver = self.write("driver.c", (INPUTS / "driver.c").read_text().replace("product(n, a, a, b);", ""))
        results = []
        for name in ("new.bc", "changed.c", "nests.ll"):
            self.call(CLANG, "-w", name, driver, "-lm", "-o", "program")
            results.append(self.call("./program").stdout)
        self.assertEqual(results[0], results[1])
        self.assertNotEqual(results[0], results[2])

    def test_a_new_array_can_hold_a_temporary(self) -> None:
        path = self.export("scratch")
        model = json.loads(path.read_text().replace("MemRef_row[", "Rows[i0, "))
        model["arrays"].append({"name": "Rows", "sizes": ["*", "*"], "type": "double"})
        for rank, statement in enumerate(model["statements"]):
            statement["schedule"] = f"{{ Stmt{rank}[i, j] -> [{rank}, i, j] }}"
        path.write_text(json.dumps(model))
        self.call(POLLY_OPT, *IMPORT, "-polly-only-func=scratch", "nests.ll", "-o", "new.bc")
        main = "void scratch(long, double *, double *); void unknown(void) {} void other(void) {}"
        main += "int main() { double a[] = {1, 2, 3, 4}, row[] = {9, 9}; scratch(2, a, row);"
        main += "return !(a[0] == 2 && a[1] == 1 && a[2] == 4 && a[3] == 3 && row[0] == 9); }"
        self.call(CLANG, "-w", "new.bc", self.write("main.c", main), "-lm", "-o", "program")
        self.call("./program")

    def test_one_statement_can_be_replaced_by_a_call(self) -> None:
        self.edit(setting("statements.0.call", "clear"))
        self.assertRegex(self.loops(), r"clear\(parameters, arrays, strides, inputs\); for .* Stmt1")
        callee = "void clear(const long *p, char **a, const long *s) { __builtin_memset(a[0], 0, p[0] * s[0]); }"
        self.write("nests.c", (INPUTS / "nests.c").read_text() + callee)
        self.emit_ir(self.folder / "nests.c")
        self.use_default_pipeline()
        self.assertEqual(fast_runs(self.run_product("-O3", "-polly", "-polly-import")), 2)

    def test_a_statement_in_a_cycle_cannot_be_split_off(self) -> None:
        path = self.export("stencil")
        model = json.loads(path.read_text())
        model["statements"][0]["call"] = "sweep"
        path.write_text(json.dumps(model))
        done = self.call(POLLY_OPT, *IMPORT, "-polly-only-func=stencil", "nests.ll", "-o", "out", status=1)
        self.assertIn("breaks a dependence", done.stderr)

    def test_files_as_editors_save_them(self) -> None:
        self.edit(schedules("[0, i, j]", "[1, i, k, j]"), setting("note", {"by": "é"}))
        wanted = self.loops()
        model = json.loads(self.path.read_text())
        model["statements"].reverse()
        text = json.dumps(model, indent=3, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16", "latin-1"):
            self.path.write_bytes(text.encode(encoding))
            self.assertEqual(self.loops(), wanted)

    def test_a_file_of_version_1_opens(self) -> None:
        shutil.copy(INPUTS / "product-1.jscop", self.path)
        self.assertRegex(self.loops(), r"for \(k = .* for \(j = .* Stmt1")

    def test_a_malformed_file_gets_its_place_and_cause(self) -> None:
        schedule, relation = "statements.1.schedule", "statements.1.accesses.0.relation"
        faults: list[tuple[str, object, str]] = [
            ("version", 2, "version is not 1"),
            ("context", None, "context is no string"),
            ("context", "[m] -> { : m > 0 }", "uses 'm', which is no parameter"),
            ("context", "[n] -> { : n < 0 }", "contradicts"),
            ("statements", [], "lacks Stmt0"),
            ("statements.1.name", "Stmt0", r"statements\[1\].name comes twice"),
            ("statements.1.domain", "{ Stmt1[i, j, k] }", "a domain cannot be changed"),
            ("statements.1.accesses", [], "has 0 entries where Stmt1 has 4"),
            ("statements.1.call", "no name", "is no identifier"),
            (schedule, "{ Stmt1[i, j, k] -> ", r"statements\[1\].schedule is no isl map"),
            (schedule, "{ Stmt1[i, j] -> [i, j] }", "with its 3 counters"),
            (schedule, "{ Stmt1[i, j, k] -> [i, j, 1, k] : i > 0 }", "gives some instances no time"),
            (schedule, "{ Stmt1[i, j, k] -> [i, j, 1, t] }", "several times"),
            (schedule, "{ Stmt1[i, j, k] -> [" + "(" * 999 + "] }", "nested more than 32 deep"),
            (schedule, "{ Stmt1[i, j, k] -> [9^999999999] }", "a character that is not allowed"),
            (relation, "{ Stmt1[i, j, k] -> MemRef_z[i, k] }", "not in the list of arrays"),
            (relation, "{ Stmt1[i, j, k] -> MemRef_a[i] }", "has 1 subscripts where the array has 2"),
            (relation, "{ Stmt1[i, j, k] -> MemRef_a[i + 1, k] }", "goes beyond"),
        ]
        for path, value, message in faults:
            with self.subTest(message):
                self.edit(setting(path, value))
                self.expect_refusal(message)
        for text, message in [
            ("", "it is empty"),
            (self.exported.replace('"context":', '"context"'), r"no JSON: \[6:"),
            ("[" * 100000, "nested more than 64 deep"),
            (" " * (17 << 20), "larger than 16 MB"),
        ]:
            with self.subTest(message):
                self.path.write_text(text)
                self.expect_refusal(message)


def round_trip(case: Case, folder: Path, support: list[Path]) -> None:
    """Imports the files unchanged, and then replaces each region by C that was made from its file alone."""
    build = Build(case, folder, support)
    polly: Command = [POLLY_OPT, "-O3", "-polly", "-polly-count-fast-runs", f"-polly-import-jscop-dir={folder}"]
    build.optimize("plain", [LLVM_BIN / "opt", "-O3"])
    build.link("plain")
    check_call([*polly, "-mcpu=native", "-polly-export", build.input, "-disable-output"])
    assert "finds no file" not in build.optimize("same", [*polly, "-polly-import"])
    build.link("same")

    validate(*folder.glob("*.jscop"))
    for number, path in enumerate(sorted(folder.glob("*.jscop"))):
        model = json.loads(path.read_text())
        # A library's own loop is yet to be inlined into the kernel's nest.
        if model["function"].startswith("_ZSt"):
            continue
        source = folder / f"region{number}.c"
        source.write_text(check_call([ROOT / "examples/jscop_to_c", path, source.stem]).stdout)
        build.objects.append(source.with_suffix(".o"))
        check_call([CLANG, "-O1", "-w", "-march=native", "-fno-strict-aliasing", "-c", source, "-o", build.objects[-1]])
        path.write_text(json.dumps(model | {"call": source.stem}))
    build.optimize("regenerated", [*polly, "-polly-import"])
    build.link("regenerated")
    calls = 0
    for trial in range(min(6, int(case.setting("trials") or 6))):
        expected = build.run("plain", trial, 1, record=True)
        build.compare("same", trial, 1, expected)
        calls += build.compare("regenerated", trial, 1, expected).fast_runs
    assert calls > 0


class KernelsTest(ToolTest):
    def test_every_export_validates_imports_and_is_enough_to_run_its_region(self) -> None:
        support = compile_support(KERNELS, self.folder)
        cases = [case for case in find_cases(KERNELS, ["classic/", "idioms/"]) if not case.missing_front_end()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = [pool.submit(round_trip, case, self.folder / str(n), support) for n, case in enumerate(cases)]
        for case, outcome in zip(cases, outcomes, strict=True):
            with self.subTest(case.name):
                self.assertIsNone(outcome.result())


PLAIN_NESTS = {
    "void f(long n, long m, double c[n][m], double a[n][m], double b[m][m], double s) {"
    "for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) { c[i][j] *= s;"
    "for (long k = 0; k < m; k++) c[i][j] += a[i][k] * b[k][j]; } }": "40, 40, c, a, b, 0.5",
    "void f(int n, double a[restrict 40][40], double b[restrict 40][40]) {"
    "for (int i = 1; i < n; i++) for (int j = i; j < 39; j++) b[i][j] = a[i - 1][j] + a[i][j + 1]; }": "37, a, c",
    "void f(int n, int m, int ld, double a[][ld], double *x, double *y) {"
    "for (int i = 0; i < m; i++) for (int j = n - 1; j >= 2; j--) y[j] += a[i][j] * x[i]; }": "30, 35, 40, a, b, c",
}
CALLER = """
#include <stdio.h>
void f(); double a[1600], b[1600], c[1600]; __attribute__((weak)) long polly_fast_runs;
int main() {
  for (int i = 0; i < 1600; i++) a[i] = i % 7 * 0.3, b[i] = i % 5 * 0.7, c[i] = i;
  f(ARGUMENTS);
  for (int i = 0; i < 1600; i++) printf("%a ", c[i]);
  fprintf(stderr, "fast runs: %ld\\n", polly_fast_runs);
}"""


class DialectTest(ToolTest):
    """Each tool imports the other's file, with the two outer loops interchanged."""

    def test_plain_nests_interchange_with_llvms_polly(self) -> None:
        ours: Command = [POLLY_OPT, "-polly-jscop-dialect=llvm", "-polly-count-fast-runs"]
        theirs: Command = [LLVM_BIN / "opt", "-polly-process-unprofitable"]
        for source, arguments in PLAIN_NESTS.items():
            cleanup = "-passes=mem2reg,simplifycfg,instcombine<no-verify-fixpoint>,loop-simplify"
            self.call(LLVM_BIN / "opt", cleanup, self.emit_ir(self.write("f.c", source)), "-o", "f.bc")
            self.write("main.c", CALLER.replace("ARGUMENTS", arguments))
            self.call(CLANG, "-w", "main.c", "f.bc", "-o", "old")
            for writer, reader in ((ours, theirs), (theirs, ours)):
                with self.subTest(source=source, reader=reader[0]):
                    self.call(*writer, "-passes=polly-custom<export-jscop>", "-disable-output", "f.bc")
                    (file,) = self.folder.glob("*.jscop")
                    model = json.loads(file.read_text())
                    for statement in model["statements"]:
                        head, time = statement["schedule"].rsplit("->", 1)
                        statement["schedule"] = f"{head}-> {swap_outer(time)}"
                    file.write_text(json.dumps(model))
                    passes = "-passes=polly-custom<import-jscop;ast;codegen>"
                    self.call(*reader, passes, "f.bc", "-S", "-o", "new.ll")
                    file.unlink()
                    self.call(CLANG, "-w", "main.c", "new.ll", "-o", "new")
                    new = self.call("./new")
                    self.assertEqual(new.stdout, self.call("./old").stdout)
                    self.assertIn("polly.loop", self.read("new.ll"))
                    self.assertEqual(fast_runs(new) > 0, reader is ours)


def swap_outer(time: str) -> str:
    return time.replace("i0", "#").replace("i1", "i0").replace("#", "i1")


if __name__ == "__main__":
    unittest.main()
