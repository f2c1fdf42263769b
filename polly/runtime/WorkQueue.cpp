#include "polly/runtime/WorkQueue.h"

#include "polly/extract/Library.h"

using namespace llvm;

namespace polly {

/// The values of omp_sched_t.
constexpr int64_t StaticSchedule = 1, DynamicSchedule = 2, GuidedSchedule = 3;

WorkQueue::WorkQueue(Builder &B, const Options &Opts)
    : B(B),
      Schedule(B.integer(StaticSchedule + static_cast<int>(Opts.Sharing))),
      Chunk(B.integer(Opts.ChunkSize)), Claimed(B.local(B.getInt64Ty())) {
  B.CreateStore(B.integer(0), Claimed);
  if (Opts.Sharing != Scheduling::Runtime)
    return;
  Type *Int32 = B.getInt32Ty(), *Int64 = B.getInt64Ty();
  Value *Kind = B.local(Int32), *Size = B.local(Int32);
  // A program's own stub may leave them as they are. Any values are safe.
  B.CreateStore(B.getInt32(StaticSchedule), Kind);
  B.CreateStore(B.getInt32(1), Size);
  if (canCallByName(B.module(), "omp_get_schedule"))
    B.keepingErrno([&] {
      B.callExternal("omp_get_schedule", B.getVoidTy(), {Kind, Size});
    });
  // The high bits are modifiers.
  Schedule = B.CreateAnd(B.CreateZExt(B.CreateLoad(Int32, Kind), Int64), 0xff);
  Chunk = B.max(B.CreateSExt(B.CreateLoad(Int32, Size), Int64), B.integer(1));
}

void WorkQueue::drain(Value *Count, Value *Workers,
                      function_ref<void(Value *, Value *)> Body) const {
  Value *One = B.integer(1);
  Value *IsGuided = B.CreateICmpEQ(Schedule, B.integer(GuidedSchedule));
  Value *Fixed = B.valueIf(
      B.CreateAnd(B.CreateICmpNE(Schedule, B.integer(DynamicSchedule)),
                  B.CreateICmpEQ(Chunk, One)),
      [&] { return B.ceilDiv(B.max(Count, One), Workers); }, Chunk);
  auto Shrinking = [&] {
    LoadInst *Taken = B.CreateLoad(B.getInt64Ty(), Claimed);
    Taken->setAtomic(AtomicOrdering::Monotonic);
    return B.max(
        B.CreateSDiv(B.CreateSub(Count, Taken), B.CreateShl(Workers, 1)),
        Chunk);
  };
  Value *First = nullptr, *Size = nullptr;
  B.loopWhile(
      "chunk",
      [&] {
        Size = B.valueIf(IsGuided, Shrinking, Fixed);
        First = B.CreateAtomicRMW(AtomicRMWInst::Add, Claimed, Size, {},
                                  AtomicOrdering::Monotonic);
        return B.CreateICmpSLT(First, Count);
      },
      [&] {
        Body(First, B.CreateSub(B.min(B.CreateAdd(First, Size), Count), One));
      });
}

} // namespace polly
