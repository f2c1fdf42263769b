// Nests of no particular form.

#include "tests/differential/Writer.h"

namespace differential {
namespace {

class FreeNests {
public:
  explicit FreeNests(Writer &W) : W(W), Random(W.Random) {}

  void run() {
    for (long Count = Random.between(0, 2); Count > 0; --Count)
      declare();
    for (long Count = Random.pick<long>({1, 1, 2, 3}); Count > 0; --Count)
      nest(Random.between(1, 3));
    for (size_t Number = 0; Number < Scalars.size(); ++Number)
      W.line("Results[" + std::to_string(Number) + "] = " + Scalars[Number] +
             ";");
  }

private:
  Text counter() { return W.Counters.empty() ? "1" : Random.pick(W.Counters); }

  Text subscript(bool IsColumn) {
    size_t Usual = IsColumn == Random.chance(75) ? 1 : 2;
    Text I = W.Counters.size() >= Usual && Random.chance(60)
                 ? W.Counters[W.Counters.size() - Usual]
                 : counter();
    switch (Random.between(0, 39)) {
    case 0:
    case 1:
    case 2:
      return I + Random.word({" + 1", " - 1", " + 2"});
    case 3:
      return std::to_string(Random.between(0, 3));
    case 4:
      return I + Random.word({" + ", " - "}) + counter();
    case 5:
      return "(" + I + " - 1)" + Random.word({" / 2", " % 3", " >> 1", " & 3"});
    case 6:
      return "min(max(" + I + Random.word({" - 1", " + 1"}) + ", 0), " +
             W.anySize() + " - 1)";
    case 7:
      return W.anySize() + " - 1 - " + I;
    case 9:
      return Random.word({"(S->RowLengths[" + I + "] - 70)",
                          "(S->RowLengths[" + I + "] & 15)"});
    case 8:
      return IsColumn ? "2 * " + I : "(signed char)(" + I + " * 7) / 4";
    default:
      return I;
    }
  }

  Text element(char Array) {
    Text Row = subscript(false);
    return W.element(Array, Row, subscript(true));
  }

  Text anyElement() {
    return element(static_cast<char>('A' + Random.between(0, 3)));
  }

  Text condition() {
    Text I = counter();
    switch (Random.between(0, 8)) {
    case 0:
      return I + " > 0";
    case 1:
      return Random.word({I + " + 1 < ", "(unsigned long)(" + I + " - 2) < ",
                          "(unsigned)(" + I + " - 1) >= (unsigned)"}) +
             W.anySize();
    case 2:
      return I + Random.word({" == ", " < ", " != ", " >= "}) + counter();
    case 3:
      return I + " % 2 == 0";
    case 4:
      return Random.word({"alpha > 1", "ld > 40", "n2 != 5"});
    case 5:
      return "(" + I + " > 1 " + Random.word({"&& ", "|| "}) + counter() +
             " < 9)";
    case 6:
      return "(" + I + " == 0 || " + I + " == 5)";
    default:
      return anyElement() + " > " + (W.isFloat() ? "1" : "50");
    }
  }

  Text value(int Depth) {
    long Choice = Random.between(Depth == 0 ? 9 : 0, 19);
    if (Choice < 8) {
      Text Left = value(Depth - 1);
      Text Operator = W.isFloat() ? Random.word({" + ", " + ", " * ", " - "})
                                  : Random.word({" + ", " ^ ", " * ", " - "});
      return "(T)(" + Left + Operator + value(Depth - 1) + ")";
    }
    if (Choice == 8) {
      Text If = condition(), Then = value(Depth - 1);
      return "(" + If + " ? " + Then + " : " + value(0) + ")";
    }
    if (Choice <= 11 && !Scalars.empty())
      return Random.pick(Scalars);
    if (Choice == 12)
      return Random.chance(50) ? "alpha" : "(T)(" + counter() + " + 1)";
    if (Choice == 13 && Random.chance(30))
      return W.isFloat() ? "(T)sqrt(" + element('D') + ")"
                         : "C[" + element('D') + " % 64]";
    return W.Around.operand(Random.chance(60) ? element(static_cast<char>(
                                                    'C' + Random.between(0, 1)))
                                              : anyElement());
  }

  void declare() {
    Text Initial = Random.chance(50) ? "0" : value(0);
    Scalars.push_back(W.fresh("s"));
    W.line("T " + Scalars.back() + " = " + Initial + ";");
  }

  void statement() {
    long Choice = Random.between(0, 29);
    if (Choice < 4) {
      W.block("if (" + condition() + ")", [&] { statement(); });
      if (Random.chance(30))
        W.block("else", [&] { statement(); });
    } else if (Choice == 4 && Random.chance(40)) {
      W.line("if (" + counter() + " + " + counter() + " > " +
             Random.word({"40", "60", "ld"}) + ") " +
             (W.Counters.empty()
                  ? "return 2;"
                  : Random.word({"return 2;", "break;", "continue;"})));
    } else if (Choice == 5 && Random.chance(50)) {
      Text Bytes = ", max(" + (Random.chance(50) ? W.anySize() : counter()) +
                   ", 0) * sizeof(T));";
      Text To = "B + " + counter() + " * ld";
      W.line(Random.word({"memset(" + To + ", 0",
                          "memmove(" + To + ", C + " + counter() + " * ld",
                          "memmove(" + To + " + 1, " + To,
                          "memmove(" + To + ", " + To + " + 2"}) +
             Bytes);
    } else if (Choice <= 14 && !Scalars.empty()) {
      Text Target = Random.pick(Scalars),
           Operator = Random.word({" += ", " += ", " = "});
      W.line(Target + Operator + value(2) + ";");
    } else {
      Text Target = element(Random.chance(70) ? 'A' : 'B'),
           Operator = Random.word({" = ", " += "});
      W.line(Target + Operator + value(2) + ";");
    }
  }

  void nest(long Depth) {
    Text Outer = counter();
    Text Lower = Random.chance(70) || W.Counters.empty()
                     ? Random.word({"0", "0", "0", "1"})
                     : Outer + Random.word({"", " + 1"});
    Text Upper = W.anySize();
    if (Random.chance(25))
      Upper = Random.word({Upper + " - 1", Outer + " + 1",
                           "min(" + Upper + ", " + Outer + " + 4)", "3"});
    W.loop(Lower, Upper, true, [&](const Text &) {
      size_t Known = Scalars.size();
      if (Random.chance(Depth > 1 ? 40 : 10))
        declare();
      if (Depth > 1 && Random.chance(30))
        statement();
      if (Depth > 1 && Random.chance(8))
        W.block("if (" + condition() + ")", [&] { nest(Depth - 1); });
      else if (Depth > 1)
        nest(Depth - 1);
      if (Depth > 1 && Random.chance(15))
        nest(1);
      for (long Count = Depth > 1 ? Random.between(0, 1)
                                  : Random.pick<long>({1, 1, 2, 3});
           Count > 0; --Count)
        statement();
      if (Scalars.size() > Known)
        W.line(element('B') + " = " + Scalars.back() + ";");
      Scalars.resize(Known);
    });
  }

  Writer &W;
  Dice &Random;
  std::vector<Text> Scalars;
};

} // namespace

void writeFreeNests(Writer &W) { FreeNests(W).run(); }

} // namespace differential
