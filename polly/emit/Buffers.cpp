#include "polly/emit/Buffers.h"

#include "polly/extract/LLVMVersions.h"
#include "polly/loopir/Traversal.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

using loopir::BufferId;

Buffers::Buffers(Emitter &E, const loopir::Program &P, bool InKernel)
    : E(E), P(P), InKernel(InKernel), Starts(E.Bases) {
  Starts.resize(P.Buffers.size());
  for (unsigned Number = 0; Number < P.Buffers.size(); ++Number)
    ScopeOf.emplace_back(Number < E.S.Arrays.size() ? Number : localScope());

  unsigned Count = localScope() + 1;
  // A kernel's registers and shared memory are known to be apart anyway.
  if (InKernel) {
    Count = 0;
    fill(ScopeOf, std::nullopt);
    forEachStmt(P.Body, [&](const loopir::Stmt &S) {
      if (const auto *Own = S.as<loopir::View>())
        ScopeOf[numberOf(Own->Buffer)] = Count++;
    });
  }

  LLVMContext &Context = E.B.getContext();
  MDBuilder Names(Context);
  MDNode *Domain = Names.createAnonymousAliasScopeDomain("polly");
  SmallVector<Metadata *> All;
  for (unsigned Number = 0; Number < Count; ++Number)
    All.push_back(Names.createAnonymousAliasScope(Domain));
  for (Metadata *Own : All) {
    SmallVector<Metadata *> Others(All);
    erase(Others, Own);
    Scopes.emplace_back(MDNode::get(Context, Own),
                        MDNode::get(Context, Others));
  }
}

void Buffers::define(BufferId Id, Value *Start) {
  Starts[numberOf(Id)] = Start;
}

void Buffers::define(const loopir::View &Own) {
  Value *Else = Own.Condition.is(1) ? PoisonValue::get(E.B.getPtrTy())
                                    : pointerTo(Own.Else);
  // A row's pointer may be read only if the row is.
  define(Own.Buffer, E.B.valueIf(
                         E.condition(Own.Condition),
                         [&] { return pointerTo(Own.Then); }, Else));
  if (ScopeOf[numberOf(Own.Then.Buffer)] != localScope() ||
      ScopeOf[numberOf(Own.Else.Buffer)] != localScope())
    ScopeOf[numberOf(Own.Buffer)].reset();
}

Value *Buffers::pointerTo(const loopir::Address &Place) {
  Builder &B = E.B;
  Value *Base = Starts[numberOf(Place.Buffer)];
  if (const loopir::Buffer &Table = P[Place.Buffer];
      Table.K == loopir::Buffer::Kind::Rows) {
    Value *Entry =
        B.CreatePtrAdd(Base, E.integer(Place.Subscripts[0] * Table.Strides[0] +
                                       Table.TableOffset));
    LoadInst *Row = B.CreateAlignedLoad(B.getPtrTy(), Entry, Align(1));
    annotate(Row, unwrittenScope());
    Base = Row;
  }
  Expr Offset = P.offsetOf(Place);
  unsigned Counter = Walk ? numberOf(Walk->Counter) : 0;
  Expr Slope = Walk ? Offset.slope(Counter).value_or(0) : 0;
  if (!Slope.is(0) && !isa<AllocaInst>(getUnderlyingObject(Base))) {
    // Strength reduction would try each way to group the terms of each row's
    // start. This hides them from it, and from no alias analysis. It still sees
    // the strides between neighbours, which then need no register each.
    auto [First, Gap] = relativeToNeighbour(Place);
    Base = hiddenPointer(
        B, B.CreatePtrAdd(Base,
                          E.integer(P.offsetOf(First).substitute(Counter, 0))));
    Offset = Slope * Expr::variable(Counter) + P.offsetOf(Gap);
  }
  // Accesses that differ by a constant then share all but the last step.
  if (Offset.kind() != Expr::Kind::Add || !Offset.operand(1).isConstant())
    return B.CreatePtrAdd(Base, E.integer(Offset));
  return B.CreatePtrAdd(B.CreatePtrAdd(Base, E.integer(Offset.operand(0))),
                        B.integer(Offset.operand(1).value()));
}

