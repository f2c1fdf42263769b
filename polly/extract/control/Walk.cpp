#include "polly/extract/control/Walk.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/extract/prepare/ArrayAssignments.h"
#include "polly/extract/prepare/Screen.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace polly::isl;

namespace polly {

constexpr unsigned MaxDepth = 10;
constexpr int MaxDomainDisjuncts = 8;
/// New loops get bounds without floors, and test the rest in each iteration. So
/// they may idle for as long as a bound can jump.
constexpr int64_t MaxBoundJump = 128;

bool Walk::enterBlock(BasicBlock *Block) {
  if (Block == X.R.Blocks.front()) {
    Domains.Blocks[Block].Domain = X.universe(0);
    return true;
  }
  BasicBlock *Dominator = X.DT.getNode(Block)->getIDom()->getBlock();
  while (X.depthOf(X.scopeOf(Dominator)) > X.depthOf(X.scopeOf(Block)))
    Dominator = X.scopeOf(Dominator)->getLoopPreheader();
  while (X.ownLoopOf(Dominator) && !X.ownLoopOf(Dominator)->contains(Block))
    Dominator = X.ownLoopOf(Dominator)->getLoopPreheader();
  const BlockFacts *Above = Domains.factsOf(Dominator);
  if (!Above)
    return true;
  BlockFacts Facts;
  if (X.ownLoopOf(Block) && X.LI.isLoopHeader(Block)) {
    Facts.Domain = Above->Domain;
    Facts.IsCertain = false;
  } else if (Domains.alwaysReaches(Dominator, Block)) {
    Facts.Domain = Above->Domain;
    Facts.IsCertain = Above->IsCertain;
    Facts.Twin = Dominator;
  } else {
    for (BasicBlock *From : predecessors(Block)) {
      Set Arriving = Domains.arrivals(From, Block);
      if (!Arriving || Guard.isEmpty(Arriving))
        continue;
      Facts.Domain =
          Facts.Domain ? coalesce(Facts.Domain | Arriving) : Arriving;
      Facts.IsCertain &= Domains.factsOf(From)->IsCertain &&
                         !Domains.factsOf(From)->BranchesOnData;
    }
    if (!Facts.Domain)
      return true;
    if (keep(isl_set_n_basic_set, Facts.Domain) > 1)
      Facts.Domain =
          coalesce(restrictParameters(Facts.Domain, X.Model.Context));
    if (keep(isl_set_n_basic_set, Facts.Domain) > MaxDomainDisjuncts)
      return X.refuse(&Block->front(), ReasonKind::LimitExceeded,
                      "its conditions split the iterations into more than " +
                          std::to_string(MaxDomainDisjuncts) + " cases");
  }
  Domains.Blocks[Block] = std::move(Facts);
  return true;
}

bool Walk::assumeLoopRuns(const Loop *L, const LoopBound &Bound,
                          const Set &Body) {
  // Only that a size is large enough: nests whose sizes are not have no work.
  Set Needed = parametersOf(restrictParameters(Body, X.Model.Context));
  if (provenEmpty(Needed) || provenSubset(X.Model.Context, Needed))
    return true;
  SmallVector<unsigned> Sizes;
  const LoopCounter &Counter = Values.Loops.counterOf(L);
  for (const Polynomial &Limit : Bound.Limits) {
    // A loop that counts down has its size in its start.
    Polynomial Room = Limit.substitute(Counter.Symbol, Counter.First);
    for (const auto &[Product, Coefficient] : Room.terms())
      if (Coefficient > 0 && Product.size() == 1 &&
          Names.parameterOf(Product[0]) != NoIndex)
        Sizes.push_back(Names.parameterOf(Product[0]));
  }
  Set Everything = X.universe(0);
  Needed = restrictParameters(Everything, Needed);
  return all_of(Sizes, [&](unsigned Size) {
    constexpr int64_t Small = 32;
    PwAff Value = variableOn(Everything, Size);
    std::optional<int64_t> Least = constantMinimum(Needed, Value);
    return !Least || *Least > Small ||
           Guard.assume(
               parametersOf(atLeast(Value, constantOn(Everything, *Least))),
               Check::Kind::Size, L->getHeader()->getTerminator());
  });
}

/// Whether a remainder in \p Slack, which bounds the counter at \p Position,
/// moves that bound by too many iterations at once.
static bool jumpsFar(const PwAff &Slack, unsigned Position) {
  return any_of(piecesOf(Slack), [&](const std::pair<Set, Aff> &Piece) {
    auto Magnitude = [&](isl_dim_type Kind, int Number) {
      return std::abs(keep(isl_val_get_d, keep(isl_aff_get_coefficient_val,
                                               Piece.second, Kind, Number)));
    };
    double Step =
        std::max(1.0, Magnitude(isl_dim_in, static_cast<int>(Position)));
    return any_of(
        seq(std::max(0, keep(isl_aff_dim, Piece.second, isl_dim_div))),
        [&](int Floor) {
          return Magnitude(isl_dim_div, Floor) > MaxBoundJump * Step;
        });
  });
}

bool Walk::enterLoop(const Loop *L) {
  const BlockFacts *Entry = Domains.factsOf(L->getLoopPreheader());
  if (!Entry || Guard.isEmpty(Entry->Domain))
    return true;
  BasicBlock *Exiting = regularExiting(*L, X.LI);
  Instruction *Test = (Exiting ? Exiting : L->getHeader())->getTerminator();
  unsigned Depth = X.depthOf(L);
  if (Depth > MaxDepth)
    return X.refuse(Test, ReasonKind::LimitExceeded,
                    "it is more than " + std::to_string(MaxDepth) +
                        " loops deep");
  if (!Entry->IsCertain && !X.AllowsConditionalLoops)
    return X.refuse(Test, ReasonKind::DataDependentLoop,
                    "data decides whether an inner loop runs");
  std::optional<LoopBound> Bound = Values.Loops.boundOf(L);
  if (!Bound)
    return X.refuse(Test, ReasonKind::NonAffineBound,
                    "the end of a loop is no affine function of the counters "
                    "and of values that the nest leaves unchanged");

  const LoopCounter &Counter = Values.Loops.counterOf(L);
  Polynomial Now = Polynomial::term({Counter.Symbol});
  bool HasFarJump = false;
  auto NonNegative = [&](const Polynomial &P) {
    PwAff Slack = Names.toIsl(P, Depth);
    HasFarJump |= jumpsFar(Slack, Depth - 1);
    return take(isl_pw_aff_nonneg_set, Slack);
  };
  Set Started = take(isl_set_add_dims, Entry->Domain, isl_dim_set, 1) &
                NonNegative(Now - Counter.First);
  Set Body = Started, Reached = Started;
  for (const Polynomial &Limit : Bound->Limits) {
    Body = Body & NonNegative(Limit);
    Reached = Reached & NonNegative(Limit.substitute(Counter.Symbol, Now - 1));
  }
  if (HasFarJump)
    return X.refuse(Test, ReasonKind::LimitExceeded,
                    "a remainder moves the bound of a loop by more than " +
                        std::to_string(MaxBoundJump) + " iterations at once");
  Body = coalesce(Body);
  Set Header = coalesce(Reached | (Started & NonNegative(Counter.First - Now)));
  Domains.Blocks[L->getHeader()].Domain = Header;
  // If data decides whether the loop runs, its statements get a predicate.
  Domains.Blocks[L->getHeader()].IsCertain = Entry->IsCertain;
  Domains.Blocks[L->getHeader()].Twin = L->getLoopPreheader();
  Domains.Continuing[L] = Body;
  bool TestsLast = Exiting == L->getLoopLatch();
  if (!Checks.meet(Bound->Needs) ||
      !assumeLoopRuns(L, *Bound, TestsLast ? Reached : Body))
    return false;

  auto Simplest = [&](const Set &Domain) {
    return keep(isl_set_n_basic_set, Domain) == 1
               ? Domain
               : coalesce(restrictParameters(Domain, X.Model.Context));
  };
  Domains.Blocks[L->getHeader()].Domain = Simplest(Header);
  Domains.Continuing[L] = Simplest(Body);
  if (!TestsLast)
    --X.Model.Loops[Counter.Number].MaxTripCount;
  return keep(isl_set_n_basic_set, Domains.Continuing[L]) <=
             MaxDomainDisjuncts ||
         X.refuse(Test, ReasonKind::LimitExceeded,
                  "the bounds of a loop have more than " +
                      std::to_string(MaxDomainDisjuncts) + " cases");
}

/// Whether \p Test says that strides are those of contiguous arrays, as a front
/// end asks when it makes a version of a nest for that case.
bool Walk::testsForUnitStride(Value *Test) {
  Value *A = nullptr, *B = nullptr;
  const APInt *Bytes = nullptr;
  if (match(Test, m_LogicalAnd(m_Value(A), m_Value(B))))
    return testsForUnitStride(A) && testsForUnitStride(B);
  if (!match(Test,
             m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(A), m_APInt(Bytes))) ||
      !Bytes->isPowerOf2() || Bytes->ugt(16) || Bytes->getBitWidth() != 64)
    return false;
  SmallSetVector<User *, 8> Users(from_range, A->users());
  Value *Same = Values.Fixed.representative(A);
  for (BasicBlock *Block : X.R.Blocks)
    for (Instruction &I : *Block)
      if (Values.Fixed.representative(&I) == Same)
        Users.insert_range(I.users());
  // What is computed from it, short of scaling a counter.
  for (size_t Next = 0; Next < Users.size(); ++Next)
    if (User *U = Users[Next];
        isa<CastInst, BinaryOperator, MinMaxIntrinsic, GetElementPtrInst>(U) &&
        (Values.Fixed.representative(U) || isa<CastInst, MinMaxIntrinsic>(U) ||
         isa<AddOperator, SubOperator>(U)))
      Users.insert_range(U->users());
  // A flag is only ever compared, and a size is compared with a counter.
  return any_of(Users, IsaPred<BinaryOperator, GetElementPtrInst>) &&
         none_of(Users, [](const User *U) {
           return isa<ICmpInst>(U) && !isa<Constant>(U->getOperand(1));
         });
}

