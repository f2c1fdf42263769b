#include "polly/lower/Listing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace polly {

namespace {

class Lister {
public:
  Lister(const Scop &S, const ListingStyle &Style, raw_ostream &OS)
      : S(S), Style(Style), OS(OS) {
    for (const auto &[Variable, P] : enumerate(S.Parameters))
      Names[Variable] = P.Name;
  }

  void list(const Code &C) {
    switch (C.K) {
    case Code::Kind::Sequence:
      for (const Code &Child : C.Children)
        list(Child);
      return;
    case Code::Kind::If:
      line() << "if (" << text(C.Condition) << ")";
      return listBody(C.Children[0]);
    case Code::Kind::For:
      return listLoop(C);
    case Code::Kind::Instance:
      return listInstance(C.Body);
    case Code::Kind::Kernel:
      return listKernel(C);
    case Code::Kind::Call:
      line() << C.Name << "(parameters, arrays, strides, inputs);\n";
    }
  }

private:
  raw_ostream &line() { return OS.indent(2 * Depth); }

  std::string text(const Expr &E) {
    return E.str([&](unsigned Variable) { return Names[Variable]; });
  }

  void listBody(const Code &Body) {
    bool NeedsBraces =
        Body.K == Code::Kind::Sequence && Body.Children.size() != 1;
    OS << (NeedsBraces ? " {\n" : "\n");
    ++Depth;
    list(Body);
    --Depth;
    if (NeedsBraces)
      line() << "}\n";
  }

  void openLoop(std::string Name, unsigned Variable, const ExprRange &Range,
                int64_t Step) {
    replace(Name, ' ', '_');
    while (is_contained(make_second_range(Names), Name))
      Name += "_";
    Names[Variable] = Name;
    line() << "for (" << Name << " = " << text(Range.Min) << "; " << Name
           << " <= " << text(Range.Max) << "; " << Name
           << (Step == 1 ? "++" : " += " + itostr(Step)) << ")";
  }

  void listLoop(const Code &Loop) {
    if (Loop.IsParallel)
      line() << "#pragma omp parallel for\n";
    else if (Style.Independent.count(Loop.Variable))
      line() << "#pragma known-parallel\n";
    if (Loop.Lanes > 1)
      line() << "#pragma omp simd simdlen(" << Loop.Lanes << ")\n";
    if (Loop.Copies > 1)
      line() << "#pragma unroll_and_jam(" << Loop.Copies << ")\n";
    SaveAndRestore Scope(Names);
    openLoop(Loop.Name + (Loop.Step > 1 ? "_tile" : ""), Loop.Variable,
             Loop.Range, Loop.Step);
    listBody(Loop.Children[0]);
  }

  void listKernel(const Code &Call) {
    const Kernel &K = Call.Product;
    line() << "// packed: tiles of " << K.Blocks.TileRows << " x "
           << K.Blocks.tileColumns() << ", in blocks of "
           << K.Blocks.BlockRowTiles << " x " << K.Blocks.BlockColumnTiles
           << " tiles and " << K.Blocks.BlockDepth << " steps"
           << (Call.IsParallel ? ", on threads\n" : "\n");
    SaveAndRestore Scope(Names);
    SaveAndRestore Outer(Depth);
    for (const Kernel::Axis &Axis :
         concat<const Kernel::Axis>(K.Rows, K.Columns, K.Reduction)) {
      openLoop(Axis.Name, Axis.Variable, Axis.Range, 1);
      OS << "\n";
      ++Depth;
    }
    for (const Expr &Face : K.Faces) {
      line() << "if (" << text(atLeast(Face, 0)) << ")\n";
      ++Depth;
    }
    listInstance(Call.Body);
  }

  void listInstance(const Instance &Body) {
    auto Text = [&](const Expr &E) { return text(E); };
    line() << Body.Name << "(" << join(map_range(Body.Counters, Text), ", ")
           << ");";
    const char *Separator = " // ";
    for (const Operation &Op : Body.Operations) {
      if (!Style.ShowsAccesses || !Op.isAccess())
        continue;
      const Address &Place = Body.Addresses[Op.Source];
      OS << std::exchange(Separator, ", ")
         << (Op.K == Operation::Kind::Load ? "read " : "write ")
         << S.Arrays[Place.Array].Name;
      for (const Expr &Subscript : Place.Subscripts)
        OS << "[" << (Place.IsIndirect ? "?" : text(Subscript)) << "]";
    }
    OS << "\n";
  }

  const Scop &S;
  const ListingStyle &Style;
  raw_ostream &OS;
  /// By variable, for those in scope.
  std::map<unsigned, std::string> Names;
  unsigned Depth = 0;
};

} // namespace

std::string listProgram(const Scop &S, const Program &P,
                        const ListingStyle &Style) {
  std::string Text;
  raw_string_ostream OS(Text);
  Lister(S, Style, OS).list(P.Root);
  return Text;
}

} // namespace polly
