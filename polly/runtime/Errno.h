//===- Errno.h - errno after calls in another order -------------*- C++ -*-===//

#ifndef POLLY_RUNTIME_ERRNO_H
#define POLLY_RUNTIME_ERRNO_H

#include "polly/builder/Builder.h"

namespace polly {

/// Emits a record of the failed call with the highest rank. Ranks compare like
/// words, and errno is 0 between two calls.
class RankedErrno {
public:
  /// Starts the record at the current point. No rank has more than \p Digits.
  RankedErrno(Builder &B, unsigned Digits);

  /// Follows a call. \p Rank is emitted only where that has set errno.
  /// Returns whether it has.
  llvm::Value *
  noteCall(llvm::function_ref<llvm::SmallVector<llvm::Value *>()> Rank);
  /// Gives errno the value that the calls leave in the order of their ranks.
  void finish();

private:
  llvm::Value *word(unsigned Number);

  Builder &B;
  unsigned Digits;
  llvm::Value *Errno;
  /// The digits, and then the value.
  llvm::Value *Record;
  Closure Update;
};

} // namespace polly

#endif
