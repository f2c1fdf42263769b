#include "polly/lockstep/Inspector.h"

using namespace llvm;

namespace polly::lockstep {

namespace {

/// The least and the greatest of the unsigned numbers that it is shown.
class Hull {
public:
  explicit Hull(Builder &B)
      : B(B), Least(B.local(B.getInt64Ty())), Most(B.local(B.getInt64Ty())) {
    B.CreateStore(B.integer(-1), Least);
    B.CreateStore(B.integer(0), Most);
  }
  void add(Value *Start, int64_t Bytes) {
    Value *End = B.CreateAdd(Start, B.integer(Bytes));
    B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::umin, load(Least), Start),
                  Least);
    B.CreateStore(B.CreateBinaryIntrinsic(Intrinsic::umax, load(Most), End),
                  Most);
  }
  Value *first() {
    Value *Start = load(Least);
    return B.CreateBinaryIntrinsic(Intrinsic::umin, Start, end());
  }
  Value *end() { return load(Most); }

private:
  Value *load(Value *Cell) { return B.CreateLoad(B.getInt64Ty(), Cell); }

  Builder &B;
  Value *Least, *Most;
};

/// Gathers the accesses of each block by their leaders.
class Inspector : public IterationCopier {
public:
  Inspector(Builder &B, const Nest &N) : IterationCopier(B, N, B.integer(0)) {}

protected:
  /// The ends of ranges of bytes, by their starts.
  using Ranges = std::map<int64_t, int64_t>;
  struct Group {
    Ranges All, Written, ReadFirst;
  };
  using Key = std::pair<unsigned, Value *>;

  void visit(Instruction &I) override {
    auto Found = N.Places.find(&I);
    if (Found == N.Places.end())
      return;
    const Place &Where = Found->second;
    Group &Own = Groups[{Where.Stream, Where.Leader}];
    int64_t End = Where.Offset + Where.Bytes;
    int64_t &Longest = Own.All.try_emplace(Where.Offset, End).first->second;
    Longest = std::max(Longest, End);
    if (isa<StoreInst>(I))
      Own.Written[Where.Offset] = End;
    else if (!Own.Written.count(Where.Offset))
      Own.ReadFirst[Where.Offset] = End;
  }

  /// Calls \p Visit with the address and the length of each run of \p Bytes.
  void forEachRun(const Key &At, const Ranges &Bytes,
                  function_ref<void(Value *, int64_t)> Visit) {
    for (auto Next = Bytes.begin(); Next != Bytes.end();) {
      auto [Start, End] = *Next;
      for (; Next != Bytes.end() && Next->first <= End; ++Next)
        End = std::max(End, Next->second);
      Visit(B.CreateAdd(B.CreatePtrToInt(scalarOf(At.second), B.getInt64Ty()),
                        B.integer(Start)),
            End - Start);
    }
  }

  MapVector<Key, Group> Groups;
};

class Surveyor : public Inspector {
public:
  Surveyor(Builder &B, const Nest &N)
      : Inspector(B, N), Accesses(B.local(B.getInt64Ty())) {
    B.CreateStore(B.integer(0), Accesses);
    for (size_t Left = N.Streams.size(); Left > 0; --Left)
      Hulls.emplace_back(B);
    for (const auto &Key : make_first_range(N.NarrowIndices))
      Indices.emplace(Key, Hull(B));
    for (BasicBlock *Block : N.Blocks)
      for (Instruction &I : *Block)
        if (N.Invariants.lookup(&I) == &I)
          B.CreateStore(Constant::getNullValue(I.getType()),
                        Cells[&I] = B.local(I.getType()));
  }

  Value *Accesses;
  std::vector<Hull> Hulls;
  /// Of the narrow indices, counted from the least value of their type.
  std::map<std::pair<Value *, Extension>, Hull> Indices;
  /// By invariant. One that the iteration skips is never used.
  MapVector<const Value *, Value *> Cells;

private:
  void visit(Instruction &I) override {
    Inspector::visit(I);
    if (const Instruction *First = N.Invariants.lookup(&I))
      B.CreateStore(scalarOf(&I), Cells[First]);
    if (isa<PHINode>(I))
      Phis.push_back(&I);
    else
      noteIndex(I);
  }

  void noteIndex(Instruction &I) {
    for (Extension Widened : {Extension::Signed, Extension::Unsigned}) {
      auto Found = Indices.find({&I, Widened});
      if (Found == Indices.end())
        continue;
      Value *Own = B.CreateFreeze(scalarOf(&I));
      if (Widened == Extension::Signed)
        Own = B.CreateXor(
            Own, APInt::getSignMask(I.getType()->getIntegerBitWidth()));
      Found->second.add(B.CreateZExt(Own, B.getInt64Ty()), 1);
    }
  }

