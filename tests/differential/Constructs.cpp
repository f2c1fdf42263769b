// Nests with one construct that is not affine as it is written.

#include "tests/differential/Writer.h"

namespace differential {

/// A few bits of the data, whatever its type.
static Text bitsOf(const Text &Value, long Mask) {
  return "(integer(" + Value + " * 64) & " + std::to_string(Mask) + ")";
}

static Text neighbour(Writer &W, const Text &I, const Text &N) {
  return "(long)(" +
         W.Random.word({
             I,
             "(" + I + " + 1) % " + N,
             "(" + I + " + " + N + " - 1) % " + N,
             "(" + I + " - 1) % " + N,
             "(" + I + " - 2 + " + N + ") % " + N,
             "(" + I + " + 3) % " + N,
             "((unsigned)" + I + " + 1) % (unsigned)" + N,
             "((unsigned long)" + I + " - 1) % " + N,
             "(" + I + " + 1) & (" + N + " - 1)",
             "(" + I + " - 1) & (" + N + " - 1)",
             I + " == 0 ? " + N + " - 1 : " + I + " - 1",
             "__builtin_labs(" + I + " - 2)",
             "__builtin_elementwise_sub_sat((unsigned long)" + I + ", 2UL)",
         }) +
         ")";
}

static void writeWrapAround(Writer &W) {
  W.MayWrap = false;
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      Text Sum = "alpha";
      for (long Terms = W.Random.between(1, 3); Terms > 0; --Terms) {
        Text Row = neighbour(W, I, W.size(0));
        Sum += " + " + W.element(W.Random.chance(90) ? 'B' : 'A', Row,
                                 neighbour(W, J, W.size(1)));
      }
      Text Column = W.Random.chance(25) ? neighbour(W, J, W.size(1)) : J;
      W.line(W.element('A', I, Column) + " = " + Sum + ";");
    });
  });
}

static void writeCollapsedLoops(Writer &W) {
  W.Out.TakesNegativeSizes = false;
  Text Type = W.Random.word({"int", "long", "unsigned", "unsigned long"});
  Text N = "(" + Type + ")" + W.size(1);
  W.block("for (" + Type + " p = 0; p < (" + Type + ")" + W.size(0) + " * " +
              N + "; p++)",
          [&] {
            W.line(Type + " i = p / " + N + ", j = " +
                   W.Random.word({"p % " + N, "p - i * " + N}) + ";");
            Text Joined = "i * " + N + " + j";
            W.loop("0", W.size(2), true, [&](const Text &K) {
              W.line("A[" + Joined + "] += " +
                     W.Random.word({"B[" + K + " * 40 + " + Joined + "]",
                                    W.element('B', "(long)i", K)}) +
                     " * " + W.Random.word({"D[" + K + "]", "D[j]"}) + ";");
            });
          });
}

static void writeAlternatives(Writer &W) {
  W.loop("1", W.size(0), true, [&](const Text &I) {
    W.loop("1", W.size(1), true, [&](const Text &J) {
      Text Test = bitsOf(W.element('C', I, J), 1);
      W.line("long up, down;");
      if (W.Random.chance(50))
        W.line("if (" + Test + ") up = " + J + " - 1, down = " + I +
               "; else up = min(" + J + " + 1, " + W.size(1) +
               " - 1), down = " + I + " - 1;");
      else
        W.line("up = " + Test + " ? " + J + " - 1 : " + J + " + 1, down = " +
               W.Random.word({Test, bitsOf("D[" + J + "]", 2)}) + " ? " + I +
               " : " + I + " + 1;");
      W.line(W.element('A', I, W.Random.chance(20) ? "up" : J) + " = " +
             W.element(W.Random.chance(80) ? 'B' : 'A', I, "up") + " - " +
             W.element('B', "down", W.Random.chance(50) ? "up" : J) + ";");
    });
  });
}

static void writeRotatingBuffers(Writer &W) {
  W.line(W.Random.word({"T *old = A, *now = B, *next = C;",
                        "T *old = A, *now = A + 2000, *next = A + 4000;"}));
  W.loop("0", W.size(0), false, [&](const Text &) {
    W.loop("1", W.size(1) + " - 1", false, [&](const Text &I) {
      W.loop("1", W.size(2) + " - 1", true, [&](const Text &J) {
        Text At = I + " * ld + " + J;
        W.line("next[" + At + "] = (now[" + At + " - 1] + now[" + At +
               " + ld]) * alpha - old[" + At + "];");
      });
    });
    W.line("T *spare = old; old = now; now = next; next = spare;");
  });
  if (W.Random.chance(50))
    W.line("Results[0] = now[1];");
}

