#include "polly/model/Scop.h"

#include "polly/model/IslExpr.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

SmallVector<unsigned, 4> Operation::needs() const {
  SmallVector<unsigned, 4> All(Operands.begin(), Operands.end());
  if (Predicate != NoIndex)
    All.push_back(Predicate);
  return All;
}

bool Statement::setsErrno() const {
  return any_of(Operations, [](const Operation &Op) { return Op.setsErrno(); });
}

bool Statement::isCompound() const {
  return any_of(Operations, [](const Operation &Op) {
    return Op.K == Operation::Kind::Repeat;
  });
}

bool Statement::writesInOwnLoop(unsigned Array) const {
  int Depth = 0;
  return any_of(Operations, [&](const Operation &Op) {
    Depth +=
        (Op.K == Operation::Kind::Repeat) - (Op.K == Operation::Kind::Again);
    return Depth > 0 && Op.K == Operation::Kind::Store &&
           Accesses[Op.Source].Array == Array;
  });
}

bool Statement::mayAlias() const {
  return any_of(Accesses, [](const Access &A) { return A.MayAlias; });
}

bool Statement::isThreadBound() const {
  return mayAlias() || any_of(Operations, [](const Operation &Op) {
           return Op.info().Moves != Mobility::Anywhere;
         });
}