  void finishBlock() override {
    for (Instruction *Phi : std::exchange(Phis, {}))
      noteIndex(*Phi);
    size_t Count = 0;
    for (const Group &Own : make_second_range(Groups))
      Count += Own.All.size();
    if (Count > 0)
      B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Accesses),
                                B.getInt64(Count)),
                    Accesses);
    for (auto &[At, Own] : std::exchange(Groups, {})) {
      int64_t End = max_element(Own.All, less_second())->second;
      forEachRun(At, {{Own.All.begin()->first, End}},
                 [&Whole = Hulls[At.first]](Value *Start, int64_t Bytes) {
                   Whole.add(Start, Bytes);
                 });
    }
  }

  /// Of the current block. Nothing may come between them.
  SmallVector<Instruction *> Phis;
};

Value *evaluate(Builder &B, const Nest &N, const Survey &Seen,
                const Polynomial &P) {
  Value *Sum = B.integer(0);
  for (const auto &[Product, Coefficient] : P.terms()) {
    Value *Term = B.integer(Coefficient);
    for (unsigned Factor : Product) {
      auto [Source, Widened] = N.Symbols[Factor];
      Value *Own = N.defines(Source) ? Seen.Invariants.at(Source) : Source;
      Term =
          B.CreateMul(Term, B.CreateIntCast(B.CreateFreeze(Own), B.getInt64Ty(),
                                            Widened == Extension::Signed));
    }
    Sum = B.CreateAdd(Sum, Term);
  }
  return Sum;
}

Value *magnitude(Builder &B, Value *V) {
  return B.CreateSelect(B.CreateIsNeg(V), B.CreateNeg(V), V);
}

/// Lanes are apart if, modulo some period, each keeps within its stride, and
/// all of them fit the period. It is the least larger stride of an inner loop.
class WriteInspector : public Inspector {
public:
  WriteInspector(Builder &B, const Nest &N, const Survey &Seen)
      : Inspector(B, N), Seen(Seen), Misalignment(B.local(B.getInt64Ty())) {
    Known = Seen.Invariants;
    B.CreateStore(B.integer(0), Misalignment);
    for (auto [Number, S] : enumerate(N.Streams)) {
      if (!S.IsWritten || S.isScratch())
        continue;
      Value *Stride = magnitude(B, Seen.Extents[Number].Stride);
      Value *Period = B.integer(int64_t(1) << 62);
      for (const Polynomial &Inner : S.InnerStrides) {
        Value *Own = magnitude(B, evaluate(B, N, Seen, Inner));
        Value *IsLarger = B.CreateICmpUGT(Own, Stride);
        Period = B.CreateSelect(
            B.CreateAnd(IsLarger, B.CreateICmpULT(Own, Period)), Own, Period);
      }
      Bands.try_emplace(Number, Band{Stride, Period, Hull(B)});
    }
  }

  Value *areLanesApart(unsigned Lanes) {
    Value *Apart = B.CreateIsNull(B.CreateLoad(B.getInt64Ty(), Misalignment));
    for (Band &Own : make_second_range(Bands)) {
      Value *End = Own.Residues.end();
      Value *Width = B.CreateSub(End, Own.Residues.first());
      Value *Room = B.CreateUDiv(Own.Period, B.integer(Lanes));
      Apart = B.CreateAnd({Apart, B.CreateICmpULE(Width, Own.Stride),
                           B.CreateICmpULE(Own.Stride, Room)});
    }
    return Apart;
  }

private:
  struct Band {
    Value *Stride, *Period;
    Hull Residues;
  };

  void mark(const Key &At, const Ranges &Bytes, Mark What) {
    const Extent &Whole = Seen.Extents[At.first];
    int64_t Size = N.Streams[At.first].ElementBytes;
    forEachRun(At, Bytes, [&](Value *Start, int64_t Length) {
      Value *Offset = B.CreateSub(Start, Whole.First);
      Value *Odd = B.CreateURem(Offset, B.integer(Size));
      B.CreateStore(B.CreateOr(Odd, B.CreateLoad(B.getInt64Ty(), Misalignment)),
                    Misalignment);
      Value *First =
          B.CreatePtrAdd(Whole.Marks, B.CreateUDiv(Offset, B.integer(Size)));
      // Words that overlap at the end cover any length.
      int64_t Count = Length / Size;
      auto Word = static_cast<int64_t>(
          std::min<uint64_t>(bit_floor<uint64_t>(Count), 8));
      Type *T = B.getIntNTy(8 * Word);
      Constant *Ones =
          ConstantInt::get(T, APInt::getSplat(8 * Word, APInt(8, Written)));
      for (int64_t Done = 0; Done < Count; Done += Word) {
        Value *Pointer =
            B.CreatePtrAdd(First, B.integer(std::min(Done, Count - Word)));
        Value *Old = B.CreateAlignedLoad(T, Pointer, Align(1));
        Value *New = What == Written
                         ? Ones
                         : B.CreateShl(B.CreateAnd(B.CreateNot(Old), Ones), 1);
        B.CreateAlignedStore(B.CreateOr(Old, New), Pointer, Align(1));
      }
    });
  }

