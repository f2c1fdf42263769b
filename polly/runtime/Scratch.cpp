#include "polly/runtime/Scratch.h"

using namespace llvm;

namespace polly {

using loopir::BufferAlignment;

static StringRef orDefault(StringRef Name, StringRef Default) {
  return Name.empty() ? Default : Name;
}

ScratchSpace acquireScratch(Builder &B, const Options &Opts,
                            ScratchSource Source, Value *Bytes) {
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  Value *IsSmall = B.CreateICmpULE(Bytes, B.integer(StackScratchBytes));
  ScratchSpace Space{Null, Null, B.CreateStackSave()};
  if (Source == ScratchSource::Heap)
    Space.Allocation = B.valueIf(
        B.CreateNot(IsSmall),
        [&] {
          Value *Memory = nullptr;
          B.keepingErrno([&] {
            Memory = B.callExternal(
                orDefault(Opts.HostAllocate, "malloc"), B.getPtrTy(),
                B.CreateAdd(Bytes, B.integer(BufferAlignment)));
          });
          return Memory;
        },
        Null);
  Value *Padding = B.CreateAnd(
      B.CreateNeg(B.CreatePtrToInt(Space.Allocation, B.getInt64Ty())),
      BufferAlignment - 1);
  Space.Start = B.valueIf(
      IsSmall,
      [&] {
        AllocaInst *Memory = B.CreateAlloca(B.getInt8Ty(), Bytes);
        Memory->setAlignment(Align(BufferAlignment));
        return Memory;
      },
      B.CreatePtrAdd(Space.Allocation, Padding));
  return Space;
}

void releaseScratch(Builder &B, const Options &Opts,
                    const ScratchSpace &Space) {
  B.ifThen(B.CreateIsNotNull(Space.Allocation), [&] {
    B.keepingErrno([&] {
      B.callExternal(orDefault(Opts.HostFree, "free"), B.getVoidTy(),
                     Space.Allocation);
    });
  });
  B.CreateStackRestore(Space.Stack);
}

} // namespace polly
