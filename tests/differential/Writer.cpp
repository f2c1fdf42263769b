#include "tests/differential/Writer.h"

namespace differential {

std::string prelude() {
  return R"(
struct Arguments { long Sizes[3], Pitch; void **Rows; long *RowLengths, Length; void *Results; long Far; int *Error; };
double sqrt(double);
void *memset(void *, int, unsigned long), *memcpy(void *, const void *, unsigned long);
void *memmove(void *, const void *, unsigned long);
static inline long min(long a, long b) { return a < b ? a : b; }
static inline long max(long a, long b) { return a > b ? a : b; }
#define RELAX(T) static void relax_##T(T *x, const T *y, T f) { \
  for (int m = 0; m < 3; m++) x[m] = x[m] * f + y[m] - (m ? x[m - 1] : f); }
typedef unsigned char byte; typedef unsigned long word;
RELAX(double) RELAX(float) RELAX(unsigned) RELAX(byte) RELAX(word)
#define relax(x, y, f) _Generic(*(x), double: relax_double, float: relax_float, unsigned: relax_unsigned, \
  byte: relax_byte, word: relax_word)(x, y, f)
#define CHECKED(i, n) ({ long at = (i); if ((unsigned long)at >= (unsigned long)(n)) return 1; at; })
)" + surroundingsPrelude();
}

Writer::Writer(uint64_t Seed, Kernel &Out, bool IsWide)
    : Random(Seed), Around(Seed, IsWide), Out(Out) {
  Out.Type = Random.pick<Element>({Element::Double, Element::Double,
                                   Element::Float, Element::Unsigned32,
                                   Element::Unsigned8, Element::Unsigned64});
  CounterType = Random.word(
      {"int", "int", "long", "long", "unsigned long", "unsigned", "short"});
  Out.TakesNegativeSizes = CounterType.find("unsigned") == Text::npos;
  Layout Usual = Random.pick<Layout>({Layout::Flat, Layout::Flat, Layout::Flat,
                                      Layout::Fixed, Layout::Transposed,
                                      Layout::Unsigned32, Layout::Checked});
  for (int Array = 0; Array < 4; ++Array)
    Layouts.push_back(Random.chance(80)
                          ? Usual
                          : Random.pick<Layout>({Layout::Flat, Layout::Fixed,
                                                 Layout::Transposed}));
  if (Random.chance(12))
    Layouts[Random.between(0, 2)] =
        Random.chance(50) ? Layout::Table : Layout::CheckedTable;
  if (IsWide && Around.Random.chance(8))
    Layouts[Around.Random.between(0, 2)] = Layout::CheckedTable;
  bool AreFields = Random.chance(20);
  for (const char *Number : {"0", "1", "2"})
    Sizes.push_back(Random.chance(12)
                        ? std::to_string(Random.between(1, LargestSize))
                    : AreFields ? Text("S->Sizes[") + Number + "]"
                                : Text("n") + Number);
}

void Writer::line(const Text &Code) {
  Out.Source += Text(size_t(2) * Indent, ' ') + Code + "\n";
}

void Writer::block(const Text &Head, const std::function<void()> &Body) {
  line(Head + " {");
  ++Indent;
  Body();
  --Indent;
  line("}");
}

Text Writer::size(long Number) { return Sizes[Number]; }