  void finishBlock() override {
    for (auto &[At, Own] : Groups) {
      if (N.Streams[At.first].isScratch())
        mark(At, Own.ReadFirst, ReadFirst);
      if (auto Found = Bands.find(At.first); Found != Bands.end())
        forEachRun(At, Own.All,
                   [&, First = Seen.Extents[At.first].First](Value *Start,
                                                             int64_t Bytes) {
                     Band &Lane = Found->second;
                     Value *Offset =
                         B.CreateAdd(B.CreateSub(Start, First), Lane.Stride);
                     Lane.Residues.add(B.CreateURem(Offset, Lane.Period),
                                       Bytes);
                   });
    }
    for (auto &[At, Own] : std::exchange(Groups, {}))
      if (N.Streams[At.first].isScratch())
        mark(At, Own.Written, Written);
  }

  const Survey &Seen;
  Value *Misalignment;
  /// By stream.
  std::map<unsigned, Band> Bands;
};

/// Runs the loop's own test until it fails.
Value *countIterations(Builder &B, const Nest &N, const Survey &Seen) {
  BranchInst *Exit = N.exitBranch();
  Value *Cell = B.local(B.getInt64Ty());
  B.CreateStore(B.integer(0), Cell);
  Value *Number = nullptr;
  B.loopWhile(
      "count",
      [&] {
        Number = B.CreateLoad(B.getInt64Ty(), Cell);
        IterationCopier Test(B, N, Number);
        Test.Known = Seen.Invariants;
        Value *Taken = Test.recompute(Exit->getCondition());
        return N.L->contains(Exit->getSuccessor(0)) ? Taken
                                                    : B.CreateNot(Taken);
      },
      [&] { B.CreateStore(B.CreateNSWAdd(Number, B.integer(1)), Cell); });
  return B.CreateAdd(Number,
                     B.integer(Exit->getParent() == N.L->getLoopLatch()));
}

} // namespace

Survey survey(Builder &B, const Nest &N, BasicBlock *IfNone) {
  Surveyor First(B, N);
  First.run(IfNone);
  Survey Seen;
  for (auto [Invariant, Cell] : First.Cells)
    Seen.Invariants[Invariant] = B.CreateLoad(Invariant->getType(), Cell);
  for (auto [S, Whole] : zip(N.Streams, First.Hulls)) {
    Extent &Own = Seen.Extents.emplace_back(
        Extent{Whole.first(), Whole.end(), evaluate(B, N, Seen, S.Stride)});
    Value *Base = N.defines(S.Base) ? Seen.Invariants[S.Base] : S.Base;
    Own.Start = B.CreatePtrAdd(
        Base, B.CreateSub(Own.First, B.CreatePtrToInt(Base, B.getInt64Ty())));
  }
  Seen.Accesses = B.CreateLoad(B.getInt64Ty(), First.Accesses);
  Seen.Count = countIterations(B, N, Seen);
  Seen.NothingWraps = B.getTrue();
  for (const auto &[Key, Index] : N.NarrowIndices) {
    Hull &Own = First.Indices.at(Key);
    Value *Travel = evaluate(B, N, Seen, Index.Stride);
    Value *IsSmall = B.CreateICmpULT(
        B.CreateOr(magnitude(B, Travel), Seen.Count), B.integer(INT32_MAX));
    Travel = B.CreateMul(Travel, B.CreateSub(Seen.Count, B.integer(1)));
    Value *Least = B.CreateAdd(Own.first(), B.min(Travel, B.integer(0)));
    Value *End = B.CreateAdd(Own.end(), B.max(Travel, B.integer(0)));
    int64_t Values = int64_t(1) << Key.first->getType()->getIntegerBitWidth();
    Value *Fits =
        B.CreateAnd({IsSmall, B.CreateICmpSGE(Least, B.integer(-Index.Below)),
                     B.CreateICmpSLE(End, B.integer(Values - Index.Above))});
    Seen.NothingWraps = B.CreateAnd(
        Seen.NothingWraps, B.CreateOr(Fits, B.CreateIsNull(Own.end())));
  }
  return Seen;
}

Value *inspectWrites(Builder &B, const Nest &N, const Survey &Seen,
                     unsigned Lanes) {
  WriteInspector Second(B, N, Seen);
  Second.run();
  return Second.areLanesApart(Lanes);
}

} // namespace polly::lockstep
