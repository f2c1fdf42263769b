#include "polly/loopir/Traversal.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly::loopir {

bool hasResult(const Instr &I) {
  return !I.is<Store>() && !I.is<Prefetch>() && !I.is<Trace>() &&
         !I.is<Skip>() && !I.is<Repeat>() && !I.is<While>() && !I.is<Again>() &&
         !I.is<CheckRange>();
}

bool setsErrno(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  return Op && polly::setsErrno(Op->Code);
}

bool hasRank(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  return Op && !Op->Rank.empty();
}

bool isSelect(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  return I.is<Select>() || (Op && Op->Code == Opcode::Select);
}

bool isRare(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  return Op && Op->Code == Opcode::ComplexProduct;
}

bool isSpeculatable(const Instr &I) {
  const auto *Op = std::get_if<Compute>(&I.Op);
  return Op ? infoOf(Op->Code).IsSpeculatable : hasResult(I) && !I.is<Load>();
}

bool mayAlias(const Instr &I) {
  return accessOf(I) && accessOf(I)->Overlap != Aliasing::None;
}

MemoryAccess *accessOf(Instr &I) {
  if (auto *Read = std::get_if<Load>(&I.Op))
    return Read;
  return std::get_if<Store>(&I.Op);
}

const MemoryAccess *accessOf(const Instr &I) {
  return accessOf(const_cast<Instr &>(I));
}

void forEachBody(Stmt &S, function_ref<void(Block &)> Visit) {
  std::visit(Overloaded{[&](If &Branch) {
                          Visit(Branch.Then);
                          Visit(Branch.Else);
                        },
                        [&](For &Loop) {
                          Visit(Loop.Body);
                          if (Loop.Group && Loop.Group->Inside)
                            Visit(Loop.Group->Inside->Body);
                        },
                        [&](Attempt &Own) {
                          Visit(Own.Body);
                          Visit(Own.Otherwise);
                        },
                        [&](Jam &Own) { Visit(Own.Body); },
                        [&](Vector &Own) { Visit(Own.Body); },
                        [&](Launch &Own) { Visit(Own.Body); },
                        [&](Claim &Own) { Visit(Own.Body); },
                        [&](Outline &Own) { Visit(Own.Body); },
                        [&](Kernel &Own) { Visit(Own.Body); },
                        [&](Commit &Own) { Visit(Own.Body); }, [](auto &) {}},
             S.Node);
}

void forEachBody(const Stmt &S, function_ref<void(const Block &)> Visit) {
  forEachBody(const_cast<Stmt &>(S), [&](Block &Body) { Visit(Body); });
}

void forEachExpr(Instr &I, function_ref<void(Expr &)> Visit) {
  if (MemoryAccess *Access = accessOf(I)) {
    for_each(concat<Expr>(Access->Place.Subscripts, Access->AddressTerms),
             Visit);
    return Visit(Access->LaneStride);
  }
  std::visit(
      Overloaded{[&](Index &Own) { Visit(Own.Value); },
                 [&](Ramp &Own) {
                   Visit(Own.Base);
                   Visit(Own.Stride);
                 },
                 [&](Prefetch &Own) { for_each(Own.Place.Subscripts, Visit); },
                 [&](Trace &Own) { for_each(Own.Numbers, Visit); },
                 [&](Compute &Own) { for_each(Own.Rank, Visit); },
                 [](auto &) {}},
      I.Op);
}

static void forEachExpr(Instance &Own, function_ref<void(Expr &)> Visit) {
  for_each(Own.Counters, Visit);
  for (Instr &I : Own.Code)
    forEachExpr(I, Visit);
}

void forEachExpr(Stmt &S, function_ref<void(Expr &)> Visit) {
  auto VisitRange = [&](ExprRange &Range) {
    Visit(Range.Min);
    Visit(Range.Max);
  };
  std::visit(
      Overloaded{
          [&](Instance &Own) { forEachExpr(Own, Visit); },
          [&](Let &Own) { Visit(Own.Value); },
          [&](Allocate &Own) { Visit(Own.Bytes); },
          [&](View &Own) {
            Visit(Own.Condition);
            for_each(concat<Expr>(Own.Then.Subscripts, Own.Else.Subscripts),
                     Visit);
          },
          [&](If &Branch) { Visit(Branch.Condition); },
          [&](For &Loop) {
            VisitRange(Loop.Range);
            Visit(Loop.Step);
            if (Loop.Resume)
              Visit(*Loop.Resume);
            if (Loop.Group && Loop.Group->Inside)
              VisitRange(Loop.Group->Inside->Range);
          },
          [&](Launch &Own) { Visit(Own.IsLarge); },
          [&](Claim &Own) { Visit(Own.Count); },
          [&](Kernel &Own) { Visit(Own.Blocks); },
          [&](Copy &Own) {
            for_each(Own.To.Subscripts, Visit);
            if (Own.From)
              for_each(Own.From->Subscripts, Visit);
            Visit(Own.Count);
          },
          [&](Contract &Own) {
            for (Contract::Axis &Axis : concat<Contract::Axis>(
                     Own.Rows.Axes, Own.Columns.Axes, Own.Reduction))
              VisitRange(Axis.Range);
            for_each(concat<Expr>(Own.Faces, Own.OutputFaces, Own.Rows.Faces,
                                  Own.Columns.Faces),
                     Visit);
            for (Expr *E : {&Own.Rows.PackedBytes, &Own.Columns.PackedBytes,
                            &Own.Worker, &Own.Workers, &Own.FullSteps})
              Visit(*E);
            forEachExpr(Own.Update, Visit);
          },
          [](auto &) {}},
      S.Node);
}

