#include "polly/loopir/Listing.h"

#include "polly/loopir/Printer.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polly::loopir {

namespace {

class Lister {
public:
  Lister(const Program &P, const ListingStyle &Style, raw_ostream &OS)
      : P(P), Style(Style), OS(OS), Names(P) {
    for (VarId Size : P.Parameters)
      Names.assign(Size, P.Variables[numberOf(Size)]);
  }

  void list(ArrayRef<Stmt> Body) {
    SaveAndRestore Scope(Names);
    while (!Body.empty()) {
      Copies = copiesAt(Body);
      SaveAndRestore Inner(Current, &Body.front());
      if (isShown(Body.front()))
        std::visit([this](const auto &Node) { this->list(Node); },
                   Body.front().Node);
      Body = Body.drop_front(copiesAt(Body));
    }
  }

private:
  raw_ostream &line() {
    if (Style.Lines)
      Style.Lines->push_back(Current);
    return OS.indent(2 * Depth);
  }

  /// How many instances of one statement \p Body starts with, or 1.
  static size_t copiesAt(ArrayRef<Stmt> Body) {
    const auto *First = Body.front().as<Instance>();
    return 1 + Body.drop_front()
                   .take_while([&](const Stmt &S) {
                     return First && S.as<Instance>() &&
                            S.as<Instance>()->Name == First->Name;
                   })
                   .size();
  }

  static bool isShown(const Stmt &S) {
    const auto *Memory = S.as<Allocate>();
    return !Memory || Memory->In != Allocate::Space::Registers;
  }

  std::string text(const Address &Place, bool IsIndirect = false) const {
    std::string Text = P[Place.Buffer].Name;
    for (const Expr &Subscript : Place.Subscripts)
      Text += "[" + (IsIndirect ? "?" : Names.text(Subscript)) + "]";
    return Text;
  }

  /// Ends the line of a statement's head.
  void listBody(const Block &Body, bool NeedsBraces = false) {
    NeedsBraces |= count_if(Body, isShown) != 1;
    OS << (NeedsBraces ? " {\n" : "\n");
    ++Depth;
    list(ArrayRef(Body));
    --Depth;
    if (NeedsBraces)
      line() << "}\n";
  }

  void openLoop(VarId Counter, const ExprRange &Range, const Expr &Step = 1) {
    std::string Name = Names.declare(Counter);
    line() << "for (" << Name << " = " << Names.text(Range.Min) << "; " << Name
           << " <= " << Names.text(Range.Max) << "; " << Name
           << (Step.is(1) ? "++" : " += " + Names.text(Step)) << ")";
  }

  void list(const Instance &Own) {
    auto Text = [&](const Expr &E) { return Names.text(E); };
    line() << (Own.Defines ? "bool " + Names.declare(*Own.Defines) + " = " : "")
           << Own.Name << "(" << join(map_range(Own.Counters, Text), ", ")
           << ");";
    const char *Separator = " // ";
    if (std::string Source = Style.Describe ? Style.Describe(Own) : "";
        !Source.empty())
      OS << std::exchange(Separator, ", ") << Source;
    if (Copies > 1)
      OS << std::exchange(Separator, ", ") << Copies << " copies";
    for (const Instr &I : Own.Code)
      if (const MemoryAccess *Access =
              Style.ShowsAccesses ? accessOf(I) : nullptr)
        OS << std::exchange(Separator, ", ")
           << (hasResult(I) ? "read " : "write ")
           << text(Access->Place, Access->IsIndirect);
    OS << "\n";
  }
  void list(const Let &Own) {
    std::string Value = Names.text(Own.Value);
    line() << "long " << Names.declare(Own.Variable) << " = " << Value << ";\n";
  }
  void list(const Allocate &Own) {
    line() << (Own.In == Allocate::Space::Shared ? "__shared__ char " : "char ")
           << P[Own.Buffer].Name << "[" << Names.text(Own.Bytes) << "];\n";
  }
  void list(const View &Own) {
    line() << P[Own.Buffer].Name << " = ";
    if (Own.Condition.isConstant())
      OS << "&" << text(Own.Condition.is(0) ? Own.Else : Own.Then) << ";\n";
    else
      OS << Names.text(Own.Condition) << " ? &" << text(Own.Then) << " : &"
         << text(Own.Else) << ";\n";
  }
  void list(const If &Own) {
    line() << "if (" << Names.text(Own.Condition) << ")";
    listBody(Own.Then, !Own.Else.empty());
    if (!Own.Else.empty()) {
      line() << "else";
      listBody(Own.Else);
    }
  }
  void list(const For &Loop) {
    if (Style.Independent.count(numberOf(Loop.Counter)))
      line() << "#pragma known-parallel\n";
    for (const std::string &Note : Loop.Notes)
      line() << Note << "\n";
    SaveAndRestore Scope(Names);
    openLoop(Loop.Counter, Loop.Range, Loop.Step);
    listBody(Loop.Body);
  }
  void list(const Launch &Own) {
    SaveAndRestore Scope(Names);
    line() << "#pragma omp parallel for\n";
    std::string Worker = Names.declare(Own.Worker);
    line() << "for (" << Worker << " = 0; " << Worker << " < "
           << Names.declare(Own.Workers) << "; " << Worker << "++)";
    listBody(Own.Body);
  }
  void list(const Claim &Own) {
    SaveAndRestore Scope(Names);
    line() << "while (claim(&" << Names.declare(Own.First);
    OS << ", &" << Names.declare(Own.Last) << ", " << Names.text(Own.Count)
       << "))";
    listBody(Own.Body);
  }
  void list(const Outline &Own) {
    if (!Own.Note.empty())
      line() << "// " << Own.Note << "\n";
    line() << "/* " << Own.Name << " */";
    listBody(Own.Body, /*NeedsBraces=*/true);
  }
  void list(const Opaque &Own) {
    line() << Own.Callee << "(parameters, arrays, strides, inputs);\n";
  }
  void list(const Kernel &Own) {
    SaveAndRestore Scope(Names);
    if (!Own.Note.empty())
      line() << "// " << Own.Note << "\n";
    line() << "kernel (" << Names.declare(Own.BlockNumber) << " < "
           << Names.text(Own.Blocks) << "; ";
    OS << Names.declare(Own.Thread) << " < " << Own.Threads << ")";
    listBody(Own.Body, /*NeedsBraces=*/true);
  }

  void list(const Attempt &Own) {
    line() << "if (no_load_overlaps_a_store())";
    listBody(Own.Body, /*NeedsBraces=*/true);
    line() << "else";
    listBody(Own.Otherwise);
  }

  void list(const Barrier &) { line() << "barrier();\n"; }

  void list(const Copy &Own) {
    line() << (Own.From ? "copy(&" : "clear(&") << text(Own.To)
           << (Own.From ? ", &" + text(*Own.From) : "") << ", "
           << Names.text(Own.Count * Own.Unit) << ");\n";
  }

  void list(const Commit &Own) {
    line() << "if (all_succeeded())";
    listBody(Own.Body);
  }

  template <typename Node> void list(const Node &) {
    llvm_unreachable("a pass replaces these");
  }

  const Program &P;
  const ListingStyle &Style;
  raw_ostream &OS;
  VariableNames Names;
  unsigned Depth = 0;
  const Stmt *Current = nullptr;
  /// Of the instance that is being listed.
  size_t Copies = 1;
};

} // namespace

std::string listProgram(const Program &P, const ListingStyle &Style) {
  std::string Text;
  raw_string_ostream OS(Text);
  Lister(P, Style, OS).list(ArrayRef(P.Body));
  return Text;
}

} // namespace polly::loopir
