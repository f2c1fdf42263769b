// Solvers along the lines of a grid, with scratch arrays and helper functions.

#include "tests/differential/Writer.h"

namespace differential {

void writeLineSolver(Writer &W) {
  Text N = W.size(1), Work = W.Random.word({"D", "D", "work"});
  // A local is indeterminate, so it must be written in full.
  bool IsLocal = Work == "work";
  W.MayWrap = false;
  Text Pitch = W.Random.word({"ld", "44", "(int)ld"});
  bool IsAcross = W.Random.chance(50);
  auto Grid = [&](const char *Array, const Text &Line, const Text &Point) {
    return Text(Array) + "[(" + (IsAcross ? Point : Line) + ") * " + Pitch +
           " + (" + (IsAcross ? Line : Point) + ")]";
  };
  W.loop("0", W.size(0), true, [&](const Text &J) {
    if (IsLocal)
      W.line("T work[3 * 42] = {0};");
    else if (W.Random.chance(80))
      W.line("D[0] = D[1] = D[2] = " + W.Random.word({"0", "alpha", J}) + ";");
    W.loop("1", N, !IsLocal && W.Random.chance(20), [&](const Text &I) {
      Text At = Work + " + 3 * " + I;
      W.line("T x = " + Grid("B", J, I) + ", y = " +
             W.Random.word({"C[" + I + "]", Grid("C", J, I), "(T)" + J}) + ";");
      W.line("(" + At + ")[0] = " +
             W.Random.word({"x + y", "x > y ? x * alpha + y : y - x * x",
                            "(T)(integer(sqrt(x - 1.2) * 9) & 7)",
                            "(T)(integer(y * 9) & 7)"}) +
             ";");
      if (W.Random.chance(85))
        W.line("(" + At + ")[1] = x * y;");
      W.line("(" + At + ")[2] = " +
             W.Random.word({"alpha", "y", "(" + At + ")[-1] + x"}) + ";");
      if (W.Random.chance(70))
        W.line("relax(" + At + ", " + At + " - 3, (T)0.5 + (T)0.5 * (" + I +
               " & 1));");
      if (W.Random.chance(30))
        W.line("if (" + I + " > 2) " + Grid("A", J, I) +
               " -= " + Grid("A", J, I + " - 2") + ";");
    });
    W.line("T carry = 0;");
    W.loop("1", N, true, [&](const Text &I) {
      W.line("carry = carry * (T)0.5 + " + Work + "[3 * " + I + " + " +
             W.Random.word({"0", "1", "2"}) + "];");
      W.line(Grid("A", J, I) + " += carry + " +
             Grid(W.Random.chance(80) ? "B" : "A",
                  J + W.Random.word({" - 1", " + 3", " + 20", ""}), I) +
             ";");
    });
  });
}

} // namespace differential
