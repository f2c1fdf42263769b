#include "polly/lockstep/PrivateArrays.h"

using namespace llvm;

namespace polly::lockstep {

PrivateArrays::PrivateArrays(Builder &B, const Nest &N, Survey &Seen,
                             unsigned Lanes)
    : B(B), Lanes(Lanes), Total(B.integer(0)) {
  constexpr int64_t Absurd = int64_t(1) << 40;
  for (auto [S, Whole] : zip(N.Streams, Seen.Extents)) {
    if (!S.isScratch())
      continue;
    Value *Span = B.CreateBinaryIntrinsic(Intrinsic::umin,
                                          B.CreateSub(Whole.End, Whole.First),
                                          B.integer(Absurd));
    Arrays.push_back(
        {S, Whole, B.ceilDiv(Span, B.integer(S.ElementBytes)), Total, nullptr});
    Value *Line = B.integer(loopir::BufferAlignment);
    Total = B.CreateAdd(
        Total, B.CreateMul(B.ceilDiv(B.CreateMul(Span, B.integer(Lanes)), Line),
                           Line));
  }
  AllMarksAt = Total;
  for (Layout &Own : Arrays)
    Own.MarksAt = std::exchange(Total, B.CreateAdd(Total, Own.Elements));
}

void PrivateArrays::place(Value *Start) {
  for (Layout &Own : Arrays) {
    Own.Whole.Copies = B.CreatePtrAdd(Start, Own.CopiesAt);
    Own.Whole.Marks = B.CreatePtrAdd(Start, Own.MarksAt);
  }
  Value *Marks = B.CreatePtrAdd(Start, AllMarksAt);
  B.CreateMemSet(Marks, B.getInt8(0), B.CreateSub(Total, AllMarksAt), Align(1));
}

Value *PrivateArrays::carryValues() {
  Value *Found = B.local(B.getInt1Ty());
  B.CreateStore(B.getFalse(), Found);
  if (!Arrays.empty())
    B.repeat(
        "mark", B.CreateSub(Total, AllMarksAt),
        [&](Value *Number) {
          Value *Own =
              B.CreateLoad(B.getInt8Ty(),
                           B.CreatePtrAdd(Arrays.front().Whole.Marks, Number));
          Value *Carries = B.CreateICmpEQ(Own, B.getInt8(Written | ReadFirst));
          B.CreateStore(B.CreateOr(Carries, B.CreateLoad(B.getInt1Ty(), Found)),
                        Found);
        },
        LoopHint::Vectorize);
  return B.CreateLoad(B.getInt1Ty(), Found);
}

void PrivateArrays::forEachMarked(
    Mark Wanted, function_ref<void(Type *, Value *, Value *)> Visit) {
  for (Layout &Own : Arrays) {
    Type *T = B.getIntNTy(8 * Own.Source.ElementBytes);
    B.repeat("element", Own.Elements, [&](Value *Number) {
      Value *Seen =
          B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Own.Whole.Marks, Number));
      B.ifThen(B.CreateICmpEQ(Seen, B.getInt8(Wanted)), [&] {
        Value *Source = B.CreateGEP(T, Own.Whole.Start, Number);
        Visit(T, Source,
              B.CreateGEP(FixedVectorType::get(T, Lanes), Own.Whole.Copies,
                          Number));
      });
    });
  }
}

void PrivateArrays::copyIn() {
  forEachMarked(ReadFirst, [&](Type *T, Value *Own, Value *Copies) {
    B.CreateAlignedStore(
        B.CreateVectorSplat(Lanes, B.CreateAlignedLoad(T, Own, Align(1))),
        Copies, Align(1));
  });
}

void PrivateArrays::copyOut() {
  forEachMarked(Written, [&](Type *T, Value *Own, Value *Copies) {
    B.CreateAlignedStore(
        B.CreateAlignedLoad(T, B.CreateConstGEP1_64(T, Copies, Lanes - 1),
                            Align(1)),
        Own, Align(1));
  });
}

} // namespace polly::lockstep