/// Takes two sizes for one, if that is what it means for \p Test to be \p
/// Truth.
void Walk::noteEqualities(Value *Test, bool Truth) {
  Value *A = nullptr, *B = nullptr;
  if (Truth ? match(Test, m_LogicalAnd(m_Value(A), m_Value(B)))
            : match(Test, m_LogicalOr(m_Value(A), m_Value(B)))) {
    noteEqualities(A, Truth);
    noteEqualities(B, Truth);
  } else if (match(Test,
                   m_SpecificICmp(Truth ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE,
                                  m_Value(A), m_Value(B))) &&
             A->getType()->isIntegerTy(64)) {
    // The later one goes, since the guard may be unable to load it early.
    if (!X.R.defines(A) ||
        (X.R.defines(B) &&
         X.R.precedes(*cast<Instruction>(A), *cast<Instruction>(B))))
      std::swap(A, B);
    if (Value *Same = Values.Fixed.representative(A);
        isa<LoadInst>(A) && Same != Values.Fixed.representative(B))
      Values.Equals.try_emplace(Same, B);
  }
}

void Walk::ruleOutOpaqueBlocks() {
  for (BasicBlock *Block : X.R.Blocks) {
    // The nests on both sides of a call gain more if each has its own guard.
    auto IsWorthRulingOut = [&](const Instruction &I) {
      return screenEffects(I, X.TLI) &&
             (X.scopeOf(Block) || isArrayAssignment(I));
    };
    if (X.For != Reader::Optimizer || X.RuledOut.contains(Block) ||
        none_of(*Block, IsWorthRulingOut))
      continue;
    for (BasicBlock *Side = Block; X.R.contains(Side->getSinglePredecessor());
         Side = Side->getSinglePredecessor()) {
      auto *Branch =
          dyn_cast<CondBrInst>(Side->getSinglePredecessor()->getTerminator());
      if (!Branch || !Values.Fixed.representative(Branch->getCondition()) ||
          X.ownLoopOf(Side) ||
          X.LI.getLoopFor(Side) != X.LI.getLoopFor(Branch->getParent()) ||
          Domains.regularSuccessors(Branch->getParent()).size() < 2 ||
          (X.scopeOf(Side) &&
           X.scopeOf(Side)->isLoopExiting(Branch->getParent())))
        continue;
      X.RuledOut.insert_range(
          make_filter_range(X.R.Blocks, [&](BasicBlock *Other) {
            return X.DT.dominates(Side, Other);
          }));
      noteEqualities(Branch->getCondition(), Side == Branch->getSuccessor(1));
      break;
    }
  }
}

