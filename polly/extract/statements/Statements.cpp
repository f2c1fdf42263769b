// Segments, and the effects that are the roots of their graphs.

#include "polly/extract/statements/Statements.h"

#include "polly/extract/Opcodes.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/extract/statements/OperationOrder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace polly::isl;

namespace polly {

using Kind = Operation::Kind;

StatementBuilder::Segment &StatementBuilder::addSegment(BasicBlock *Anchor,
                                                        const Set &Domain) {
  Segment &S = Segments.emplace_back();
  S.Anchor = Anchor;
  S.Number = Segments.size();
  S.Scope = X.scopeOf(Anchor);
  S.Graph.Domain = Domain;
  for (const Loop *L = S.Scope; L; L = X.parentOf(L))
    S.Graph.Loops.insert(S.Graph.Loops.begin(),
                         Values.Loops.counterOf(L).Number);
  return S;
}

/// The first block that only whole iterations of \p L run, or null.
static BasicBlock *firstOfBody(const Loop &L, const LoopInfo &LI) {
  BasicBlock *Exiting = regularExiting(L, LI);
  if (Exiting == L.getLoopLatch())
    return L.getHeader();
  if (Exiting != L.getHeader())
    return nullptr;
  return *find_if(successors(Exiting),
                  [&](const BasicBlock *Next) { return L.contains(Next); });
}

void StatementBuilder::cutSegments() {
  Segment *Current = nullptr;
  for (BasicBlock *Block : X.R.Blocks) {
    const BlockFacts *Facts = Flow.Domains.factsOf(Block);
    if (!Facts)
      continue;
    const Loop *Scope = X.scopeOf(Block);
    if (Scope && Block == firstOfBody(*Scope, X.LI)) {
      runAhead(Scope, Block);
      Current = Current == &Segments.back() ? Current : nullptr;
    }
    // A block without costly effects can run under a predicate instead.
    bool HasEffect = any_of(*Block,
                            [&](const Instruction &I) {
                              return isa<StoreInst>(I) ||
                                     opcodeOf(I, X.TLI) == Opcode::ErrnoCall;
                            }) ||
                     any_of(successors(Block), [&](const BasicBlock *Next) {
                       return X.LI.isLoopHeader(Next);
                     });
    if (!Current || Current->Scope != Scope ||
        (!X.ownLoopOf(Block) &&
         Current->Graph.Domain.get() != Facts->Domain.get() &&
         (!X.DT.dominates(Current->Anchor, Block) ||
          (HasEffect && !provenSubset(Current->Graph.Domain, Facts->Domain)))))
      Current = &addSegment(Block, Facts->Domain);
    for (Instruction &I : *Block) {
      unsigned Position = PositionOf.size() + 1;
      PositionOf[&I] = Position;
      if (auto Found = Flow.Accesses.Sweeps.find(&I);
          Found != Flow.Accesses.Sweeps.end()) {
        Segment &Own = addSegment(Block, Found->second.Domain);
        Own.Graph.Loops.push_back(Found->second.Loop);
        Own.Flat = Found->second.Elements;
        SegmentOf[&I] = &Own;
        Current = &addSegment(Block, Facts->Domain);
      } else {
        SegmentOf[&I] = Ahead.lookup_or(&I, Current);
      }
    }
    if (Scope && regularExiting(*Scope, X.LI) == Block)
      Current = nullptr;
  }
}

void StatementBuilder::addSweep(Instruction &Call) {
  const Sweep &Moved = Flow.Accesses.Sweeps[&Call];
  Segment &S = *SegmentOf[&Call];
  unsigned Value = Moved.Fill ? valueOf(S, Moved.Fill)
                              : access(S, Moved.Source, S.Anchor, {}, 1);
  access(S, Moved.Destination, S.Anchor, {Value}, 2);
}

/// Whether a loop keeps a sum in a register and also stores it in each
/// iteration, as optimized code does. One store after the loop does the same.
bool StatementBuilder::canSink(StoreInst &Store) {
  const Loop *L = X.scopeOf(&Store);
  const Reference &Own =
      Arrays.reference(Flow.Accesses.References[&Store].back());
  if (!L || regularExiting(*L, X.LI) != L->getLoopLatch() ||
      Own.Modelled.IsUncertain || Own.Address.SwapLoop ||
      !X.DT.dominates(Store.getParent(), L->getLoopLatch()) ||
      !Flow.Domains.factsOf(regularExit(*L, X.LI)) ||
      std::max(Names.depthOf(Own.Address.Value),
               Names.depthOf(Own.Address.Row)) >= X.depthOf(L))
    return false;
  for (unsigned Number = 0; Number < Arrays.size(); ++Number) {
    const Reference &Other = Arrays.reference(Number);
    if (Other.At != &Store && L->contains(Other.At) &&
        (Other.Address.Base == Own.Address.Base ||
         (Other.Modelled.IsIndirect && !Other.Reach)))
      return false;
  }
  return any_of(L->getHeader()->phis(), [&](const PHINode &Phi) {
    return Phi.getIncomingValueForBlock(L->getLoopLatch()) ==
           Store.getValueOperand();
  });
}

void StatementBuilder::addStore(StoreInst &Store) {
  Instruction *Place = &Store;
  if (canSink(Store)) {
    Place = &regularExit(*X.scopeOf(&Store), X.LI)->front();
    Arrays.reference(Flow.Accesses.References[&Store].back()).Domain =
        Flow.Domains.factsOf(Place->getParent())->Domain;
  }
  // The exit may begin with a sweep, whose segment is not the block's own.
  Segment &S = Place == &Store || !Flow.Accesses.Sweeps.contains(Place)
                   ? *SegmentOf[Place]
                   : *std::prev(find_if(Segments, [&](const Segment &Other) {
                       return &Other == SegmentOf[Place];
                     }));
  unsigned Position = PositionOf[Place] - (Place == &Store ? 0 : 1);
  for (unsigned Number : Flow.Accesses.References[&Store]) {
    std::vector<unsigned> Operands{valueOf(S, Store.getValueOperand())};
    if (Arrays.reference(Number).Modelled.IsIndirect)
      Operands.push_back(valueOf(S, Store.getPointerOperand()));
    access(S, Number, Place->getParent(), std::move(Operands), Position);
  }
}

bool StatementBuilder::addRoots(Instruction &I) {
  SaveAndRestore Own(Inside, X.ownLoopOf(I.getParent()));
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    addStore(*Store);
  } else if (Flow.Accesses.Sweeps.contains(&I)) {
    addSweep(I);
  } else if (roleOf(I, X.TLI) == Role::SetsErrno) {
    valueOf(*SegmentOf[&I], &I);
  }
  return !X.failed();
}

