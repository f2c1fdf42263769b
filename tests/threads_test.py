"""Plans give threads a loop to share, and a program leaves teams that do not pay."""

import re
import unittest

from nests import COLUMNS, ROWS, STEPS, NestTest

HOST = ("-polly-parallel", "-polly-host-parallel-for=share", "-polly-num-threads=2")
# It runs the tasks in turn, the last first, and DELAY microseconds late.
POOL = """#include <stdio.h>
#include <unistd.h>
static long teams;
void share(long count, void (*task)(long, void *), void *context) {
  teams++;
  if (DELAY) usleep(DELAY);
  while (count--) task(count, context);
}
__attribute__((destructor)) static void report(void) { fprintf(stderr, "%ld teams\\n", teams); }"""


class ThreadsTest(NestTest):
    def teams(self, *sizes: int) -> int:
        self.assertTrue(self.runs_fast(*sizes))
        printed = self.call("./new", *map(str, sizes), "new.memory").stderr
        return sum(map(int, re.findall(r"(\d+) teams", printed)))

    def test_late_teams_are_left(self) -> None:
        body = f"{STEPS} {{ {ROWS} {COLUMNS} c[i * m + j] = 1 / (1 + c[i * m + j] + c[n * m]); c[n * m] = c[k]; }}"
        pool = POOL.replace("DELAY", "5000")
        self.build(body, *HOST, "-polly-adaptive=false", before=pool)
        self.assertEqual(self.teams(600, 600, 100), 100)
        self.build(body, *HOST, before=pool)
        self.assertIn(self.teams(600, 600, 100), range(1, 30))

    def test_threads_share_the_columns_of_a_recurrence_down_the_rows(self) -> None:
        body = f"{ROWS} {COLUMNS} {{ double x = c[i * m + j]; {'x = a[j] / (x + 2);' * 8} c[(i + 1) * m + j] = x; }}"
        self.build(body, *HOST, "-polly-adaptive=false", before=POOL.replace("DELAY", "0"))
        self.assertEqual(self.teams(300, 1200, 1), 1)

    def test_threads_share_joined_rows(self) -> None:
        body = f"{ROWS} for (int q = 0; q < 7; q++) c[i * 7 + q] += a[i * 7 + q] / 3;"
        listing = self.build(body, *HOST, "-polly-print-after=join-rows", before=POOL.replace("DELAY", "0"))
        self.assertIn("step 32 parallel", listing)
        self.assertEqual(self.teams(50001, 1, 1), 1)

    def test_each_thread_may_run_a_wavefront(self) -> None:
        here, left, up = (f"c[(k * n + {i}) * m + {j}]" for i, j in (("i", "j"), ("i", "j - 1"), ("i - 1", "j")))
        body = f"{STEPS} for (long i = 1; i < n; i++) for (long j = 1; j < m; j++)"
        body += f" {here} = {left} * 0.4 + {up} / (2 + a[j]);"
        report = self.build(body, *HOST, "-polly-adaptive=false", before=POOL.replace("DELAY", "0"))
        self.assertRegex(report, "in f: optimized: threads.*a wavefront in vectors")
        self.assertEqual(self.teams(90, 300, 8), 1)

    def test_levels_in_time_keep_their_tiles(self) -> None:
        old, new = (f"c[(({level}) % 2 * n + i + {{}}) * m + j + {{}}]" for level in ("k", "k + 1"))
        value = " + ".join(old.format(*place) for place in ((-1, 0), (1, 0), (0, -1), (0, 1)))
        body = f"{STEPS} for (long i = 1; i < n - 1; i++) for (long j = 1; j < m - 1; j++)"
        body += f" {new.format(0, 0)} = ({value}) / 4 + a[j];"
        self.expect("skewing", body, (300, 600, 40), flags=HOST, before=POOL.replace("DELAY", "0"))

    def test_a_small_call_starts_no_team(self) -> None:
        body = f"{ROWS} {COLUMNS} c[j * n + i] = a[i * m + j] / 3;"
        self.build(body, *HOST, "-polly-adaptive=false", before=POOL.replace("DELAY", "0"))
        self.assertEqual(self.teams(200, 200, 1), 0)
        self.assertEqual(self.teams(600, 600, 1), 1)


if __name__ == "__main__":
    unittest.main()
