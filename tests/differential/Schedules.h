//===- Schedules.h - Polly outside the default pipeline ---------*- C++ -*-===//

#ifndef POLLY_TESTS_DIFFERENTIAL_SCHEDULES_H
#define POLLY_TESTS_DIFFERENTIAL_SCHEDULES_H

#include "polly/Options.h"
#include "tests/differential/Generator.h"
#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace differential {

void runPasses(llvm::Module &M, const char *Pipeline);

/// Without the rest of -O3.
void runPollyAlone(llvm::Module &M, const polly::Options &Opts);

/// Asks the analysis API for code in a random order, for one region of each
/// function. Counts the outcomes in \p Verdicts.
void scheduleAtRandom(llvm::Module &M, const polly::Options &Opts, Dice &Random,
                      std::map<std::string, uint64_t> &Verdicts);

} // namespace differential

#endif
