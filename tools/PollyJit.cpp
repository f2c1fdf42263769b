// A small XLA-style CPU backend, to run programs with and without Polly's
// flags.

#include "tools/programs/Program.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using backend::ElementType;
using programs::Measurement;

namespace {

constexpr unsigned LargestSize = 16384;

struct CommandLine {
  cl::OptionCategory Own{"polly-jit options"};
  cl::opt<std::string> Program{
      cl::Positional, cl::Required, cl::cat(Own),
      cl::desc("<matmul | elementwise | mnist_softmax | FILE.ll | FILE.bc>")};
  cl::list<std::string> Flags{
      "xla_cpu_llvm_cl_opts", cl::CommaSeparated, cl::cat(Own),
      cl::value_desc("flags"),
      cl::desc("Flags for the compiler, such as -polly,-polly-tiling=false")};
  cl::alias ShortFlags{"cl_opts", cl::aliasopt(Flags), cl::CommaSeparated,
                       cl::NotHidden,
                       cl::desc("Alias for --xla_cpu_llvm_cl_opts")};
  cl::opt<bool> Compare{"compare", cl::cat(Own),
                        cl::desc("Also run without the flags, and compare")};
  cl::opt<bool> Remarks{"remarks", cl::cat(Own),
                        cl::desc("Print the verdict on each loop nest")};
  cl::opt<unsigned> Size{
      "size", cl::cat(Own),
      cl::desc("Rows and columns (matmul: 1000, elementwise: 3000)")};
  cl::opt<ElementType> Type{
      "type", cl::init(ElementType::F32), cl::cat(Own),
      cl::desc("The element type of matmul and elementwise"),
      cl::values(clEnumValN(ElementType::F32, "f32", "(default)"),
                 clEnumValN(ElementType::F64, "f64", ""),
                 clEnumValN(ElementType::S32, "s32", ""),
                 clEnumValN(ElementType::S64, "s64", ""))};
  cl::opt<std::string> Images{"images", cl::cat(Own), cl::value_desc("file"),
                              cl::desc("An IDX file of images")};
  cl::opt<std::string> Labels{"labels", cl::cat(Own), cl::value_desc("file"),
                              cl::desc("An IDX file of their labels")};
  cl::opt<unsigned> Steps{"steps", cl::init(100), cl::cat(Own),
                          cl::desc("Training steps (100)")};
};

absl::StatusOr<programs::Program> chooseProgram(const CommandLine &Given) {
  if (Given.Size > LargestSize || Given.Steps == 0)
    return absl::InvalidArgumentError("--size may be at most " +
                                      std::to_string(LargestSize) +
                                      ", and --steps must be at least 1");
  auto SizeOr = [&](unsigned Default) {
    return Given.Size.getNumOccurrences() ? Given.Size.getValue() : Default;
  };
  if (Given.Program == "matmul")
    return programs::matmul(Given.Type, SizeOr(1000));
  if (Given.Program == "elementwise")
    return programs::elementwise(Given.Type, SizeOr(3000));
  if (Given.Program == "mnist_softmax")
    return programs::mnistSoftmax(Given.Images, Given.Labels, Given.Steps);
  if (!sys::fs::exists(Given.Program))
    return absl::NotFoundError(
        "'" + Given.Program +
        "' is no file, and none of matmul, elementwise and mnist_softmax");
  return programs::irFile(Given.Program);
}

void printRow(StringRef Label, const Measurement &Taken) {
  bool HasRate = Taken.Operations > 0 && Taken.RunSeconds > 0;
  outs() << formatv(
      "{0,10:F1} ms {1,10:F2} ms {2,10}   {3}\n", Taken.CompileSeconds * 1e3,
      Taken.RunSeconds * 1e3,
      HasRate
          ? formatv("{0:F2}", Taken.Operations / Taken.RunSeconds / 1e9).str()
          : "-",
      Label);
  outs().flush();
}

absl::Status run(const CommandLine &Given) {
  for (const auto &[Name, Option] : cl::getRegisteredOptions())
    if (Name.starts_with("polly") && Option->getNumOccurrences() > 0)
      return absl::InvalidArgumentError("give -" + Name.str() +
                                        " to the compiler, as --cl_opts=-" +
                                        Name.str());
  polly::JitConfig Config;
  Config.ClOpts.assign(Given.Flags.begin(), Given.Flags.end());
  // A mistake in the flags should not wait for the slow run.
  if (absl::Status Valid = polly::Jit::create(Config).status(); !Valid.ok())
    return Valid;
  std::string Remarks;
  if (Given.Remarks)
    Config.OnRemark = [&](const polly::JitRemark &R) {
      Remarks += R.Function + ": " + R.Message + "\n";
    };
  absl::StatusOr<programs::Program> Chosen = chooseProgram(Given);
  if (!Chosen.ok())
    return Chosen.status();

  outs() << Chosen->Description
         << formatv("\n\n{0,13} {1,13} {2,10}   {3}\n", "compile", "run",
                    "GFLOP/s", "flags");
  outs().flush();
  absl::StatusOr<Measurement> Plain =
      Given.Compare ? Chosen->Run({}) : Measurement();
  if (!Plain.ok())
    return Plain.status();
  if (Given.Compare)
    printRow("(none)", *Plain);
  absl::StatusOr<Measurement> Flagged = Chosen->Run(Config);
  if (!Flagged.ok())
    return Flagged.status();
  printRow(Config.ClOpts.empty() ? "(none)" : join(Config.ClOpts, ","),
           *Flagged);
  outs() << "\n" << Remarks << Flagged->Report;
  if (!Given.Compare)
    return absl::OkStatus();
  bool AreIdentical = Plain->Result == Flagged->Result;
  outs() << formatv("{0:F1}x as fast; the results {1}\n",
                    Plain->RunSeconds / Flagged->RunSeconds,
                    AreIdentical ? "are identical" : "DIFFER");
  return AreIdentical ? absl::OkStatus()
                      : absl::DataLossError("the flags changed the results");
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Session(Count, Arguments);
  CommandLine Given;
  cl::HideUnrelatedOptions(Given.Own);
  cl::ParseCommandLineOptions(
      Count, Arguments,
      "A small XLA-style CPU backend with Polly in its pipeline\n");
  // `bazel run` starts the program elsewhere; file names are the user's.
  if (const char *Folder = std::getenv("BUILD_WORKING_DIRECTORY");
      Folder && sys::fs::set_current_path(Folder))
    WithColor::warning(errs(), "polly-jit")
        << "cannot enter " << Folder << "\n";
  absl::Status Outcome = run(Given);
  outs().flush();
  if (!Outcome.ok())
    WithColor::error(errs(), "polly-jit")
        << std::string(Outcome.message()) << "\n";
  return Outcome.ok() ? 0 : 1;
}
