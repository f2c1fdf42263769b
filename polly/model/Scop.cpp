#include "polly/model/Scop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

Map accessRelation(const Scop &S, const Access &A, const Set &Domain) {
  Map Relation = take(isl_map_from_domain, A.Where ? Domain & A.Where : Domain);
  if (A.IsIndirect)
    return take(isl_map_add_dims, Relation, isl_dim_out,
                S.Arrays[A.Array].Strides.size());
  for (const auto &[Position, Subscript] : enumerate(A.Subscripts)) {
    Map Dimension = take(isl_map_from_pw_aff, Subscript);
    if (A.Width > 1 && Position + 1 == A.Subscripts.size()) {
      std::string Widen =
          "{ [x] -> [y] : x <= y < x + " + std::to_string(A.Width) + " }";
      Dimension = take(isl_map_apply_range, Dimension,
                       Map(isl_map_read_from_str(S.Ctx, Widen.c_str())));
    }
    Relation = take(isl_map_flat_range_product, std::move(Relation),
                    std::move(Dimension));
  }
  return Relation;
}

bool sameElement(const Access &A, const Access &B) {
  return A.Array == B.Array && A.Width == B.Width && !A.IsIndirect &&
         !B.IsIndirect &&
         std::equal(A.Subscripts.begin(), A.Subscripts.end(),
                    B.Subscripts.begin(), B.Subscripts.end(), plainlyEqual);
}

unsigned commonDepth(const Statement &A, const Statement &B) {
  return mismatch(A.Loops, B.Loops).first - A.Loops.begin();
}

unsigned dimensionOf(const Statement &S, unsigned Loop) {
  auto Found = find(S.Loops, Loop);
  return Found == S.Loops.end() ? NoIndex : Found - S.Loops.begin();
}

DimensionSet dimensionsOf(const PwAff &F) {
  DimensionSet Found = 0;
  for (int D = 0, E = keep(isl_pw_aff_dim, F, isl_dim_in); D < E; ++D)
    if (keep(isl_pw_aff_involves_dims, F, isl_dim_in, D, 1) != isl_bool_false)
      Found |= only(D);
  return Found;
}

double typicalValue(const Scop &S, const Expr &E, int64_t Size) {
  return E.evaluate([&](unsigned Variable) {
    const Parameter &P = S.Parameters[Variable];
    if (P.K == Parameter::Kind::Derived &&
        P.Definition.kind() == Expr::Kind::Mul)
      return typicalValue(S, P.Definition, Size);
    return static_cast<double>(std::max(P.Min, std::min(P.Max, Size)));
  });
}

static void describe(const Scop &S, const Statement &Stmt, raw_ostream &OS) {
  static const char *const Kinds[] = {"input",  "index", "test", "",
                                      "select", "and",   "or",   "not",
                                      "load",   "store"};
  for (const auto &[Number, Op] : enumerate(Stmt.Operations)) {
    OS << "    %" << Number << " = " << Kinds[static_cast<unsigned>(Op.K)]
       << Op.Name << " " << S.Types[Op.Type].Name;
    for (unsigned Operand : Op.Operands)
      OS << " %" << Operand;
    if (Op.isAccess()) {
      const Access &A = Stmt.Accesses[Op.Source];
      OS << " " << S.Arrays[A.Array].Name << " "
         << toString(accessRelation(S, A, universeOf(Stmt.Domain)));
    }
    if (Op.K == Operation::Kind::Test)
      OS << " " << toString(Op.Condition);
    if (Op.Predicate != NoIndex)
      OS << " if %" << Op.Predicate;
    OS << "\n";
  }
}

std::string describe(const Scop &S) {
  std::string Text;
  raw_string_ostream OS(Text);
  auto NameOf = [&](unsigned Variable) { return S.Parameters[Variable].Name; };
  for (const auto &[Number, P] : enumerate(S.Parameters))
    if (P.K != Parameter::Kind::Address)
      OS << "  p" << Number << ": " << P.Name << "\n";
  OS << "  context: " << toString(S.Context) << "\n";
  for (const Check &C : S.Guard)
    OS << "  assumes: "
       << (C.Spans.empty() ? C.Condition.str(NameOf) : "rows do not overlap")
       << "\n";
  for (const Array &A : S.Arrays) {
    OS << "  array " << A.Name << ", strides:";
    for (const Expr &Stride : A.Strides)
      OS << " [" << Stride.str(NameOf) << "]";
    OS << "\n";
  }
  for (const auto &[Number, Stmt] : enumerate(S.Statements)) {
    OS << "  S" << Number << ": " << toString(Stmt.Domain) << "\n";
    describe(S, Stmt, OS);
  }
  return Text;
}

} // namespace polly
