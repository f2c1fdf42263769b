#include "polly/driver/Restrictions.h"

#include "polly/emit/Offload.h"
#include "polly/extract/Exactness.h"
#include "polly/extract/Library.h"
#include "polly/extract/Markers.h"
#include "polly/extract/prepare/Region.h"
#include "polly/extract/prepare/Screen.h"
#include "polly/runtime/BlockCache.h"
#include "polly/runtime/Threads.h"
#include "polly/runtime/Trials.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace polly {

static bool isTurnedOff(const Loop &L, StringRef Property) {
  return getOptionalBoolLoopAttribute(&L, Property) == false;
}

bool forbidsVectors(const Loop &L) {
  // XLA's helper marks each loop that it makes around others.
  if (!L.isInnermost() && isXlaModule(*L.getHeader()->getModule()))
    return false;
  return isTurnedOff(L, "llvm.loop.vectorize.enable") ||
         getOptionalIntLoopAttribute(&L, "llvm.loop.vectorize.width") == 1;
}

/// At -O1 and under -fno-unroll-loops, clang marks every loop of a module as
/// the pragma does. That says nothing about one loop.
static bool marksEveryLoop(const Module &M) {
  constexpr unsigned MostBlocks = 2000;
  unsigned Blocks = 0;
  for (const Function &F : M) {
    for (const BasicBlock &Block : F) {
      if (F.hasFnAttribute(GeneratedAttribute) || ++Blocks > MostBlocks)
        break;
      MDNode *Properties =
          Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
      if (Properties &&
          !findOptionMDForLoopID(Properties, "llvm.loop.unroll.disable"))
        return false;
    }
  }
  return true;
}

bool forbidsUnrolling(const Loop &L) {
  // XLA marks its outer loops, which forbids nothing.
  return getBooleanLoopAttribute(&L, "llvm.loop.unroll_and_jam.disable") ||
         (L.isInnermost() &&
          hasUnrollTransformation(&L) == TM_SuppressedByUser &&
          !marksEveryLoop(*L.getHeader()->getModule()));
}

/// Whether \p F looks like a function that is given to signal or sigaction.
static bool isSignalHandler(const Function &F) {
  const Module &M = *F.getParent();
  return F.getReturnType()->isVoidTy() &&
         (F.arg_size() == 1 || F.arg_size() == 3) &&
         F.getArg(0)->getType()->isIntegerTy(32) && F.hasAddressTaken() &&
         any_of(std::array{"signal", "sigaction", "sigset", "bsd_signal",
                           "__sysv_signal"},
                [&](const char *Name) { return M.getFunction(Name); });
}

constexpr const char *SignalHandler = "a signal handler";

