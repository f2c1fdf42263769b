//===- InclusiveRange.h - Loops like Rust's `a..=b` -------------*- C++ -*-===//
//
// So that it cannot overflow, such a loop leaves its counter at the end and
// sets a flag:
//
//   for (done = false; !done && i <= end; done = !(i < end), i += i < end)
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_EXTRACT_VALUES_INCLUSIVERANGE_H
#define POLLY_EXTRACT_VALUES_INCLUSIVERANGE_H
namespace llvm {
class Loop;
class PHINode;
class Value;
} // namespace llvm

namespace polly {

struct InclusiveRange {
  /// Null if the loop is of another form.
  llvm::PHINode *Counter = nullptr;
  /// The part of the header's condition that compares it with the end.
  llvm::Value *Test = nullptr;
};

/// Unless the end is the largest of its type, \p L does the same as a loop that
/// always adds one to the counter, and has only the test.
InclusiveRange inclusiveRangeOf(const llvm::Loop &L);

} // namespace polly

#endif