void forEachExpr(const Stmt &S, function_ref<void(const Expr &)> Visit) {
  forEachExpr(const_cast<Stmt &>(S), [&](Expr &E) { Visit(E); });
}

void forEachStmt(Block &Body, function_ref<void(Stmt &)> Visit) {
  for (Stmt &S : Body) {
    Visit(S);
    forEachBody(S, [&](Block &Inner) { forEachStmt(Inner, Visit); });
  }
}

void forEachStmt(const Block &Body, function_ref<void(const Stmt &)> Visit) {
  forEachStmt(const_cast<Block &>(Body), [&](Stmt &S) { Visit(S); });
}

void forEachInstr(const Block &Body, function_ref<void(const Instr &)> Visit) {
  forEachStmt(Body, [&](const Stmt &S) {
    if (const auto *Own = S.as<Instance>())
      for_each(Own->Code, Visit);
  });
}

void forEachInstance(Block &Body, function_ref<void(Instance &)> Visit) {
  forEachStmt(Body, [&](Stmt &S) {
    if (auto *Own = S.as<Instance>())
      Visit(*Own);
    else if (auto *Product = S.as<Contract>())
      Visit(Product->Update);
  });
}

bool hasInstr(const Block &Body, function_ref<bool(const Instr &)> IsWanted) {
  bool Found = false;
  forEachStmt(Body, [&](const Stmt &S) {
    Found =
        Found || (S.as<Instance>() && any_of(S.as<Instance>()->Code, IsWanted));
  });
  return Found;
}

void rewrite(Block &Body, function_ref<bool(Stmt &, Block &)> Rewrite) {
  Block New;
  New.reserve(Body.size());
  for (Stmt &S : Body) {
    forEachBody(S, [&](Block &Inner) { rewrite(Inner, Rewrite); });
    if (!Rewrite(S, New))
      New.push_back(std::move(S));
  }
  Body = std::move(New);
}

void substitute(Instr &I, VarId Variable, const Expr &Value) {
  forEachExpr(I, [&](Expr &E) { E = E.substitute(numberOf(Variable), Value); });
}

void substitute(Instance &Own, VarId Variable, const Expr &Value) {
  forEachExpr(Own,
              [&](Expr &E) { E = E.substitute(numberOf(Variable), Value); });
}

void substitute(Block &Body, VarId Variable, const Expr &Value) {
  forEachStmt(Body, [&](Stmt &S) {
    forEachExpr(S,
                [&](Expr &E) { E = E.substitute(numberOf(Variable), Value); });
  });
}

void renameOperands(Instr &I, ArrayRef<ValueId> Renamed) {
  for (ValueId &Operand : I.Operands)
    Operand = Renamed[numberOf(Operand)];
  if (I.Predicate)
    I.Predicate = Renamed[numberOf(*I.Predicate)];
}

Block loopsOf(const Contract &K) {
  Expr IsInside = 1;
  for (const Expr &Face : K.Faces)
    IsInside = IsInside && atLeast(Face, 0);
  Block Nest{If{IsInside, {K.Update}}};
  for (const auto *Axes : {&K.Reduction, &K.Columns.Axes, &K.Rows.Axes})
    for (const Contract::Axis &Axis : reverse(*Axes))
      Nest = {For{Axis.Counter,
                  Axis.Range,
                  1,
                  Nest,
                  LoopHint::Final,
                  {},
                  Axes != &K.Reduction}};
  return Nest;
}

bool controlUses(const Stmt &S, VarId Variable) {
  bool Uses = false;
  if (!S.as<Instance>())
    forEachExpr(S, [&](const Expr &E) { Uses |= E.uses(numberOf(Variable)); });
  forEachBody(S,
              [&](const Block &Body) { Uses |= controlUses(Body, Variable); });
  return Uses;
}

bool controlUses(const Block &Body, VarId Variable) {
  return any_of(Body, [&](const Stmt &S) { return controlUses(S, Variable); });
}

} // namespace polly::loopir
