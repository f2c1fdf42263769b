//===- Trials.h - Timing versions in the running program --------*- C++ -*-===//
//
// Versions with the same bits can be swapped at any call. So a sample of the
// calls is timed, and each class of sizes keeps its fastest version. The time
// that it has spent pays for a trial of another.
//
// All state is in words that are read and written whole, and each value of a
// word is a valid one. A race between threads, a signal or a fork can only
// spoil a measurement.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_RUNTIME_TRIALS_H
#define POLLY_RUNTIME_TRIALS_H

#include "polly/builder/Builder.h"

namespace polly {

/// Whether a program for the target of \p M can read a cycle counter.
bool hasCycleCounter(const llvm::Module &M);
/// Only for a module that has one.
llvm::Value *readCycles(Builder &B);

constexpr const char *MeasuredFaster =
    "a fast version is expected, or was measured, to beat the original";

/// The measurements of one region.
class Trials {
public:
  /// \p Versions counts the original too. Adds a variable to \p Caller, the
  /// function that has the region.
  Trials(Builder &B, llvm::Function &Caller, unsigned Versions);

  /// The steps of a call. All but choose are in the caller.
  void prepare();
  /// Returns what \p Call does, which emits the call of the function that
  /// chooses.
  llvm::Value *around(llvm::function_ref<llvm::Value *()> Call);
  /// Returns the version to run. \p Work gives a measure of the call's size,
  /// and \p OriginalCycles the estimate for WorkUnit of that, or 0.
  llvm::Value *choose(llvm::ArrayRef<llvm::Value *> Extents,
                      llvm::Value *Preferred,
                      llvm::function_ref<llvm::Value *()> Work,
                      llvm::function_ref<llvm::Value *()> OriginalCycles);
  void finish();

  /// Builds the function that finish calls.
  llvm::Function *addRecorder();
  /// If the region gets no fast version after all.
  void discard();

  llvm::GlobalVariable *table() const { return Table; }

  /// What is known of one class of sizes.
  struct Findings {
    llvm::Value *Work, *Chosen;
    /// For WorkUnit, by version. Those that have not run have 0.
    llvm::SmallVector<llvm::Value *, 4> Cycles;
  };
  /// Emits \p Visit for each class of \p Table that has had a call.
  static void forEachClass(Builder &B, llvm::GlobalVariable *Table,
                           llvm::function_ref<void(const Findings &)> Visit);

private:
  Builder &B;
  unsigned Versions;
  llvm::GlobalVariable *Table;
  /// A call that is being timed has its start here.
  llvm::AllocaInst *Ticket;
  /// Unlike the ticket, this can stay in a register.
  llvm::AllocaInst *IsTimed = nullptr;
  Closure Recorder;
};

} // namespace polly

#endif