void StatementBuilder::addResults() {
  // What a side exit uses needs no result, since it never follows the fast
  // version.
  SmallPtrSet<const BasicBlock *, 32> Later{X.R.After};
  SmallVector<const BasicBlock *> Pending{X.R.After};
  while (!Pending.empty())
    for (const BasicBlock *Next : successors(Pending.pop_back_val()))
      if (!X.R.contains(Next) && Later.insert(Next).second)
        Pending.push_back(Next);
  auto IsLater = [&](const Use &U) {
    const auto *Phi = dyn_cast<PHINode>(U.getUser());
    return Later.contains(Phi ? Phi->getIncomingBlock(U)
                              : cast<Instruction>(U.getUser())->getParent());
  };
  Instruction *End = X.R.Blocks.back()->getTerminator();
  for (BasicBlock *Block : X.R.Blocks) {
    for (Instruction &I : *Block) {
      if (none_of(I.uses(), IsLater))
        continue;
      unsigned Array = X.addArray(Array::Kind::Result, X.nameOf(&I, "result"));
      X.Model.Arrays[Array].Type = X.typeOf(I.getType());
      X.IR.Results.emplace_back(&I, Array);
      Segment &S = *SegmentOf[End];
      scalarAccess(S, Array, valueOf(S, &I), PositionOf[End]);
    }
  }
}

bool StatementBuilder::buildGraphs() {
  cutSegments();
  for (BasicBlock *Block : X.R.Blocks)
    if (Flow.Domains.factsOf(Block) &&
        !all_of(*Block, [&](Instruction &I) { return addRoots(I); }))
      return false;
  addResults();
  while (!(UnwrittenCells.empty() && Deferred.empty()) && !X.failed()) {
    if (!Deferred.empty()) {
      Deferred.pop_back_val()();
      continue;
    }
    PHINode *Phi = UnwrittenCells.back();
    UnwrittenCells.pop_back();
    for (BasicBlock *From : Phi->blocks()) {
      if (!Flow.Domains.factsOf(From))
        continue;
      Segment &S = Ahead.contains(Phi) && X.scopeOf(Phi)->contains(From)
                       ? *Ahead[Phi]
                       : *SegmentOf[From->getTerminator()];
      scalarAccess(S, Cells[Phi],
                   valueOf(S, Phi->getIncomingValueForBlock(From)),
                   PositionOf[From->getTerminator()]);
    }
  }
  for (Segment &S : Segments)
    if (S.Scope && !Flow.Domains.factsOf(S.Scope->getHeader())->IsCertain)
      S.Graph.Gate = S.Known.lookup_or(S.Scope->getHeader(), NoIndex);
  return !X.failed();
}

