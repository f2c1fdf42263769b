//===- ScopInfo.h - The model, for other compilers --------------*- C++ -*-===//
//
// Modelling leaves the IR as it is, and reads it best after the pass
// `polly-canonicalize`. A model is valid until its function changes. All that
// comes from one ScopContext serves one thread at a time, and isl objects that
// were copied out must go before the last of it does.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_SCOPINFO_H
#define POLLY_SCOPINFO_H

#include "polly/Options.h"
#include "polly/ScopModel.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/PassManager.h"
#include <map>
#include <memory>

namespace polly {

/// A dependence that a schedule breaks, with one pair of instances.
struct ScheduleViolation {
  /// Places in the model. The source must run first.
  unsigned Source = 0, Target = 0, Array = 0;
  std::vector<int64_t> SourceInstance, TargetInstance;
  /// By name.
  std::map<std::string, int64_t> Parameters;
};

struct Legality {
  /// Nothing if the schedule is legal.
  std::optional<Reason> Refusal;
  /// Set if the cause is a dependence.
  std::optional<ScheduleViolation> Violation;
  explicit operator bool() const { return !Refusal; }
};

/// A modelled run of sibling loops. Copies share the model.
class ScopRegion {
public:
  const ScopModel &model() const;
  /// Its outermost loops.
  llvm::ArrayRef<llvm::Loop *> loops() const;
  Result<std::vector<ScopDependence>> dependences() const;
  Result<std::string> toJSCoP() const;

  /// The order of the source.
  isl::UnionMap schedule() const;
  /// \p Schedule maps each instance to one time. Times are compared
  /// lexicographically, and ties keep the order of the source.
  Legality check(const isl::UnionMap &Schedule) const;

  // Each of the following puts new code beside the region, behind its guard, or
  // returns why not. Either way they may split blocks, so the function's
  // analyses and models end with them.

  std::optional<Reason> generateCode(const isl::UnionMap &Schedule,
                                     llvm::FunctionAnalysisManager &FAM) const;

  /// Calls \p Callee instead of the region, or instead of the statement at the
  /// place \p Statement and its loops. Its type is
  ///
  ///     void (const int64_t *Parameters, void *const *Arrays,
  ///           const int64_t *Strides, const void *const *Inputs)
  ///
  /// Each list is in the order of the model. Strides holds those of all arrays,
  /// one after another. Inputs points to the values. A temporary is null.
  std::optional<Reason>
  replaceByCall(const std::string &Callee, llvm::FunctionAnalysisManager &FAM,
                std::optional<unsigned> Statement = std::nullopt) const;

  /// Private to Polly.
  struct State;
  explicit ScopRegion(std::shared_ptr<State> Own) : Own(std::move(Own)) {}

private:
  std::shared_ptr<State> Own;
};

struct ScopRefusal {
  llvm::Loop *Nest = nullptr;
  Reason Why;
};

struct ScopInfo {
  /// The largest that could be modelled, in the order of the function.
  std::vector<ScopRegion> Regions;
  std::vector<ScopRefusal> Refusals;
};

/// One isl context and one set of names, so that regions can be compared. A
/// value has the same name in each region, and different values have different
/// names unless name() says otherwise.
class ScopContext {
public:
  /// \p Opts gives the budgets, what may be modelled, and how code is made.
  explicit ScopContext(Options Opts = {});
  isl_ctx *isl() const;

  /// Gives an array's base, or a parameter, its name in later models. Values of
  /// one name are the same array or parameter, even in different functions.
  void name(const llvm::Value &V, const std::string &Name);

  /// One loop, or a run of sibling loops in the order in which they run.
  Result<ScopRegion> model(llvm::ArrayRef<llvm::Loop *> Siblings,
                           llvm::FunctionAnalysisManager &FAM);
  /// All nests of \p F. Without Options::MergeNests, each is a region apart.
  ScopInfo model(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

  /// Private to Polly.
  struct State;

private:
  friend class ScopInfoAnalysis;
  std::shared_ptr<State> Own;
};

/// Models each function in a context of its own. registerPollyPasses registers
/// it.
class ScopInfoAnalysis : public llvm::AnalysisInfoMixin<ScopInfoAnalysis> {
public:
  struct Result : ScopInfo {
    bool invalidate(llvm::Function &F, const llvm::PreservedAnalyses &Kept,
                    llvm::FunctionAnalysisManager::Invalidator &Others);
  };
  explicit ScopInfoAnalysis(Options Opts = {}) : Opts(std::move(Opts)) {}
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;

private:
  friend llvm::AnalysisInfoMixin<ScopInfoAnalysis>;
  static llvm::AnalysisKey Key;
  Options Opts;
};

/// What the pass `polly-canonicalize` does to \p F: it puts scalars in
/// registers, and leaves the loops as they were written. Updates \p FAM.
void canonicalize(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace polly

#endif