/// What \p F, or a caller in its module, is that must not wait for a lock; or
/// null.
static const char *nonBlockingContextOf(const Function &F) {
  constexpr size_t MaxCallers = 256;
  SetVector<const Function *> Callers;
  Callers.insert(&F);
  const char *Found = nullptr;
  for (size_t Place = 0; Place < std::min(Callers.size(), MaxCallers);
       ++Place) {
    const Function &Caller = *Callers[Place];
    if (Caller.hasFnAttribute(Attribute::SanitizeRealtime))
      return "a real-time function";
    if (Caller.getCallingConv() == CallingConv::X86_INTR ||
        Caller.hasFnAttribute("interrupt"))
      return "an interrupt handler";
    if (isSignalHandler(Caller))
      Found = SignalHandler;
    for (const User *U : Caller.users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Callers.insert(Call->getFunction());
  }
  return Found;
}

bool mustNotWait(const Function &F) { return nonBlockingContextOf(F); }

static bool hasLibrary(const Job &J) {
  const Triple &Machine = J.Host.getParent()->getTargetTriple();
  return !Machine.isUEFI() && Machine.getOSName() != "none" &&
         Machine.getVendorName() != "none" && J.Facts.TLI.has(LibFunc_malloc) &&
         J.Facts.TLI.has(LibFunc_free);
}

/// Why the function cannot call the allocator; or null.
static const char *whyNoHeap(const Job &J, bool IsAsked) {
  const Module &M = *J.Host.getParent();
  const Options &Opts = J.Log.Opts;
  if (Opts.HostAllocate.empty() != Opts.HostFree.empty())
    return "-polly-host-allocate and -polly-host-free need each other";
  if (!Opts.HostAllocate.empty())
    return canCallByName(M, Opts.HostAllocate) &&
                   canCallByName(M, Opts.HostFree)
               ? nullptr
               : "the module has other uses for the names of the host's "
                 "allocator";
  if (!canCallByName(M, "malloc") || !canCallByName(M, "free"))
    return "the module has another 'malloc' or 'free'";
  if (IsAsked)
    return nullptr;
  for (const char *Name : {"malloc", "free"})
    if (const Function *Own = M.getFunction(Name); Own && !Own->isDeclaration())
      return "the module defines the allocator";
  return hasLibrary(J) ? nullptr : "there may be no C library";
}

static std::optional<Reason> checkDistribution(const BoundScop &Modelled) {
  for (const auto &[Number, Source] : Modelled.IR.Loops) {
    const Loop &L = *Source.first;
    if (isTurnedOff(L, "llvm.loop.distribute.enable") &&
        count_if(Modelled.Model.Statements, [Own = Number](const Statement &S) {
          return is_contained(S.Loops, Own);
        }) > 1)
      return reasonAt(
          L.getLoopLatch()->getTerminator(), ReasonKind::Excluded,
          "the pragma distribute(disable) keeps the statements of a "
          "loop together");
  }
  return std::nullopt;
}

std::vector<std::string> withholdPermissions(const Job &J,
                                             Permissions &Allowed) {
  const Options &Opts = J.Log.Opts;
  std::vector<std::string> Clauses;
  auto Withhold = [&](bool &Permission, const char *What, const char *Why) {
    if (Why && std::exchange(Permission, false))
      Clauses.push_back(formatv("no {0} ({1})", What, Why));
  };

  const char *NoFloat = J.Host.hasFnAttribute(Attribute::NoImplicitFloat)
                            ? "the attribute noimplicitfloat"
                            : nullptr;
  Withhold(Allowed.Vectors, "vectors", NoFloat);

  const char *NonBlocking = nonBlockingContextOf(J.Host);
  // Without a C library, nothing shows that the counter may be read.
  Allowed.Clock = Opts.Adaptive && !Opts.TraceStatements &&
                  !Opts.TraceAccesses &&
                  (!NonBlocking || NonBlocking == SignalHandler) &&
                  hasLibrary(J) && hasCycleCounter(*J.Host.getParent());
  Allowed.Trials =
      Allowed.Clock && hasOneResult(J.R.Blocks.getArrayRef(), J.Facts.TLI);
  if (Opts.Parallel) {
    Withhold(Allowed.Threads, "threads", NonBlocking ? NonBlocking : NoFloat);
    Withhold(Allowed.Threads, "threads",
             whyNoThreads(*J.Host.getParent(), Opts));
  }

  if (Opts.offloads()) {
    Withhold(Allowed.Device, "GPU", NonBlocking ? NonBlocking : NoFloat);
    Withhold(Allowed.Device, "GPU", whyNoDevice(*J.Host.getParent()));
    if (Opts.TraceStatements || Opts.TraceAccesses)
      Withhold(Allowed.Device, "GPU", "a kernel cannot print a trace");
  }

  if (Opts.Scratch == ScratchSource::Stack ||
      Opts.Scratch == ScratchSource::None) {
    Allowed.Scratch = Opts.Scratch == ScratchSource::Stack ? ScratchKind::Stack
                                                           : ScratchKind::None;
    return Clauses;
  }
  bool AsksForHeap = Opts.Scratch == ScratchSource::Heap;
  bool Maps = !AsksForHeap && Opts.HostAllocate.empty() &&
              hasMappedBlocks(*J.Host.getParent());
  bool Allocates = true;
  Withhold(Allocates, "heap",
           NonBlocking && !(Maps && NonBlocking == SignalHandler)
               ? NonBlocking
               : whyNoHeap(J, AsksForHeap));
  if (Maps && shadowsMmap(*J.Host.getParent()))
    Withhold(Allocates, "heap", "the module has another 'mmap' or 'munmap'");
  Allowed.Scratch = ScratchKind::Static;
  if (Allocates)
    Allowed.Scratch = Maps ? ScratchKind::Mapped : ScratchKind::Heap;
  return Clauses;
}

Result<std::vector<std::string>> applyRestrictions(const Job &J,
                                                   BoundScop &Modelled) {
  if (std::optional<Reason> Why = checkDistribution(Modelled))
    return *Why;
  std::vector<std::string> Clauses;
  for (const auto &[Number, Source] : Modelled.IR.Loops) {
    const Loop &L = *Source.first;
    SourceLoop &Own = Modelled.Model.Loops[Number];
    Own.HasNoLanes = forbidsVectors(L);
    Own.HasNoVectors = Own.HasNoLanes && L.isInnermost();
    Own.HasNoUnrolling = forbidsUnrolling(L);
    if (Own.HasNoLanes)
      Clauses.push_back(
          formatv("no vectors {0} loop '{1}' (the pragma vectorize(disable))",
                  Own.HasNoVectors ? "in" : "along", Own.Name));
    if (Own.HasNoUnrolling)
      Clauses.push_back(formatv(
          "no unrolling in loop '{0}' (the pragma unroll(disable))", Own.Name));
  }
  append_range(Clauses, withholdPermissions(J, Modelled.Model.Allowed));
  return Clauses;
}

} // namespace polly