bool Walk::ruleOutCall(CondBrInst &Branch, bool Stays) {
  size_t Before = X.Model.Guard.size();
  if (Exits.ruleOutExit(Branch, Branch.getCondition(), Stays)) {
    for (Check &Own : drop_begin(X.Model.Guard, Before))
      if (Own.K == Check::Kind::SideExit)
        Own.Subject = "the flag that guards a call is off";
    return true;
  }
  // The call says more than the test before it.
  for (BasicBlock *Block : X.R.Blocks)
    if (std::optional<Reason> Why = screenBlock(*Block, X.TLI);
        Why && X.RuledOut.contains(Block)) {
      X.Failure = std::move(Why);
      break;
    }
  return false;
}

bool Walk::visitBranch(CondBrInst &Branch) {
  BasicBlock *Block = Branch.getParent();
  const Loop *Scope = X.scopeOf(Block);
  if (Branch.getSuccessor(0) == Branch.getSuccessor(1) ||
      (Scope && regularExiting(*Scope, X.LI) == Block) ||
      is_contained(X.Counted.Steps, &Branch))
    return true;
  SmallVector<BasicBlock *, 2> Next = Domains.regularSuccessors(Block);
  if (Next.size() < 2) {
    if (Scope)
      X.Model.Loops[Values.Loops.counterOf(Scope).Number].HasSideExit = true;
    bool Stays = is_contained(Next, Branch.getSuccessor(0));
    return !Next.empty() &&
           Exits.ruleOutExit(Branch, Branch.getCondition(), Stays);
  }

  BlockFacts &Facts = Domains.Blocks[Block];
  if (bool Stays = X.RuledOut.contains(Next[1]);
      Stays || X.RuledOut.contains(Next[0])) {
    Facts.Taken = Stays ? universeOf(Facts.Domain) : emptyOf(Facts.Domain);
    return ruleOutCall(Branch, Stays);
  }
  Facts.BranchesOnData = X.ownLoopOf(Block);
  if (Facts.BranchesOnData)
    return true;
  std::optional<Condition> If =
      Values.Conditions.condition(Branch.getCondition(), Scope);
  auto LeadsToLoop = [&](BasicBlock *Side) {
    return (Side->getSinglePredecessor() ||
            !Domains.alwaysReaches(Block, Side)) &&
           any_of(X.R.Blocks, [&](BasicBlock *Other) {
             return X.LI.isLoopHeader(Other) && X.DT.dominates(Side, Other);
           });
  };
  bool IsInvariant = Values.Fixed.representative(Branch.getCondition());
  // A flag that only picks between values is cheaper as data than as a case.
  if (If && !outcomeOf(*If) && IsInvariant && none_of(Next, LeadsToLoop) &&
      !isa<CmpInst>(Branch.getCondition()))
    If.reset();
  if (!If || !Checks.canMeet(If->Needs)) {
    Facts.BranchesOnData = true;
    return true;
  }
  Facts.Taken = If->Holds;
  return Checks.meet(If->Needs) &&
         (!IsInvariant || !all_of(Next, LeadsToLoop) ||
          !testsForUnitStride(Branch.getCondition()) ||
          Guard.isEmpty(Facts.Domain & If->Holds) ||
          Guard.assume(parametersOf(If->Holds), Check::Kind::Size, &Branch));
}