Map accessRelation(const Scop &S, const Access &A, const Set &Domain) {
  Map Relation = take(isl_map_from_domain, A.Where ? Domain & A.Where : Domain);
  for (const auto &[Position, Subscript] : enumerate(A.Subscripts)) {
    if (A.IsIndirect && dimensionsOf(Subscript) == 0) {
      Relation = take(isl_map_add_dims, std::move(Relation), isl_dim_out, 1);
      continue;
    }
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

std::optional<int64_t> slopeOf(const PwAff &F, unsigned Dimension) {
  std::vector<std::pair<Set, Aff>> Pieces = piecesOf(F);
  if (Pieces.size() != 1)
    return std::nullopt;
  const Aff &Value = Pieces[0].second;
  for (int Div = 0; Div < keep(isl_aff_dim, Value, isl_dim_div); ++Div)
    if (keep(isl_aff_involves_dims, keep(isl_aff_get_div, Value, Div),
             isl_dim_in, Dimension, 1) != isl_bool_false)
      return std::nullopt;
  return toInteger(
      keep(isl_aff_get_coefficient_val, Value, isl_dim_in, Dimension));
}

bool isReadOnly(const Scop &S, unsigned Array) {
  return none_of(S.Statements, [&](const Statement &Stmt) {
    return any_of(Stmt.Accesses, [&](const Access &A) {
      return A.IsWrite && A.Array == Array;
    });
  });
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

unsigned counterIn(const PwAff &Subscript) {
  DimensionSet Used = dimensionsOf(Subscript);
  return has_single_bit(Used) &&
                 plainlyEqual(Subscript,
                              dimensionOn(take(isl_pw_aff_domain, Subscript),
                                          countr_zero(Used)))
             ? countr_zero(Used)
             : NoIndex;
}

Set outerIterations(const Scop &S, const Statement &Stmt, unsigned Depth) {
  Set Domain = restrictParameters(Stmt.Domain, S.Context);
  return take(isl_set_project_out, Domain, isl_dim_set, Depth,
              dimensionCount(Domain) - Depth);
}

double typicalValue(const Scop &S, const Expr &E, int64_t Size) {
  if (E.kind() == Expr::Kind::Add)
    return typicalValue(S, E.operand(0), Size) +
           typicalValue(S, E.operand(1), Size);
  if (E.kind() == Expr::Kind::Mul) {
    bool IsSubtracted = any_of(E.operands(), [](const Expr &Factor) {
      return Factor.isConstant() && Factor.value() < 0;
    });
    return typicalValue(S, E.operand(0), IsSubtracted ? 0 : Size) *
           typicalValue(S, E.operand(1), IsSubtracted ? 0 : Size);
  }
  return E.evaluate([&](unsigned Variable) {
    const Parameter &P = S.Parameters[Variable];
    if (P.K == Parameter::Kind::Derived &&
        P.Definition.kind() == Expr::Kind::Mul)
      return typicalValue(S, P.Definition, Size);
    return static_cast<double>(
        std::max(P.Min, std::min(P.Max, P.Likely.guess().empty()
                                            ? Size
                                            : P.Likely.guess()[0])));
  });
}

bool allowsLanes(const Scop &S, const Statement &Stmt, unsigned Dimension) {
  return S.Allowed.Vectors && !S.Loops[Stmt.Loops[Dimension]].HasNoLanes &&
         none_of(Stmt.Loops,
                 [&](unsigned Loop) { return S.Loops[Loop].HasNoVectors; });
}

bool allowsUnrolling(const Scop &S, const Statement &Stmt) {
  return S.Allowed.Unrolling && none_of(Stmt.Loops, [&](unsigned Loop) {
           return S.Loops[Loop].HasNoUnrolling;
         });
}

bool narrowContext(Scop &S, const Set &Wanted) {
  if (provenSubset(S.Context, Wanted))
    return true;
  Set Narrowed = coalesce(S.Context & Wanted);
  if (provenEmpty(Narrowed))
    return false;
  Check &Added = S.Guard.emplace_back();
  Added.Passing = take(isl_set_gist, Narrowed, S.Context);
  Added.Condition = toExpr(Added.Passing);
  if (isPolyhedron(Narrowed))
    S.Context = Narrowed;
  return true;
}

std::vector<unsigned> usedInputs(const Scop &S) {
  std::vector<unsigned> Used;
  auto Add = [&](const Statement &Stmt) {
    for (const Operation &Op : Stmt.Operations)
      if (Op.K == Operation::Kind::Input && !is_contained(Used, Op.Source))
        Used.push_back(Op.Source);
  };
  for_each(S.Statements, Add);
  for (const Gate &Own : S.Gates)
    Add(Own.Test);
  return Used;
}

bool neverRuns(const Scop &S, const Statement &Stmt) {
  return provenEmpty(restrictParameters(Stmt.Domain, S.Context));
}

std::string nameOf(const Statement &Stmt) {
  return Stmt.Number == NoIndex ? "Copy" : "Stmt" + std::to_string(Stmt.Number);
}

const char *nameOf(Check::Kind Kind) {
  static const char *const Names[] = {
      "size", "overflow", "shape", "side-exit", "overlap", "stride", "data"};
  return Names[static_cast<unsigned>(Kind)];
}

std::string describe(const Scop &S, const Expr &E) {
  return E.str([&](unsigned Variable) { return S.Parameters[Variable].Name; });
}

std::string describe(const Scop &S, const Check &C) {
  // The arithmetic of addresses would tell the user nothing.
  if (C.K == Check::Kind::Overlap || C.K == Check::Kind::Data ||
      !C.Tables.empty() || (C.K == Check::Kind::Overflow && !C.Subject.empty()))
    return C.Subject;
  static const char *const Purposes[] = {
      "", "no index wraps around", "rows stay apart", "no loop is left early",
      "", "no stride is negative"};
  std::string Purpose =
      C.Subject.empty() ? Purposes[static_cast<unsigned>(C.K)] : C.Subject;
  return (Purpose.empty() ? "" : Purpose + ": ") + describe(S, C.Condition);
}

/// \p E without the limits that only keep its products from overflowing.
static Expr withoutCaps(const Expr &E) {
  if (E.isConstant() || E.kind() == Expr::Kind::Variable)
    return E;
  std::vector<Expr> Operands;
  for (const Expr &Operand : E.operands())
    Operands.push_back(withoutCaps(Operand));
  auto IsCap = [](const Expr &Own) {
    return Own.is(WorkCap) || Own.is(WorkCap * WorkCap);
  };
  if (E.kind() == Expr::Kind::Min && (IsCap(Operands[0]) || IsCap(Operands[1])))
    return Operands[IsCap(Operands[0]) ? 1 : 0];
  return Expr::make(E.kind(), std::move(Operands));
}

std::string describeWorthwhile(const Scop &S, const Expr &Condition) {
  return "the sizes are large enough to gain: " +
         describe(S, withoutCaps(Condition));
}

} // namespace polly
