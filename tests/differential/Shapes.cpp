// Nests that need more than tiles and plain vectors.

#include "tests/differential/Writer.h"

namespace differential {

static void writeRowRecurrence(Writer &W) {
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.line("T last = alpha;");
    for (long Sweeps = W.Random.between(1, 2); Sweeps > 0; --Sweeps) {
      W.loop("2", W.size(1), true, [&](const Text &J) {
        auto Near = [&](char Array) {
          return W.element(Array, I,
                           J + W.Random.word({"", "", " - 1", " - 2"}));
        };
        W.line("last = last * (T)0.5 + " + Near('B') + " * " +
               Near(W.Random.pick<char>({'A', 'B', 'C'})) + ";");
        if (W.Random.chance(80))
          W.line((W.Random.chance(85) ? W.element('A', I, J) : Near('A')) +
                 W.Random.word({" = ", " += "}) + "last;");
        if (W.Random.chance(30))
          W.line(W.element('C', J, I) + " = " + Near('A') + ";");
      });
    }
    W.line("D[" + I + "] = last;");
  });
}

static void writeRedBlack(Writer &W) {
  W.MayWrap = false;
  W.Out.TakesNegativeSizes = false;
  bool Tests = W.Random.chance(30);
  W.loop("0", W.size(2), false, [&](const Text &) {
    W.block("for (int colour = 0; colour < 2; colour++)", [&] {
      W.loop("1", W.size(0) + " - 1", false, [&](const Text &I) {
        Text Start = Tests ? "1"
                           : W.Random.word({"1 + (" + I + " + colour) % 2",
                                            "1 + ((" + I + " + colour) & 1)"});
        W.block("for (long j = " + Start + "; j < (long)" + W.size(1) +
                    " - 1; j += " + (Tests ? "1)" : "2)"),
                [&] {
                  W.line((Tests ? "if ((" + I + " + j) % 2 == colour) " : "") +
                         W.element('A', I, "j") + " = (T)0.5 * (" +
                         W.element('A', I + " - 1", "j") + " + " +
                         W.element('A', I, "j + 1") + ") + " +
                         W.element(W.Random.chance(50) ? 'A' : 'B', I + " + 1",
                                   W.Random.word({"j", "j - 1"})) +
                         ";");
                });
      });
    });
  });
}

static void writeChannelSums(Writer &W) {
  W.line("long channels = " + W.Random.word({"n1 & 7", "n1 & 3", "n1"}) + ";");
  if (W.Random.chance(50))
    W.line("for (long c = 0; c < channels; c++) A[c] = 0;");
  W.loop("0", W.size(0), true, [&](const Text &Y) {
    W.block("for (long x = 0; x < 7; x++) for (long c = 0; c < channels; c++)",
            [&] {
              Text Value = "B[(" + Y + " * " + W.Random.word({"2", "1"}) +
                           " + x) * channels + c]";
              W.line("A[c] = A[c] * (T)0.5 + " + Value + ";");
              if (W.Random.chance(30))
                W.line("C[c] += " + Value + " * " + Value + ";");
            });
  });
}

static void writeSteppedWindow(Writer &W) {
  W.Out.TakesNegativeSizes = false;
  W.line("long step = 1 + n2 % 3, side = 1 + (n0 & 3), rows = n0 >> 2;");
  W.block("for (long y = 0; y < rows; y++) for (long x = 0; x < n1; x++)", [&] {
    W.line("T best = " + W.Random.word({"0", "alpha", "A[y * ld + x]"}) + ";");
    W.block("for (long v = 0; v < side; v++) for (long u = 0; u < side; u++)",
            [&] {
              W.line("T value = B[(y * step + v) * ld + x * step + u];");
              W.line(W.Random.word({"if (value > best) best = value;",
                                    "best += value;",
                                    "best += value * C[v * 4 + u];"}));
            });
    W.line("A[y * ld + x] = best;");
  });
}

static void writeShortSum(Writer &W) {
  Text Byte = W.Random.word({"unsigned char", "signed char"}),
       Length = W.Random.word({"8", "16", "24", "32"});
  W.line("const " + Byte + " *p = (void *)B, *q = (void *)C;");
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.line("int sum = 0;");
    W.loop("0", W.size(1), false, [&](const Text &Y) {
      Text Left = "p[" + Y + " * ld + x]",
           Right = "q[" + Y + " * ld + " + I + " + x]";
      W.line("for (int x = 0; x < " + Length + "; x++) sum += " +
             W.Random.word({"__builtin_abs(" + Left + " - " + Right + ");",
                            Left + " * " + Right + ";"}));
    });
    W.line("A[" + I + "] = sum;");
  });
}

static void writeOverwrittenBorder(Writer &W) {
  W.MayWrap = false;
  W.loop("0", W.size(0), false, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.line(W.element('C', I, J) + " = " +
             W.element('A', W.Random.word({"0", "1"}), J) + " * " +
             W.element('A', I, J) + ";");
    });
  });
  W.loop("0", W.size(0) + " - 1", false, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.line(W.element('A', I, J) + " = " + W.element('C', I + " + 1", J) +
             " + " +
             W.element(W.Random.pick<char>({'A', 'B', 'C'}),
                       I + W.Random.word({"", " + 1"}), J) +
             ";");
    });
  });
}

void writeShape(Writer &W) {
  W.Random.pick<Family>({writeRowRecurrence, writeRowRecurrence,
                         writeRowRecurrence, writeRedBlack, writeChannelSums,
                         writeSteppedWindow, writeShortSum,
                         writeOverwrittenBorder})(W);
}

} // namespace differential
