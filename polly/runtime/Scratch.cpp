#include "polly/runtime/Scratch.h"

#include "polly/runtime/BlockCache.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace polly {

using loopir::BufferAlignment;

static StringRef orDefault(StringRef Name, StringRef Default) {
  return Name.empty() ? Default : Name;
}

/// Its first word says whether a call has it.
static Value *staticBlock(Builder &B) {
  auto *Type = ArrayType::get(
      B.getInt8Ty(), BufferAlignment + mostBytesOf(ScratchKind::Static));
  return B.zeroedGlobal("polly.scratch.block", Type, Align(BufferAlignment));
}

static Value *takeStaticBlock(Builder &B, Value *Bytes) {
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  return B.valueIf(
      B.CreateICmpULE(Bytes, B.integer(mostBytesOf(ScratchKind::Static))),
      [&] {
        Value *WasBusy =
            B.CreateAtomicRMW(AtomicRMWInst::Xchg, staticBlock(B), B.integer(1),
                              {}, AtomicOrdering::Acquire);
        return B.CreateSelect(B.CreateIsNull(WasBusy), staticBlock(B), Null);
      },
      Null);
}

/// The buffers start at the first aligned address after the block's own.
static Value *takeBlock(Builder &B, const Options &Opts, ScratchKind Source,
                        Value *Bytes) {
  if (Source == ScratchKind::Static)
    return takeStaticBlock(B, Bytes);
  Value *Size = B.CreateAdd(Bytes, B.integer(BufferAlignment));
  Value *Block = B.local(B.getPtrTy());
  B.ifThen(
      Source == ScratchKind::Mapped ? hasMmap(B) : B.getFalse(),
      [&] { B.CreateStore(takeMappedBlock(B, Size), Block); },
      [&] {
        B.keepingErrno([&] {
          B.CreateStore(B.callExternal(orDefault(Opts.HostAllocate, "malloc"),
                                       B.getPtrTy(), Size),
                        Block);
        });
      });
  return B.CreateLoad(B.getPtrTy(), Block);
}

ScratchSpace acquireScratch(Builder &B, const Options &Opts, ScratchKind Source,
                            Value *Bytes) {
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  bool HasBlocks = Source < ScratchKind::Stack;
  Value *FitsFrame = B.CreateICmpULE(
      Bytes, B.integer(HasBlocks ? FrameScratchBytes : SmallScratchBytes));
  ScratchSpace Space{Source, Null, Null, B.CreateStackSave()};
  if (HasBlocks)
    Space.Block = B.valueIf(
        B.CreateNot(FitsFrame),
        [&] { return takeBlock(B, Opts, Source, Bytes); }, Null);
  Value *Padding =
      B.CreateSub(B.integer(BufferAlignment),
                  B.CreateAnd(B.CreatePtrToInt(Space.Block, B.getInt64Ty()),
                              BufferAlignment - 1));
  Space.Start = B.valueIf(
      FitsFrame,
      [&] {
        AllocaInst *Memory = B.CreateAlloca(B.getInt8Ty(), Bytes);
        Memory->setAlignment(Align(BufferAlignment));
        return Memory;
      },
      B.CreateSelect(B.CreateIsNull(Space.Block), Null,
                     B.CreatePtrAdd(Space.Block, Padding)));
  return Space;
}

void releaseScratch(Builder &B, const Options &Opts,
                    const ScratchSpace &Space) {
  B.ifThen(B.CreateIsNotNull(Space.Block), [&] {
    if (Space.Source == ScratchKind::Static)
      return B.CreateStore(B.integer(0), Space.Block)
          ->setAtomic(AtomicOrdering::Release);
    B.ifThen(
        Space.Source == ScratchKind::Mapped ? hasMmap(B) : B.getFalse(),
        [&] { returnMappedBlock(B, Space.Block); },
        [&] {
          B.keepingErrno([&] {
            B.callExternal(orDefault(Opts.HostFree, "free"), B.getVoidTy(),
                           Space.Block);
          });
        });
  });
  B.CreateStackRestore(Space.Stack);
}

} // namespace polly