bool Walk::run() {
  ruleOutOpaqueBlocks();
  Arrays.readSwappedCells();
  for (BasicBlock *Block : X.R.Blocks) {
    const Loop *Scope = X.scopeOf(Block);
    if (!(Scope && Scope->getHeader() == Block ? enterLoop(Scope)
                                               : enterBlock(Block)) ||
        X.failed())
      return false;
    if (!Domains.factsOf(Block))
      continue;
    X.Failure = screenBlock(*Block, X.TLI);
    if (!X.Failure && X.RuledOut.contains(Block))
      X.refuse(&Block->front(), ReasonKind::OpaqueCall,
               "it calls a function on both sides of a branch");
    if (X.Failure)
      return false;
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<MemIntrinsic>(&I);
      if ((isa<LoadInst, StoreInst>(I) && !Accesses.visitAccess(I)) ||
          (Call && !Accesses.visitSweep(*Call)))
        return false;
    }
    if (!isa<UncondBrInst>(Block->getTerminator()) &&
        !visitBranch(*cast<CondBrInst>(Block->getTerminator())))
      return X.refuse(Block->getTerminator(), ReasonKind::IrregularControlFlow,
                      "a branch leaves it both ways");
  }
  return Domains.factsOf(X.R.Blocks.back())
             ? Tables.finish()
             : X.refuse(nullptr, ReasonKind::IrregularControlFlow,
                        "it never ends");
}

} // namespace polly
