//===- PrivateArrays.h - A copy of scratch for each lane --------*- C++ -*-===//

#ifndef POLLY_LOCKSTEP_PRIVATEARRAYS_H
#define POLLY_LOCKSTEP_PRIVATEARRAYS_H

#include "polly/lockstep/Inspector.h"

namespace polly::lockstep {

class PrivateArrays {
public:
  /// Lays out the copies and the marks of the scratch streams.
  PrivateArrays(Builder &B, const Nest &N, Survey &Seen, unsigned Lanes);

  /// In all. Does not wrap, however far apart the elements are.
  llvm::Value *bytes() const { return Total; }
  /// Puts them at \p Start, and clears the marks.
  void place(llvm::Value *Start);
  /// Whether an iteration reads an element before it writes it.
  llvm::Value *carryValues();
  /// Gives all lanes the elements that are only read.
  void copyIn();
  /// Writes back what the last iteration left.
  void copyOut();

private:
  struct Layout {
    const Stream &Source;
    Extent &Whole;
    llvm::Value *Elements, *CopiesAt, *MarksAt;
  };
  void forEachMarked(Mark Wanted,
                     llvm::function_ref<void(llvm::Type *, llvm::Value *Own,
                                             llvm::Value *Copies)>
                         Visit);

  Builder &B;
  unsigned Lanes;
  std::vector<Layout> Arrays;
  llvm::Value *Total, *AllMarksAt;
};

} // namespace polly::lockstep

#endif
