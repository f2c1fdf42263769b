#include "polly/jit/TrialCompile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace polly {

/// Whether every processor has \p F, or LLVM can do without.
static bool isPortable(const Function &F) {
  constexpr StringLiteral Families[] = {"llvm.assume",
                                        "llvm.dbg.",
                                        "llvm.debugtrap",
                                        "llvm.eh.typeid.",
                                        "llvm.expect",
                                        "llvm.experimental.noalias.",
                                        "llvm.invariant.",
                                        "llvm.lifetime.",
                                        "llvm.masked.",
                                        "llvm.mem",
                                        "llvm.prefetch",
                                        "llvm.stack",
                                        "llvm.threadlocal.",
                                        "llvm.trap",
                                        "llvm.va_",
                                        "llvm.vector.reduce.",
                                        "llvm.vector.reverse."};
  auto IsScalable = [](const Type *T) { return T->isScalableTy(); };
  if (IsScalable(F.getReturnType()) ||
      any_of(F.getFunctionType()->params(), IsScalable))
    return false;
  return isTriviallyVectorizable(F.getIntrinsicID()) ||
         F.getName().contains(".with.overflow.") ||
         // Those of Polly's own threads.
         (is_contained({"llvm.x86.sse.ldmxcsr", "llvm.x86.sse.stmxcsr"},
                       F.getName()) &&
          F.getParent()->getTargetTriple().isX86()) ||
         any_of(Families, [&](StringRef Prefix) {
           return F.getName().starts_with(Prefix);
         });
}

constexpr StringLiteral Success = "compiled";

/// Tells the parent through \p Pipe how it went. It runs none of the host's
/// handlers, which may remove the host's files.
[[noreturn]] static void compileInChild(Module &M, TargetMachine &Machine,
                                        int Pipe) {
  // Another thread may have held a lock at the fork.
  constexpr unsigned LimitSeconds = 120;
  for (int Signal : {SIGABRT, SIGALRM, SIGBUS, SIGILL, SIGSEGV, SIGTRAP})
    std::signal(Signal, SIG_DFL);
  alarm(LimitSeconds);
  auto Tell = [](void *Descriptor, const char *Message, bool) {
    _exit(write(*static_cast<int *>(Descriptor), Message,
                std::strlen(Message)) < 0);
  };
  remove_fatal_error_handler();
  install_fatal_error_handler(Tell, &Pipe);
  consumeError(orc::SimpleCompiler(Machine)(M).takeError());
  Tell(&Pipe, Success.data(), false);
  _exit(0);
}

Error checkIntrinsics(Module &M, TargetMachine &Machine) {
  SmallVector<StringRef> Doubtful;
  for (const Function &F : M)
    if (F.getIntrinsicID() != Intrinsic::not_intrinsic && !F.use_empty() &&
        !isPortable(F))
      Doubtful.push_back(F.getName());
  if (Doubtful.empty())
    return Error::success();

  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return errorCodeToError(errnoAsErrorCode());
  pid_t Child = fork();
  if (Child == 0)
    compileInChild(M, Machine, Ends[1]);
  std::error_code Problem = Child < 0 ? errnoAsErrorCode() : std::error_code();
  close(Ends[1]);
  SmallString<128> Outcome;
  consumeError(sys::fs::readNativeFileToEOF(Ends[0], Outcome));
  close(Ends[0]);
  if (Problem)
    return errorCodeToError(Problem);
  sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  if (Outcome == Success)
    return Error::success();
  return createStringError(
      M.getModuleIdentifier() + " uses an intrinsic that the processor '" +
      Machine.getTargetCPU() + "' lacks, among " + join(Doubtful, ", ") + ": " +
      (Outcome.empty() ? "LLVM's back end crashes"
                       : Outcome.str().split('\n').first));
}

} // namespace polly