static void writeArgMin(Writer &W) {
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.line("T least = " + W.Random.word({"100", "alpha"}) + "; int best = 0;");
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.line("T distance = 0;");
      if (W.Random.chance(70))
        W.loop("0", W.size(2), true, [&](const Text &K) {
          W.line("T gap = " + W.element('B', I, K) + " - " +
                 W.element('C', J, K) + "; distance += gap * gap;");
        });
      else
        W.line("distance = " + W.element('B', I, J) + " / (T)(" + J + " + 1);");
      W.line("if (distance " + W.Random.word({"<", "<=", ">"}) +
             " least) least = distance, best = " + J + ";");
    });
    W.line(
        W.Random.word({"D[best] += least;", "D[" + I + "] = best + least;"}));
  });
}

/// A row that is updated in place, at a distance that may have either sign.
static void writeRowInPlace(Writer &W) {
  W.MayWrap = false;
  W.loop("0", W.size(0), false, [&](const Text &I) {
    W.line("int gap = " + bitsOf("B[" + I + "]", 7) +
           W.Random.word({"", " - 2"}) + ";");
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.line("T other = A[" + J + W.Random.word({" - gap", " + gap", " + 1"}) +
             "] + " + W.element('C', I, J) + ";");
      W.line(W.Random.word({"if (other > A[" + J + "]) ", ""}) + "A[" + J +
             "] = other;");
    });
  });
}

static void writeSparseRows(Writer &W) {
  W.MayWrap = false;
  Text Index = W.Random.word({"int", "long", "unsigned"});
  W.loop("0", W.size(0), false, [&](const Text &I) {
    W.block(
        "for (long p = S->RowLengths[" + I + "] & 7; p < S->RowLengths[" + I +
            " + 1] - 60; p++)",
        [&] {
          W.line(Index + " column = S->RowLengths[p] & 15;");
          W.loop("0", W.size(1), true, [&](const Text &J) {
            W.line(W.element('A', W.Random.chance(80) ? I : "(long)column", J) +
                   " += D[p] * " + "B[column * 40 + " + J + "]" + ";");
          });
        });
  });
}

static void writeLocalArrays(Writer &W) {
  W.MayWrap = false;
  W.line("static const int Offsets[3] = {-1, 0, 2};");
  Text Length = W.Random.word({"3", "3 + (" + W.size(2) + " & 1)"});
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.line("T local[" + Length + "];");
      W.loop("0", "3", false, [&](const Text &K) {
        W.line("local[" + K + "] = " +
               W.element('B', I,
                         J + W.Random.word({" + Offsets[" + K + "]", ""})) +
               " * D[" + K + "];");
      });
      W.loop("0", "3", true, [&](const Text &K) {
        W.line(W.element('A', I, J) + " += local[" + K + "];");
      });
    });
  });
}

/// Slow work that most lanes skip, beside sums that must stay in order.
static void writeCostlyWork(Writer &W) {
  W.line("T total = 0;");
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      Text Column = J + W.Random.word({"", "", " * 2", " * 3"});
      W.line("double x = " + bitsOf(W.element('B', I, Column), 15) +
             " - 2.5, y = 1;");
      W.line(W.Random.word({"if (x > 11) y = 3 / x / (x + 1) / (x + 2);",
                            "y = x > 11 ? 3 / x / (x + 1) / (x + 2) : x;",
                            "y = sqrt(x) / (x + 9);",
                            "y = sqrt(x + 2) + log(x + 0.5) / x;"}));
      W.line(W.Random.word({W.element('A', I, J) + " =", "total +="}) +
             " (T)(integer(y * 64) & 127);");
    });
  });
  W.line("Results[0] = total;");
}

static void writeComplexProduct(Writer &W) {
  if (!W.isFloat())
    return writeCostlyWork(W);
  W.line("typedef __typeof__(__builtin_complex(alpha, alpha)) Z;");
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.loop("0", W.size(2), true, [&](const Text &K) {
        W.line("((Z *)A)[" + I + " * ld + " + J + "] += ((Z *)B)[" + I +
               " * ld + " + K + "] * ((Z *)C)[" + K + " * ld + " + J + "];");
      });
    });
  });
}

