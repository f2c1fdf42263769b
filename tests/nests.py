"""Builds one nest, which is given as text, with and without Polly, and compares what the two compute."""

from harness import CLANG, POLLY_OPT, ToolTest, fast_runs

HEAD = "__attribute__((noinline)) void f(long n, long m, long p, const double *a, const double *b, double *c)"
MAIN = r"""
#include <stdio.h>
#include <stdlib.h>
#define SIZE 400000
__attribute__((weak)) long polly_fast_runs;
__attribute__((optnone)) int main(int count, char **words) {
  static double a[SIZE], b[SIZE], c[SIZE];
  for (long i = 0; i < SIZE; i++) a[i] = i % 7 * 0.3, b[i] = i % 5 * 0.7;
  f(atol(words[1]), atol(words[2]), atol(words[3]), a, b, c);
  // The sign and payload of a NaN are not kept.
  for (long i = 0; i < SIZE; i++) if (c[i] != c[i]) c[i] = __builtin_nan("");
  FILE *memory = fopen(words[4], "wb");
  double *arrays[] = {a, b, c};
  for (int i = 0; i < 3; i++) if (!memory || fwrite(arrays[i], sizeof a, 1, memory) != 1) return 1;
  if (fclose(memory)) return 1;
  fprintf(stderr, "fast runs: %ld\n", polly_fast_runs);
}
"""
ROWS = "for (long i = 0; i < n; i++)"
COLUMNS = "for (long j = 0; j < m; j++)"
STEPS = "for (long k = 0; k < p; k++)"
FORCED = ("-polly-process-unprofitable", "-polly-adaptive=false")


class NestTest(ToolTest):
    def build(self, body: str, *flags: str, element: str = "double", before: str = "", cpu: str = "") -> str:
        """Returns the report."""
        source = self.write(
            "f.c", f"#include <math.h>\n{before}\n{HEAD} {{ {body} }}\n{MAIN}".replace("double", element)
        )
        usual = ["-O3", "-polly", "-polly-count-fast-runs", "-polly-report", "-polly-only-func=^f$"]
        # The plans are those for one target, on any machine.
        usual += ["-polly-target-vector-register-bitwidth=256", "-polly-target-vector-registers=16"]
        usual += ["-polly-target-2nd-cache-level-size=1048576"]
        given = self.emit_ir(source, "-ffp-contract=off", *([f"-march={cpu}"] if cpu else []))
        report = self.call(POLLY_OPT, *usual, *flags, given, "-o", "new.bc").stderr
        self.call(CLANG, "-w", "new.bc", "-lm", "-o", "new")
        self.call(CLANG, "-w", "f.ll", "-lm", "-o", "old")
        return report

    def runs_fast(self, *sizes: int) -> bool:
        """Also checks that both programs leave the same bytes in all three arrays."""
        runs = {name: self.call(f"./{name}", *map(str, sizes), f"{name}.memory") for name in ("old", "new")}
        old, new = ((self.folder / f"{name}.memory").read_bytes() for name in runs)
        if new != old:
            first = next(place for place, (ours, theirs) in enumerate(zip(new, old, strict=True)) if ours != theirs)
            array, byte = divmod(first, len(old) // 3)
            self.fail(f"with the sizes {sizes}, byte {byte} of {'abc'[array]} differs")
        return fast_runs(runs["new"]) > 0

    def expect(
        self, plan: str, body: str, *sizes: tuple[int, int, int], flags: tuple[str, ...] = (), **options: str
    ) -> None:
        with self.subTest(body):
            self.assertRegex(self.build(body, *FORCED, *flags, **options), f"in f: optimized: .*({plan})")
            for each in sizes:
                self.assertTrue(self.runs_fast(*each), each)
