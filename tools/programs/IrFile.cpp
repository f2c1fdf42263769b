#include "tools/programs/Idx.h"
#include "tools/programs/Program.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include <cstdio>
#include <unistd.h>

using namespace llvm;

namespace programs {

/// Addresses differ from run to run, so they are no part of a result.
static bool holdsPointer(const Type *T) {
  return T->isPointerTy() || any_of(T->subtypes(), holdsPointer);
}

/// What \p Work writes to standard output.
static absl::StatusOr<std::string>
captureOutput(const std::function<void()> &Work) {
  std::unique_ptr<FILE, int (*)(FILE *)> File(std::tmpfile(), std::fclose);
  outs().flush();
  std::fflush(stdout);
  int Terminal = File ? dup(STDOUT_FILENO) : -1;
  if (Terminal < 0)
    return absl::InternalError(
        "cannot make a temporary file for the program's output");
  dup2(fileno(File.get()), STDOUT_FILENO);
  Work();
  std::fflush(stdout);
  std::string Output(std::max<off_t>(lseek(STDOUT_FILENO, 0, SEEK_END), 0),
                     '\0');
  bool IsRead = pread(STDOUT_FILENO, Output.data(), Output.size(), 0) ==
                static_cast<ssize_t>(Output.size());
  dup2(Terminal, STDOUT_FILENO);
  close(Terminal);
  if (!IsRead)
    return absl::InternalError("cannot read the program's output back");
  return Output;
}

static absl::StatusOr<Measurement> runMain(const std::string &Contents,
                                           std::string Path,
                                           const polly::JitConfig &Config) {
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIR(MemoryBufferRef(Contents, Path), Problem, Context);
  if (!M)
    return absl::InvalidArgumentError(Path + ":" +
                                      std::to_string(Problem.getLineNo()) +
                                      ": " + Problem.getMessage().str());
  const Function *Main = M->getFunction("main");
  if (!Main || Main->isDeclaration() || !Main->getReturnType()->isIntegerTy(32))
    return absl::InvalidArgumentError(Path +
                                      ": it defines no function 'i32 @main'");
  absl::StatusOr<std::unique_ptr<polly::Jit>> Code = polly::Jit::create(Config);
  if (!Code.ok())
    return Code.status();

  Measurement Taken;
  absl::StatusOr<void *> Entry;
  Taken.CompileSeconds = secondsFor([&] {
    absl::Status Added = (*Code)->addModule(*M);
    Entry = Added.ok() ? (*Code)->lookup("main") : Added;
  });
  if (absl::Status Ready =
          Entry.ok() ? (*Code)->runConstructors() : Entry.status();
      !Ready.ok())
    return Ready;
  int Status = 0;
  char *Arguments[] = {Path.data(), nullptr};
  absl::StatusOr<std::string> Output = captureOutput([&] {
    Taken.RunSeconds = secondsFor([&] {
      Status = reinterpret_cast<int (*)(int, char **)>(*Entry)(1, Arguments);
    });
  });
  if (!Output.ok())
    return Output.status();
  Taken.Result = Taken.Report =
      *Output + "main returned " + std::to_string(Status) + "\n";
  for (const GlobalVariable &G : M->globals()) {
    if (G.isDeclaration() || !G.hasExternalLinkage() || G.isThreadLocal() ||
        holdsPointer(G.getValueType()))
      continue;
    if (absl::StatusOr<void *> Address = (*Code)->lookup(G.getName().str());
        Address.ok())
      Taken.Result.append(
          static_cast<const char *>(*Address),
          M->getDataLayout().getTypeStoreSize(G.getValueType()));
  }
  // Destructors and the handlers of atexit run now.
  Output = captureOutput([&] { Code->reset(); });
  if (!Output.ok())
    return Output.status();
  Taken.Result += *Output;
  Taken.Report += *Output;
  return Taken;
}

absl::StatusOr<Program> irFile(const std::string &Path) {
  absl::StatusOr<std::string> Contents = readFile(Path);
  if (!Contents.ok())
    return Contents.status();
  // Some editors start a text file with a byte order mark.
  StringRef Text = *Contents;
  Text.consume_front("\xef\xbb\xbf");
  return Program{Path + ": its function main",
                 [Text = Text.str(), Path](const polly::JitConfig &Config) {
                   return runMain(Text, Path, Config);
                 }};
}

} // namespace programs