Statement StatementBuilder::finish(Segment &S) {
  Statement Ordered{S.Graph.Loops, S.Graph.Domain, {}, S.Graph.Accesses};
  for (auto [A, Number] : zip(Ordered.Accesses, S.References)) {
    if (Number == NoIndex)
      continue;
    const Access &Shaped = Arrays.reference(Number).Modelled;
    A.Array = Shaped.Array;
    A.Width = Shaped.Width;
    A.MayAlias = Shaped.MayAlias;
    for (const PwAff &Subscript : Shaped.Subscripts) {
      int Missing = static_cast<int>(Ordered.Loops.size()) -
                    keep(isl_pw_aff_dim, Subscript, isl_dim_in);
      A.Subscripts.push_back(
          Missing ? take(isl_pw_aff_add_dims, Subscript, isl_dim_in, Missing)
                  : Subscript);
    }
  }
  sort(S.Ordered);
  SmallVector<unsigned> Roots(make_second_range(S.Ordered));
  Ordered.Gate = S.Graph.Gate;
  Ordered.Operations = orderOperations(S.Graph.Operations, Roots, Ordered.Gate);
  return Ordered;
}

std::vector<Statement> StatementBuilder::takeStatements() {
  std::vector<Statement> Statements;
  for (Segment &S : Segments)
    if (!S.Ordered.empty())
      Statements.push_back(finish(S));
  return Statements;
}

unsigned StatementBuilder::addTemporary(Instruction &I, const Loop *Scope) {
  unsigned Number =
      X.addArray(Array::Kind::Temporary,
                 X.nameOf(&I, "t" + std::to_string(X.Model.Arrays.size())));
  X.Model.Arrays[Number].Type = X.typeOf(I.getType());
  std::vector<unsigned> Loops;
  for (const Loop *L = Scope; L; L = X.parentOf(L))
    Loops.insert(Loops.begin(), Values.Loops.counterOf(L).Number);
  X.Model.Arrays[Number].Loops = std::move(Loops);
  return Number;
}

unsigned StatementBuilder::temporaryOf(Instruction &I, const Loop *Scope) {
  if (auto Found = Temporaries.find({&I, Scope}); Found != Temporaries.end())
    return Found->second;
  unsigned Array = Temporaries[{&I, Scope}] = addTemporary(I, Scope);
  Segment &S = *Ahead.lookup_or(&I, SegmentOf[&I]);
  SaveAndRestore<const Loop *> Outside(Inside, nullptr);
  unsigned Value = valueOf(S, &I);
  unsigned Runs = predicateOf(S, I.getParent());
  unsigned Store = scalarAccess(S, Array, Value, PositionOf[&I]);
  // Outside its own loop, a reader wants the last value that was computed.
  if (Scope != S.Scope) {
    S.Graph.Operations[Store].Predicate = Runs;
    S.Graph.Accesses[S.Graph.Operations[Store].Source].IsUncertain =
        Runs != NoIndex;
  }
  return Array;
}

/// The loop-carried value that \p Phi starts from, if it is of no further use
/// and so can hand over its cell. That makes one sum of nested or split loops.
PHINode *StatementBuilder::phiToCoalesceWith(PHINode &Phi) {
  const Loop *L = X.scopeOf(&Phi);
  auto *Earlier =
      dyn_cast<PHINode>(Phi.getIncomingValueForBlock(L->getLoopPreheader()));
  const Loop *Own = Earlier ? X.scopeOf(Earlier) : nullptr;
  if (!Own || Own->getHeader() != Earlier->getParent() ||
      Coalesced.contains(Earlier) || Ahead.contains(Earlier) ||
      !Flow.Domains.factsOf(L->getHeader())->IsCertain ||
      isInduction(*Earlier, Own))
    return nullptr;
  if (Own != X.parentOf(L) &&
      (X.parentOf(Own) != X.parentOf(L) ||
       regularExiting(*Own, X.LI) == Own->getLoopLatch()))
    return nullptr;

  SmallPtrSet<const BasicBlock *, 32> Later{L->getHeader()};
  SmallVector<const BasicBlock *> Pending{L->getHeader()};
  while (!Pending.empty())
    for (const BasicBlock *Next : successors(Pending.pop_back_val()))
      if (Next != Own->getHeader() && X.R.contains(Next) &&
          Later.insert(Next).second)
        Pending.push_back(Next);
  for (const Use &U : Earlier->uses()) {
    const auto *User = cast<Instruction>(U.getUser());
    const auto *Merge = dyn_cast<PHINode>(User);
    const BasicBlock *Block =
        Merge ? Merge->getIncomingBlock(U) : User->getParent();
    if (Later.contains(X.R.contains(Block) ? Block : X.R.Blocks.back()))
      return nullptr;
  }
  return Earlier;
}

unsigned StatementBuilder::cellOf(PHINode &Phi) {
  if (auto Found = Cells.find(&Phi); Found != Cells.end())
    return Found->second;
  PHINode *Earlier = phiToCoalesceWith(Phi);
  if (Earlier)
    Coalesced.insert(Earlier);
  unsigned Array = Earlier ? cellOf(*Earlier)
                           : addTemporary(Phi, X.parentOf(X.scopeOf(&Phi)));
  UnwrittenCells.push_back(&Phi);
  return Cells[&Phi] = Array;
}

} // namespace polly
