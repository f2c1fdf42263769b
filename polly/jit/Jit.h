//===- Jit.h - An ORC JIT with Polly in its pipeline ------------*- C++ -*-===//

#ifndef POLLY_JIT_JIT_H
#define POLLY_JIT_JIT_H

#include "absl/status/statusor.h"
#include "polly/Report.h"
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace polly {

struct JitRemark {
  /// `polly` or `polly-detect`.
  std::string Pass;
  /// `Optimized`, or the kind of reason why not.
  std::string Name;
  std::string Function;
  std::string Message;
};

struct JitConfig {
  /// Polly's flags, such as `-polly` and `-polly-tiling=false`. They belong to
  /// this JIT alone: LLVM's global options are neither read nor changed.
  std::vector<std::string> ClOpts;
  /// Empty for the host's processor. The host must be able to run the code.
  std::string Processor;
  /// XLA turns this off.
  bool VectorizeStraightLineCode = false;
  /// Called for each of Polly's remarks, on the thread that adds the module.
  std::function<void(const JitRemark &)> OnRemark;
  /// Called once for each module, on that thread too.
  std::function<void(const Report &)> OnReport;
};

/// Compiles modules at -O3 into one program. Thread-safe. A failure is always
/// an error value. The code lives as long as the JIT.
class Jit {
public:
  static absl::StatusOr<std::unique_ptr<Jit>> create(JitConfig Config);
  Jit(const Jit &) = delete;
  Jit &operator=(const Jit &) = delete;
  /// Runs the handlers of atexit and the static destructors, which print the
  /// counters of `-polly-codegen-perf-monitoring`.
  ~Jit();

  /// Optimizes \p M in place, and adds its code. No other thread may use the
  /// module's context meanwhile.
  absl::Status addModule(llvm::Module &M);
  /// The same for textual IR or bitcode. Errors mention \p Name.
  absl::Status addIR(const std::string &Contents,
                     const std::string &Name = "<IR>");

  /// The address of a function or a variable. If its module needs a symbol that
  /// is missing, a later lookup succeeds once that has been added.
  absl::StatusOr<void *> lookup(const std::string &Symbol);
  /// Runs the static constructors of the modules added since the last call, by
  /// priority. A module that does not link yet gives an error, and waits for
  /// the next call; the others run.
  absl::Status runConstructors();
  /// How often a fast version has run. Takes `-polly-count-fast-runs`.
  uint64_t fastRuns();

private:
  struct State;
  explicit Jit(std::unique_ptr<State> Own);
  std::unique_ptr<State> Own;
};

} // namespace polly

#endif