std::pair<loopir::Address, loopir::Address>
Buffers::relativeToNeighbour(const loopir::Address &Place) {
  for (const loopir::Address &First : Walk->Firsts) {
    if (First.Buffer != Place.Buffer)
      continue;
    loopir::Address Gap{Place.Buffer, {}};
    for (auto [Own, Other] : zip(Place.Subscripts, First.Subscripts))
      Gap.Subscripts.push_back(Own - Other);
    if (all_of(Gap.Subscripts, std::mem_fn(&Expr::isConstant)))
      return {First, Gap};
  }
  Walk->Firsts.push_back(Place);
  return {Place, {Place.Buffer, std::vector<Expr>(Place.Subscripts.size())}};
}

void Buffers::checkForHazards(Value *From, Value *To, Type *T) {
  Builder &B = E.B;
  auto Reach =
      static_cast<int64_t>(B.module().getDataLayout().getTypeStoreSize(T)) - 1;
  Value *Address = B.CreatePtrToInt(To, B.getInt64Ty()), *Span = B.integer(0);
  if (From != To) {
    Value *Other = B.CreatePtrToInt(From, B.getInt64Ty());
    Value *Low = B.CreateBinaryIntrinsic(Intrinsic::umin, Address, Other);
    Address = B.CreateBinaryIntrinsic(Intrinsic::umax, Address, Other);
    Span = B.CreateSub(Address, Low);
  }
  for (const auto &[Buffer, Bytes] : P.Hazards) {
    Value *First =
        B.CreateAdd(B.CreatePtrToInt(Starts[numberOf(Buffer)], B.getInt64Ty()),
                    E.integer(Bytes.Min - Reach));
    Value *Offset = B.CreateSub(Address, First);
    BasicBlock *Apart = B.addBlock("apart");
    B.CreateCondBr(
        B.CreateICmpULE(
            Offset,
            B.CreateAdd(E.integer(Bytes.Max - Bytes.Min + Reach), Span)),
        Otherwise, Apart,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Apart);
  }
}

Value *Buffers::zeros() {
  GlobalVariable *Zeros =
      E.B.zeroedGlobal("polly.zeros", E.B.getInt64Ty(), Align(8));
  Zeros->setConstant(true);
  return Zeros;
}

Align Buffers::alignmentOf(const loopir::MemoryAccess &Access,
                           int64_t Bytes) const {
  if (!InKernel)
    return Align(std::min<int64_t>(Access.Alignment, Bytes));
  // An element of an array with several types may be a part of the value.
  const std::vector<Expr> &Strides = P[Access.Place.Buffer].Strides;
  if (!Strides.empty() && Strides.back().isConstant())
    Bytes = std::min(Bytes, Strides.back().value());
  return Align(std::max<int64_t>(Access.Alignment, Bytes));
}

void Buffers::annotate(Instruction *Access, BufferId Id) {
  if (Invariant.count(Id))
    Access->setMetadata(LLVMContext::MD_invariant_load,
                        MDNode::get(Access->getContext(), {}));
  if (std::optional<unsigned> Scope = ScopeOf[numberOf(Id)])
    annotate(Access, *Scope);
}

void Buffers::annotateUnwritten(Instruction *Load, BufferId Id) {
  // A copy in another buffer is written after all.
  if (InKernel || numberOf(Id) >= E.S.Arrays.size())
    return annotate(Load, Id);
  annotate(Load, unwrittenScope());
}

void Buffers::annotate(Instruction *Access, unsigned Scope) {
  Access->setMetadata(LLVMContext::MD_alias_scope, Scopes[Scope].first);
  Access->setMetadata(LLVMContext::MD_noalias, Scopes[Scope].second);
}

} // namespace polly
