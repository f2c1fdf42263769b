#include "polly/runtime/BlockCache.h"

#include "polly/builder/Inheritance.h"
#include "polly/extract/Library.h"
#include "polly/runtime/Stripes.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace polly {

constexpr const char *CacheName = "polly.scratch.cache";
/// Sizes are powers of two, so that a block is seldom replaced. Pages that are
/// not touched cost nothing.
constexpr int64_t SmallestBlock = 1 << 18, LargestKeptBlock = 1 << 25;

/// MAP_PRIVATE | MAP_ANONYMOUS, or 0 if unknown.
static unsigned mappingFlags(const Triple &Machine) {
  if (Machine.isOSLinux())
    return Machine.isMIPS() ? 0x802 : 0x22;
  return Machine.isOSDarwin() || Machine.isOSFreeBSD() ? 0x1002 : 0;
}

/// ISO C lets a program have a variable called `mmap`, in a module that we do
/// not see.
static StringRef mmapName(const Module &M) {
  const Triple &Machine = M.getTargetTriple();
  return Machine.isOSLinux() && !Machine.isMusl() ? "mmap64" : "mmap";
}

bool hasMappedBlocks(const Module &M) {
  return mappingFlags(M.getTargetTriple()) != 0 && !isXlaModule(M);
}

bool shadowsMmap(const Module &M) {
  return any_of(
      std::array<StringRef, 2>{mmapName(M), "munmap"}, [&](StringRef Name) {
        const Function *Known = M.getFunction(Name);
        return !canCallByName(M, Name) || (Known && !Known->isDeclaration());
      });
}

static FunctionCallee mmapFunction(Builder &B) {
  Type *Int = B.getInt32Ty(), *Long = B.getInt64Ty();
  return B.weakExternal(
      mmapName(B.module()),
      FunctionType::get(B.getPtrTy(), {B.getPtrTy(), Long, Int, Int, Int, Long},
                        false));
}

static FunctionCallee munmapFunction(Builder &B) {
  return B.weakExternal(
      "munmap",
      FunctionType::get(B.getInt32Ty(), {B.getPtrTy(), B.getInt64Ty()}, false));
}

Value *hasMmap(Builder &B) {
  Value *CanMap = B.CreateIsNotNull(mmapFunction(B).getCallee());
  return B.CreateAnd(CanMap, B.CreateIsNotNull(munmapFunction(B).getCallee()));
}

static Value *sizeOf(Builder &B, Value *Block) {
  return B.CreateLoad(B.getInt64Ty(), Block);
}

static void unmap(Builder &B, Value *Block) {
  B.ifThen(B.CreateIsNotNull(Block), [&] {
    B.keepingErrno(
        [&] { B.CreateCall(munmapFunction(B), {Block, sizeOf(B, Block)}); });
  });
}

static Value *map(Builder &B, Value *Bytes) {
  constexpr unsigned ReadAndWrite = 3;
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  Value *Zeros = B.CreateBinaryIntrinsic(
      Intrinsic::ctlz,
      B.CreateSub(B.max(Bytes, B.integer(SmallestBlock)), B.integer(1)),
      B.getTrue());
  Value *Size = B.CreateSelect(
      B.CreateICmpUGT(Bytes, B.integer(LargestKeptBlock)), Bytes,
      B.CreateShl(B.integer(1), B.CreateSub(B.integer(64), Zeros)));
  Value *Block = nullptr;
  B.keepingErrno([&] {
    Block =
        B.CreateCall(mmapFunction(B),
                     {Null, Size, B.getInt32(ReadAndWrite),
                      B.getInt32(mappingFlags(B.module().getTargetTriple())),
                      B.getInt32(UINT32_MAX), B.integer(0)});
  });
  return B.valueIf(
      B.CreateICmpNE(B.CreatePtrToInt(Block, B.getInt64Ty()), B.integer(-1)),
      [&] {
        B.CreateStore(Size, Block);
        return Block;
      },
      Null);
}

static Value *swap(Builder &B, Value *Slot, Value *Block) {
  return B.CreateAtomicRMW(AtomicRMWInst::Xchg, Slot, Block, {},
                           AtomicOrdering::AcquireRelease);
}

/// Swaps \p Block, or null, into the slots in turn until it has got the other
/// of the two, and returns what it holds at the end. Each stack starts at a
/// slot of its own, so a thread mostly meets no other and gets its block back.
static Value *exchange(Builder &B, Value *Block) {
  bool Takes = isa<ConstantPointerNull>(Block);
  auto IsWanted = [&](Value *Own) {
    return Takes ? B.CreateIsNotNull(Own) : B.CreateIsNull(Own);
  };
  Value *First = ownStripe(B);
  Value *HeldCell = B.local(B.getPtrTy()), *TriesCell = B.local(B.getInt64Ty());
  B.CreateStore(Block, HeldCell);
  B.CreateStore(B.integer(0), TriesCell);
  Value *Held = nullptr, *Tries = nullptr;
  B.loopWhile(
      "slot",
      [&] {
        Held = B.CreateLoad(B.getPtrTy(), HeldCell);
        Tries = B.CreateLoad(B.getInt64Ty(), TriesCell);
        Value *HasMore = B.CreateICmpULT(Tries, B.integer(Stripes));
        return B.CreateAnd(HasMore, B.CreateNot(IsWanted(Held)));
      },
      [&] {
        Value *Slot = stripeAt(B, CacheName, B.CreateAdd(First, Tries));
        LoadInst *Seen = B.CreateLoad(B.getPtrTy(), Slot);
        Seen->setAtomic(AtomicOrdering::Monotonic);
        B.ifThen(IsWanted(Seen),
                 [&] { B.CreateStore(swap(B, Slot, Held), HeldCell); });
        B.CreateStore(B.CreateAdd(Tries, B.integer(1)), TriesCell);
      });
  return Held;
}

Value *takeMappedBlock(Builder &B, Value *Bytes) {
  Value *Block = exchange(B, ConstantPointerNull::get(B.getPtrTy()));
  Value *Size = B.valueIf(
      B.CreateIsNotNull(Block), [&] { return sizeOf(B, Block); }, B.integer(0));
  return B.valueIf(
      B.CreateICmpULT(Size, Bytes),
      [&] {
        unmap(B, Block);
        return map(B, Bytes);
      },
      Block);
}

void returnMappedBlock(Builder &B, Value *Block) {
  unmap(B, B.valueIf(
               B.CreateICmpULE(sizeOf(B, Block), B.integer(LargestKeptBlock)),
               [&] { return exchange(B, Block); }, Block));
}

bool addBlockCacheDestructor(Module &M) {
  constexpr const char *Name = "polly.scratch.unmap";
  // Elsewhere, a destructor needs symbols that a JIT may not have.
  if (!M.getNamedGlobal(CacheName) || M.getFunction(Name) ||
      !M.getTargetTriple().isOSBinFormatELF())
    return false;
  Function *Destructor = Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      Function::InternalLinkage, 0, Name, &M);
  inlineAtomics(*Destructor);
  Builder B(*Destructor);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Destructor));
  B.repeat("slot", B.integer(Stripes), [&](Value *Number) {
    unmap(B, swap(B, stripeAt(B, CacheName, Number),
                  ConstantPointerNull::get(B.getPtrTy())));
  });
  B.CreateRetVoid();
  constexpr int Ordinary = 65535;
  appendToGlobalDtors(M, Destructor, Ordinary);
  return true;
}

} // namespace polly
