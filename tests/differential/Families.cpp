// Nests that reach the packed kernels, the strips and the time tiles.

#include "tests/differential/Writer.h"
#include <algorithm>
#include <array>

namespace differential {

static Text eitherWay(Writer &W, char Array, const Text &First,
                      const Text &Second) {
  return W.Random.chance(50) ? W.element(Array, First, Second)
                             : W.element(Array, Second, First);
}

static Text update(Writer &W, const Text &Sum, const Text &I, const Text &J,
                   const Text &K) {
  Text X = W.Around.operand(eitherWay(W, 'B', I, K)),
       Y = eitherWay(W, W.Random.chance(80) ? 'C' : 'B', K, J);
  switch (W.Random.between(0, 8)) {
  case 0:
    return Sum + " += (T)(alpha * " + X + ") * " + Y + ";";
  case 1:
    return Sum + " += (T)(" + X + " - " + Y + ") * (T)(" + X + " - " + Y + ");";
  case 2:
    return "{ T path = " + X + " + " + Y + ", best = " + Sum + "; " + Sum +
           " = path < best ? path : best; }";
  case 3:
    return Sum + " += " + X + " * " + Y + " + " + W.element('D', I, K) + " * " +
           W.element('D', J, K) + ";";
  case 5:
    return Sum + " += " + W.element('B', "S->RowLengths[" + I + "] - 70", K) +
           " * " + Y + ";";
  case 4:
    return Sum + " = " + Sum + " * alpha - (T)(" + X + " + D[" + I + "]) * " +
           W.element('C', "1", J + " + " + K) + ";";
  default:
    return Sum + " += " + X + " * " + Y + ";";
  }
}

static Text slidingProduct(Writer &W, const Text &I, const Text &J,
                           const Text &K, const Text &Shift) {
  return "sum += " + W.element('B', I + " + " + Shift, K) + " * " +
         W.element('C', K, J + " + " + Shift) + ";";
}

/// Bounds that may be tied to an outer counter.
static void triangularLoop(Writer &W, long Size,
                           const std::function<void(const Text &)> &Body) {
  Text Outer = W.Counters.empty() ? "" : W.Random.pick(W.Counters);
  long Shape = Outer.empty() ? 9 : W.Random.between(0, 9);
  W.loop(Shape == 0 ? Outer + " + 1" : "0",
         Shape == 1   ? Outer + " + 1"
         : Shape == 2 ? Outer
                      : W.size(Size),
         W.Random.chance(20), Body);
}

/// A product that skips the inner loop for a zero, or for another value.
static void writeSkippingProduct(Writer &W) {
  triangularLoop(W, 0, [&](const Text &I) {
    triangularLoop(W, 1, [&](const Text &K) {
      Text Tested = W.Random.chance(80)
                        ? eitherWay(W, W.Random.chance(90) ? 'B' : 'A', I, K)
                        : "D[" + K + "]";
      Text Value = W.Random.word({"0", "0", "1", "200"});
      auto Row = [&] {
        triangularLoop(W, 2, [&](const Text &J) {
          W.line(update(W, W.element('A', I, J), I, J, K));
        });
      };
      W.block("if (" + Tested + " != " + Value + ")", Row);
      if (W.Random.chance(20))
        W.line(W.element('D', I, K) + " += 1;");
    });
  });
}

void writeContraction(Writer &W) {
  if (W.Random.chance(15))
    return writeSkippingProduct(W);
  if (W.Random.chance(50)) {
    std::array<int, 3> Order{0, 1, 2};
    for (long Steps = W.Random.between(0, 5); Steps > 0; --Steps)
      std::next_permutation(Order.begin(), Order.end());
    return triangularLoop(W, 0, [&](const Text &) {
      triangularLoop(W, 1, [&](const Text &) {
        triangularLoop(W, 2, [&](const Text &) {
          const Text &I = W.Counters[Order[0]], &J = W.Counters[Order[1]];
          W.line(update(W, W.element('A', I, J), I, J, W.Counters[Order[2]]));
        });
      });
    });
  }
  triangularLoop(W, 0, [&](const Text &I) {
    triangularLoop(W, 1, [&](const Text &J) {
      Text Output = eitherWay(W, 'A', I, J);
      W.line("T sum = " + W.Random.word({"0", Output, "D[" + J + "]"}) + ";");
      for (long Count = W.Random.pick<long>({1, 1, 1, 2}); Count > 0; --Count)
        triangularLoop(W, 2, [&](const Text &K) {
          if (W.Random.chance(80))
            return W.line(update(W, "sum", I, J, K));
          W.loop("0", "3", false,
                 [&](const Text &L) { W.line(slidingProduct(W, I, J, K, L)); });
        });
      W.line(Output + W.Random.word({" = sum;", " += sum;", " = sum * alpha;",
                                     " = sum > 9 ? sum : 0;"}));
    });
  });
}

void writeFactorization(Writer &W) {
  Text N = W.size(0);
  auto A = [&](const Text &Row, const Text &Column) {
    return W.element('A', Row, Column);
  };
  auto Subtract = [&](const Text &I, const Text &J, const Text &X,
                      const Text &Y) {
    W.line(A(I, J) + " -= " + X + " * " + Y + (W.isFloat() ? " / 64;" : ";"));
  };
  auto Scale = [&](const Text &I, const Text &J) {
    W.line(A(I, J) + (W.isFloat() ? " /= " : " ^= ") + A(J, J) + ";");
  };
  long Form = W.Random.between(0, 4);
  W.loop("0", N, false, [&](const Text &P) {
    if (Form == 0) {
      W.loop(P + " + 1", N, false, [&](const Text &I) {
        Scale(I, P);
        W.loop(P + " + 1", N, false,
               [&](const Text &J) { Subtract(I, J, A(I, P), A(P, J)); });
      });
    } else if (Form == 1) {
      W.loop("0", P, false, [&](const Text &J) {
        W.loop("0", J, false,
               [&](const Text &K) { Subtract(P, J, A(P, K), A(K, J)); });
        Scale(P, J);
      });
      W.loop(P, N, false, [&](const Text &J) {
        W.loop("0", P, false,
               [&](const Text &K) { Subtract(P, J, A(P, K), A(K, J)); });
      });
    } else if (Form == 2) {
      W.loop("0", P + " + 1", false, [&](const Text &J) {
        W.line("T rest = " + A(P, J) + ";");
        W.loop("0", J, false, [&](const Text &K) {
          W.line("rest -= " + A(P, K) + " * " + A(J, K) + " * alpha;");
        });
        W.line(A(P, J) + " = rest" +
               (W.isFloat() ? " / (4 + rest * rest);" : " + 1;"));
      });
    } else {
      W.loop("0", W.size(1), false, [&](const Text &J) {
        W.loop(Form == 3 ? "0" : P + " + 1", Form == 3 ? P : N, false,
               [&](const Text &K) {
                 Subtract(P, J, W.element('B', P, K), A(K, J));
               });
        W.line(A(P, J) + " *= alpha;");
      });
    }
  });
}

void writeStencil(Writer &W) {
  bool IsPlane = W.Random.chance(70), Swaps = W.Random.chance(20);
  auto Sweep = [&](char To, char From) {
    auto Point = [&](const Text &I, const Text &J) {
      Text Sum = W.Around.operand(W.element(From, I, J));
      for (long Count = W.Random.between(0, 3); Count > 0; --Count) {
        Text Row = IsPlane ? I + W.Random.word({"", " - 1", " + 1"}) : I;
        Sum +=
            " + " + W.element(From, Row,
                              J + W.Random.word({"", " - 1", " + 1", " + 2"}));
      }
      W.line(W.element(To, I, J) + " = (" + Sum + ")" +
             (W.isFloat() ? " / 3;" : ";"));
    };
    Text Lower = W.Random.word({"1", "1", "2"});
    if (!IsPlane)
      return W.loop(Lower, W.size(1), false,
                    [&](const Text &J) { Point("0", J); });
    W.loop("1", W.size(0) + " - 1", false, [&](const Text &I) {
      W.loop(Lower, W.size(1) + " - 1", false,
             [&](const Text &J) { Point(I, J); });
    });
  };
  W.loop("0", W.size(2), false, [&](const Text &Time) {
    if (W.Random.chance(25))
      return Sweep('A', 'A');
    Sweep('B', 'A');
    if (Swaps)
      return W.line("T *old = A; A = B; B = old;");
    if (W.Random.chance(20))
      W.line(W.element('B', "1", "2") + " = D[" + Time + "];");
    Sweep('A', 'B');
  });
  W.Out.TakesOverlap &= !Swaps;
}

void writeScratchRows(Writer &W) {
  bool IsLocal = W.Random.chance(40);
  // All of a local row must be written before it is read.
  W.MayWrap = !IsLocal;
  Text Row = IsLocal ? "row" : "D", N = W.size(1);
  W.loop("0", W.size(0), true, [&](const Text &I) {
    if (IsLocal)
      W.line("T row[40];");
    // Part of the row may then be left over from the iteration before.
    W.loop(IsLocal ? "0" : W.Random.word({"0", "0", "0", I}), N, false,
           [&](const Text &J) {
             W.line(Row + "[" + J + "] = " + W.element('A', I, J) + ";");
             if (W.Random.chance(60))
               W.loop("0", W.size(2), false, [&](const Text &K) {
                 W.line(Row + "[" + J + "] += " + W.element('A', I, K) + " * " +
                        W.element('C', K, J) + ";");
               });
             else
               W.line("if (" + J + " > 0) " + Row + "[" + J + "] += alpha * " +
                      Row + "[" + J + " - 1];");
           });
    W.loop("0", N, true, [&](const Text &J) {
      W.line(W.element(W.Random.chance(50) ? 'A' : 'B', I, J) + " = " + Row +
             "[" + J + "];");
    });
  });
}

/// A loop whose two ends slide along with the one around it.
void writeWindow(Writer &W) {
  W.MayWrap = false;
  Text Taps = W.Random.word({"3", "4", "(" + W.size(2) + " & 3)"});
  bool HasSum = W.Random.chance(50);
  W.loop("0", W.size(0) + " - 4", false, [&](const Text &I) {
    W.loop("0", W.size(1), true, [&](const Text &J) {
      Text Sum = HasSum ? "sum" : W.element('A', I, J);
      if (HasSum)
        W.line("T sum = 0;");
      W.loop(I, I + " + " + Taps, true, [&](const Text &K) {
        W.line(Sum + " += " + W.element('B', K, J) + " * D[" + K + " - " + I +
               "];");
      });
      if (HasSum)
        W.line(W.element('A', I, J) + " += sum * alpha;");
    });
  });
}

void writePointerLoops(Writer &W) {
  W.Out.TakesNegativeSizes = false;
  ++W.Out.Nests;
  Text Compare = W.Random.word({" != ", " < "});
  W.line("if (ld <= 0) return 3;");
  W.line("T *factor = B;");
  W.block("for (T *out = A; out" + Compare + "A + " + W.size(0) +
              " * ld; out += ld)",
          [&] {
            W.block("for (T *in = C; in" + Compare + "C + " + W.size(2) +
                        " * ld; in += ld)",
                    [&] {
                      W.line(W.Random.word({"T scale = *factor++;",
                                            "T scale = *factor--;",
                                            "T scale = in[1];"}));
                      W.block("for (T *p = out, *q = in; p" + Compare +
                                  "out + " + W.size(1) + "; p++, q++)",
                              [&] { W.line("*p += scale * *q;"); });
                    });
          });
  W.line("Results[0] = *factor;");
}

/// All values are small whole numbers, so no fast-math flag allows another
/// result.
void writeExactReduction(Writer &W) {
  W.Out.FastMath = W.Random.word({"reassoc", "reassoc", "nnan", "ninf", "nsz",
                                  "arcp", "contract", "afn", "fast", "fast"});
  Text Step =
      W.Random.word({"s + x", "s - x", "x - s", "__builtin_fmax(s, x)",
                     "__builtin_fmin(s, x)", "decayed_max(s, x)",
                     "decayed_max(s, x)", "x * x + s", "s * (x > 7 ? -1 : 1)"});
  // The data itself may be infinite, or no number.
  W.line(
      "typedef __typeof__(_Generic((T)0, double: 0L, float: 0, default: (T)0)) "
      "__attribute__((may_alias)) Bits;");
  W.line("double s = 3;");
  W.loop("0", W.size(0), true, [&](const Text &J) {
    W.loop("0", W.size(1), true, [&](const Text &I) {
      W.line("double x = (((Bits *)B)[" + I + " * ld + " + J + "] & 15) + 1;");
      W.line("s = " + Step + ";");
    });
  });
  W.line("Results[0] = (long)s & 127;");
}

void writeErrnoNest(Writer &W) {
  if (W.Random.chance(30)) {
    W.Out.GuardsLibraryCall = true;
    return triangularLoop(W, 0, [&](const Text &I) {
      triangularLoop(W, 1, [&](const Text &J) {
        triangularLoop(W, 2, [&](const Text &K) {
          W.line("double w = (integer(" + W.element('B', I, K) +
                 ") & 3) - 0.5;");
          W.line(W.element('A', I, J) +
                 " += (T)(long)(w > 0 ? 9 * log(w) : 0) * " +
                 W.element('C', K, J) + ";");
        });
      });
    });
  }
  W.loop("0", W.size(0), true, [&](const Text &J) {
    W.loop("0", W.size(1), true, [&](const Text &I) {
      if (W.Random.chance(70))
        W.line("*Error = 0;");
      W.line(W.element('A', I, J) + " = integer(" +
             W.Random.word({"sqrt", "log"}) + "((integer(" +
             W.element('B', I, J) + ") & 7) - 1.5)) & 127;");
      W.line(W.element('C', I, J) + " = *Error;");
    });
  });
}

} // namespace differential