void Writer::loop(const Text &Lower, const Text &Upper, bool MayReorder,
                  const std::function<void(const Text &)> &Body) {
  Text I = fresh("i"), Start = "for (" + CounterType + " " + I + " = ";
  bool IsSigned = CounterType.find("unsigned") == Text::npos;
  // An unsigned counter must not meet a negative bound.
  Text End =
      "(" + CounterType + ")" +
      (IsSigned || Upper.find(" - ") == Text::npos ? "(" + Upper + ")"
                                                   : "max(" + Upper + ", 0)");
  Text Head = Start + Lower + "; " + I + " < " + End + "; " + I + "++)";
  long Form = Random.between(0, 19);
  if (Form == 0 && IsSigned) {
    Head = Start + Lower + "; " + I + " <= " + End + " - 1; " + I + "++)";
  } else if (Form == 1 && Lower == "0" && Upper.find(' ') == Text::npos) {
    Out.TakesNegativeSizes = false;
    Head = Start + "0; " + I + " != " + End + "; " + I + "++)";
  } else if (Form <= 4 && MayReorder) {
    Head = IsSigned
               ? Start + End + " - 1; " + I + " >= " + Lower + "; " + I + "--)"
               : Start + End + "; " + I + "-- > " + Lower + ";)";
  } else if (Form == 5 && MayReorder) {
    Head = Start + Lower + "; " + I + " < " + End + "; " + I +
           " += " + Random.word({"2", "3"}) + ")";
  }
  Text Counter = IsSigned ? I : "(long)" + I;
  if (Form == 6 && Random.chance(50) && MayWrap) {
    Text Type = Random.word({"long", "unsigned", "unsigned long"}),
         Far = "(" + Type + ")Far";
    Head = "for (" + Type + " " + I + " = " + Far + " + (" + Lower + "); " + I +
           " < (" + Type + ")(" + Far + " + max(" + Upper + ", " + Lower +
           ")); " + I + "++)";
    Counter = "(long)(" + I + " - " + Far + ")";
  }
  Out.Source += Around.beforeLoop(Indent == 1);
  Out.Nests += Counters.empty();
  Counters.push_back(Counter);
  block(Head, [&] { Body(Text(Counters.back())); });
  Counters.pop_back();
}

Text Writer::element(char Array, const Text &Row, const Text &Column) {
  Text Name(1, Array), R = "(" + Row + ")", C = "(" + Column + ")";
  switch (Layouts[Array - 'A']) {
  case Layout::Flat:
    return Name + "[" + R + " * ld + " + C + "]";
  case Layout::Unsigned32:
    return "(" + Name + " - 6000)[(unsigned)" + R +
           " * (unsigned)ld + (unsigned)" + C + " + 6000u]";
  case Layout::Fixed:
    return "((T(*)[44])" + Name + ")[" + Row + "][" + Column + "]";
  case Layout::Transposed:
    return Name + "[" + R + " + " + C + " * (int)ld]";
  case Layout::Table:
    return "((T **)S->Rows)[" + Row + "][" + Column + "]";
  case Layout::Checked:
    return Name + "[CHECKED(" + R + " * ld + " + C + ", Length)]";
  case Layout::CheckedTable:
    return "((T **)S->Rows)[" + Row + "][CHECKED(" + Column +
           ", S->RowLengths[" + Row + "])]";
  }
  return "";
}

Kernel generateKernel(uint64_t Seed, bool IsWide, Family Only) {
  static const char *const Types[] = {"double", "float", "unsigned",
                                      "unsigned char", "unsigned long"};
  Kernel Out;
  Out.Name = "kernel" + std::to_string(Seed);
  Writer W(Seed, Out, IsWide);
  Out.TakesOverlap = W.Random.chance(75);
  Text Pointer = Out.TakesOverlap ? "T *" : "T *restrict ";
  Out.Source =
      "#undef T\n#define T " + Text(Types[static_cast<int>(Out.Type)]) + "\n" +
      W.Around.attributes() + "int " + Out.Name + "(" + Pointer + "A, " +
      Pointer + "B, " + Pointer + "C, " + Pointer +
      "D, struct Arguments *S, long n0, long n1, long n2, long ld) {\n";
  W.line("T *Results = S->Results, alpha = Results[15];");
  W.line("long Length = S->Length, Far = S->Far;");
  W.line(W.Around.prologue());
  Family Write = W.Random.pick<Family>(
      {writeFreeNests, writeFreeNests, writeFreeNests, writeFreeNests,
       writeContraction, writeContraction, writeFactorization, writeStencil,
       writeStencil, writeScratchRows, writePointerLoops});
  if (IsWide && W.Around.Random.chance(14))
    Write = W.Around.Random.chance(50) ? writeExactReduction : writeErrnoNest;
  else if (IsWide && W.Around.Random.chance(5))
    Write = writeWindow;
  else if (IsWide && W.Around.Random.chance(40))
    Write = writeConstruct;
  else if (IsWide && W.Around.Random.chance(18))
    Write = writeLineSolver;
  (Only ? Only : Write)(W);
  Out.Source += W.Around.epilogue() + "  return 0;\n}\n";
  return Out;
}

} // namespace differential
