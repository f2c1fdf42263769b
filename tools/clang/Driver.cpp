// clang's own driver. It takes headers, runtimes and the assembler from the
// installed clang, and compiles with this program.

#include "clang/Driver/Driver.h"
#include "polly/Flags.h"
#include "tools/clang/Compiler.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Tool.h"
#include "clang/Driver/ToolChain.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Options/Options.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Object/SymbolicFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace clang::driver;

namespace {

bool isPollyFlag(StringRef Word) {
  return Word.starts_with("-") && Word.split('=').first.contains("polly");
}

/// Builds pass their compile flags to the link too, where -Werror would turn an
/// unused one into a failure.
SmallVector<const char *> withQuietFlags(ArrayRef<const char *> Given) {
  SmallVector<const char *> Words;
  for (size_t Place = 0; Place < Given.size(); ++Place) {
    StringRef Word = Given[Place];
    if (Word == "-mllvm" && Place + 1 < Given.size() &&
        isPollyFlag(Given[Place + 1]) && StringRef(Words.back()) != "-Xclang")
      Words.append({"--start-no-unused-arguments", "-mllvm", Given[++Place],
                    "--end-no-unused-arguments"});
    else
      Words.push_back(Given[Place]);
  }
  return Words;
}

/// Other programs have LLVM's own Polly, or none.
opt::ArgStringList withoutPollyFlags(const opt::ArgStringList &Given) {
  opt::ArgStringList Kept;
  for (const char *Word : Given) {
    StringRef Forwarded = Word;
    if (!Kept.empty() && StringRef(Kept.back()) == "-mllvm" &&
        isPollyFlag(Word))
      Kept.pop_back();
    else if (!Forwarded.consume_front("-plugin-opt=") ||
             !isPollyFlag(Forwarded))
      Kept.push_back(Word);
  }
  return Kept;
}

bool needsCXXRuntime(const InputInfo &Input) {
  auto Contents = MemoryBuffer::getFile(Input.getFilename());
  if (!Contents)
    return false;
  LLVMContext Context;
  auto Object = expectedToOptional(object::SymbolicFile::createSymbolicFile(
      **Contents, file_magic::unknown, &Context));
  return Object &&
         any_of((*Object)->symbols(), [](const object::BasicSymbolRef &Symbol) {
           std::string Name;
           raw_string_ostream OS(Name);
           consumeError(Symbol.printName(OS));
           return StringRef(Name).starts_with("_Z") ||
                  Name == "__gxx_personality_v0";
         });
}

/// Whether a link by the C driver has C++ in it, as when CXX is this program.
bool linksCXX(const Compilation &C, const Command &Link) {
  return any_of(C.getJobs(),
                [](const Command &Job) {
                  return any_of(Job.getInputInfos(),
                                [](const InputInfo &Input) {
                                  return types::isCXX(Input.getType());
                                });
                }) ||
         any_of(Link.getInputInfos(), [](const InputInfo &Input) {
           return Input.isFilename() && needsCXXRuntime(Input);
         });
}

/// Beside this program in a build tree, and in lib once installed. Or empty.
std::string gpuRuntimeNear(const std::string &Self) {
  for (const char *Folder : {"/", "/../lib/"})
    if (std::string Path =
            (sys::path::parent_path(Self) + Folder + "libGPURuntime.a").str();
        sys::fs::exists(Path))
      return Path;
  return "";
}

opt::ArgStringList extraLibraries(const Compilation &C, const Command &Link,
                                  const std::string &Self,
                                  const std::string &Prefix) {
  namespace ids = clang::options;
  const opt::ArgList &Args = C.getArgs();
  const ToolChain &Tools = C.getDefaultToolChain();
  opt::ArgStringList Libraries;
  if (!Tools.getTriple().isOSLinux() ||
      Args.hasArg(ids::OPT_nostdlib, ids::OPT_nodefaultlibs, ids::OPT_r))
    return Libraries;
  if (!C.getDriver().CCCIsCXX() && !Args.hasArg(ids::OPT_nostdlibxx) &&
      linksCXX(C, Link)) {
    Tools.AddCXXStdlibLibArgs(Args, Libraries);
    Libraries.push_back("-lm");
  }
  std::vector<std::string> Flags = Args.getAllArgValues(ids::OPT_mllvm);
  erase_if(Flags, [](StringRef Word) { return !isPollyFlag(Word); });
  polly::Options Opts =
      expectedToOptional(polly::parseFlags(Flags)).value_or(polly::Options());
  // The objects may have been compiled with flags that the link does not get.
  bool IsNative = Tools.getArch() == Triple(sys::getProcessTriple()).getArch();
  if (std::string Runtime = gpuRuntimeNear(Self); IsNative && !Runtime.empty())
    Libraries.push_back(Args.MakeArgString(Runtime));
  std::string Installed = Prefix + "/lib/libomp.so";
  bool IsUsable = IsNative && sys::fs::exists(Installed) &&
                  !Args.hasArg(ids::OPT_static, ids::OPT_static_pie);
  if (IsUsable && Opts.Backend == polly::OpenMPBackend::LLVM)
    Libraries.append({"--push-state", "--as-needed",
                      Args.MakeArgString(Installed), "--pop-state"});
  else if (Opts.Parallel)
    Libraries.push_back(Opts.Backend == polly::OpenMPBackend::GNU ? "-lgomp"
                                                                  : "-lomp");
  return Libraries;
}

void redirectJobs(Compilation &C, const std::string &Self,
                  const std::string &Prefix) {
  for (Command &Job : C.getJobs()) {
    opt::ArgStringList Words = Job.getArguments();
    if (!Words.empty() && StringRef(Words.front()) == "-cc1" &&
        none_of(Words, [](StringRef Word) {
          return Word.ltrim('-').starts_with("print-supported");
        })) {
      Job.replaceExecutable(C.getArgs().MakeArgString(Self));
      continue;
    }
    Words = withoutPollyFlags(Words);
    if (Job.getCreator().isLinkJob()) {
      opt::ArgStringList More = extraLibraries(C, Job, Self, Prefix);
      // Before the C library, which they need in turn.
      Words.insert(find_if(Words,
                           [](StringRef Word) {
                             return Word == "--start-group" ||
                                    Word == "-lgcc" || Word == "-lgcc_s" ||
                                    Word == "-lc";
                           }),
                   More.begin(), More.end());
    }
    Job.replaceArguments(Words);
  }
}

int drive(SmallVector<const char *> Words) {
  std::string Prefix =
      sys::Process::GetEnv("POLLY_LLVM_PREFIX").value_or(LLVM_PREFIX);
  std::string Installed = Prefix + "/bin/clang";
  if (!sys::fs::can_execute(Installed)) {
    errs()
        << "polly-clang: error: it takes clang's headers and assembler from "
        << Prefix
        << ", which has no clang; install clang-22, or set POLLY_LLVM_PREFIX\n";
    return 1;
  }
  std::string Self =
      sys::fs::getMainExecutable(Words[0], reinterpret_cast<void *>(&drive));
  if (StringRef(Words[0]).ends_with("++"))
    Words.insert(Words.begin() + 1, "--driver-mode=g++");
  Words = withQuietFlags(Words);

  InitializeAllTargets();
  std::unique_ptr<clang::DiagnosticOptions> Options =
      clang::CreateAndPopulateDiagOpts(Words);
  clang::TextDiagnosticPrinter Printer(errs(), *Options);
  Printer.setPrefix("polly-clang");
  clang::DiagnosticsEngine Diagnostics(clang::DiagnosticIDs::create(), *Options,
                                       &Printer, /*ShouldOwnClient=*/false);
  clang::ProcessWarningOptions(Diagnostics, *Options, *vfs::getRealFileSystem(),
                               /*ReportDiags=*/false);
  Driver Planner(Installed, sys::getDefaultTargetTriple(), Diagnostics);
  std::unique_ptr<Compilation> C(Planner.BuildCompilation(Words));
  if (!C || C->containsError())
    return 1;
  redirectJobs(*C, Self, Prefix);
  SmallVector<std::pair<int, const Command *>> Failures;
  int Status = Planner.ExecuteCompilation(*C, Failures);
  return Failures.empty() ? Status : std::max(1, Failures.front().first);
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Process(Count, Arguments);
  SmallVector<const char *> Words(Arguments, Arguments + Count);
  BumpPtrAllocator Memory;
  if (Error Failure =
          expandResponseFiles(Words, /*ClangCLMode=*/false, Memory)) {
    errs() << "polly-clang: error: " << toString(std::move(Failure)) << "\n";
    return 1;
  }
  if (Words.size() > 1 && StringRef(Words[1]) == "-cc1")
    return polly::runCompiler(Words[0], ArrayRef(Words).drop_front(2));
  return drive(Words);
}
