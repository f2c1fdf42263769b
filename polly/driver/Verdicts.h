//===- Verdicts.h - What happened to each nest of a function ----*- C++ -*-===//

#ifndef POLLY_DRIVER_VERDICTS_H
#define POLLY_DRIVER_VERDICTS_H

#include "polly/driver/Advisor.h"
#include "polly/driver/Journal.h"
#include "polly/driver/Nests.h"
#include "polly/exchange/Picture.h"
#include "llvm/IR/DebugLoc.h"

namespace polly {

/// Whether anyone will read what is said about the nests of \p F.
bool wantsDetails(const llvm::Function &F, const Journal &Log);

class Verdicts {
public:
  /// \p Body, whose loops \p LI has, is \p F or its private copy.
  Verdicts(llvm::Function &F, const llvm::Function &Body,
           const llvm::LoopInfo &LI, Journal &Log,
           llvm::FunctionAnalysisManager &FAM);

  /// What is known of \p Run before it is tried.
  NestReport open(llvm::ArrayRef<llvm::Loop *> Run) const;
  /// Gives each loop of \p Run the verdict \p Account.
  void record(llvm::ArrayRef<llvm::Loop *> Run, const NestReport &Account);
  void refuse(llvm::ArrayRef<llvm::Loop *> Run, NestReport Account,
              const Reason &Why, const llvm::TargetLibraryInfo &TLI);
  /// For a cycle that is no loop.
  void refuseCycle(const llvm::Instruction &Jump);

  /// For the single loops, which were refused without a model. Their function
  /// must still have them.
  void findLimits();
  /// Sends them out as remarks, to the journal, and in pictures.
  void publish();

  const RegionNames Names;

private:
  void advise(const llvm::Loop &L, const Reason &Why, NestReport &Account);
  void draw();

  const llvm::Function &F;
  Journal &Log;
  bool WantsDetails;
  Advisor Advice;
  std::optional<Picture> Drawing;
  std::vector<std::pair<llvm::DebugLoc, NestReport>> All;
  /// By their headers, and by their places in All.
  std::vector<llvm::BasicBlock *> SingleLoops;
  std::vector<size_t> TheirVerdicts;
};

/// For -polly-view-cfg.
void drawResult(llvm::Function &F, Journal &Log);

} // namespace polly

#endif