/// Rust's `..=` and `chunks`, as they look after inlining.
static void writeIterators(Writer &W) {
  W.Out.TakesNegativeSizes = false;
  Text Row = "A + i * ld", Length = W.size(1), Head;
  if (W.Random.chance(50)) {
    Head = "for (long i = 1, done = 0; !done & (i <= " + W.size(0) +
           "); done = !(i < " + W.size(0) + "), i += i < " + W.size(0) + ")";
  } else {
    W.line("unsigned long size = " + Length + " + 1, left = size * " +
           W.size(0) + W.Random.word({"", " + (ld & 1)"}) + ";");
    Length = "__builtin_elementwise_min(size, left)";
    Head =
        "for (long i = 0; i < " + W.size(0) + "; i++, left -= " + Length + ")";
  }
  W.block(Head, [&] {
    W.loop("0", Length, false, [&](const Text &J) {
      W.loop("0", W.size(2), true, [&](const Text &K) {
        W.line("(" + Row + ")[" + J + "] += " + W.element('B', "i", K) + " * " +
               W.element('C', K, J) + ";");
      });
    });
  });
}

static void writePaddedWindow(Writer &W) {
  W.MayWrap = false;
  Text Taps = W.Random.word({"3", "(" + W.size(2) + " & 3)"});
  Text Step = W.Random.word({"1", "2", "(ld & 3)"}),
       Pad = W.Random.word({"1", "(ld & 1)", "9"});
  W.loop("0", W.size(0), true, [&](const Text &F) {
    W.loop("0", W.size(1), true, [&](const Text &X) {
      W.line("T sum = " + W.element('A', F, X) + ";");
      W.loop("0", W.size(2), false, [&](const Text &Z) {
        W.loop("0", Taps, true, [&](const Text &K) {
          W.line("long at = " + X + " * " + Step + " + " + K + " - " + Pad +
                 ";");
          W.line(
              "if (" +
              W.Random.word({"at >= 0 && at < " + W.size(1),
                             "at >= 0 && at < 9", "(unsigned long)at < 30"}) +
              ") sum += B[" + Z + " * ld + at] * C[(" + F + " * 40 + " + Z +
              ") * 3 + " + K + "];");
        });
      });
      W.line(W.element('A', F, X) + " = sum;");
    });
  });
}

static void writeNarrowProduct(Writer &W) {
  if (W.Out.Type != Element::Unsigned32)
    return writePaddedWindow(W);
  W.line("typedef short __attribute__((may_alias)) Half;");
  W.line("typedef unsigned short __attribute__((may_alias)) UnsignedHalf;");
  auto Narrow = [&](const char *Array) {
    return "((" +
           W.Random.word(
               {"signed char", "unsigned char", "Half", "UnsignedHalf"}) +
           " *)" + Array + ")";
  };
  W.loop("0", W.size(0), true, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      W.loop(W.Random.word({"0", "1"}), W.size(2), true, [&](const Text &K) {
        W.line(W.element('A', I, J) + " += (T)" + Narrow("B") + "[" + I +
               " * ld + " + K + "] * " + Narrow("C") + "[" +
               W.Random.word({K + " * ld + " + J, J + " * ld + " + K}) + "];");
      });
    });
  });
}

static void writeSlidingSum(Writer &W) {
  W.loop(W.Random.word({"0", "2"}), W.size(0), true, [&](const Text &I) {
    W.loop(W.Random.word({"0", "0", I}), W.size(1), true, [&](const Text &J) {
      W.line(W.Random.word({"", "if (" + J + " != 3) "}) + "A[" + I + " + " +
             J + "] += B[" + I + "] * " +
             W.Random.word({"C[" + J + "]", "A[" + J + "]", "(T)" + J}) + ";");
    });
  });
}

void writeConstruct(Writer &W) {
  W.Random.pick<Family>({writeWrapAround, writeWrapAround, writeCollapsedLoops,
                         writeAlternatives, writeRotatingBuffers, writeArgMin,
                         writeRowInPlace, writeSparseRows, writeLocalArrays,
                         writeCostlyWork, writeComplexProduct, writeIterators,
                         writePaddedWindow, writeSlidingSum, writeNarrowProduct,
                         writeNarrowProduct})(W);
}

} // namespace differential
