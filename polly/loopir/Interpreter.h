//===- Interpreter.h - Running the loop IR at small sizes -------*- C++ -*-===//
//
// An operation of the source gives a hash of its operands, and an array starts
// with a hash of each address. So two programs leave the same values only if
// they compute the same expressions, which is what bit-identical results need.
//
//===----------------------------------------------------------------------===//

#ifndef POLLY_LOOPIR_INTERPRETER_H
#define POLLY_LOOPIR_INTERPRETER_H

#include "polly/loopir/IR.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <set>

namespace polly::loopir {

/// A byte of an array: the array's name, the row of its table or 0, and the
/// offset.
using Location = std::tuple<std::string, int64_t, int64_t>;

struct Execution {
  /// The final value of each element that was written.
  std::map<Location, uint64_t> Written;
  /// The elements that were read or written.
  std::set<Location> Touched;
  /// The arrays' elements, in the order in which they were stored to.
  std::vector<Location> Stores;
  /// The iterations of all loops.
  int64_t Iterations = 0;
  /// By name and worker: how many instances ran in a Launch.
  std::map<std::string, std::map<int64_t, int64_t>> Shares;
  /// Of the accesses of kernels to the GPU's memory: the sectors of 32 bytes
  /// that each warp touched, and the fewest that could have held those bytes.
  int64_t Transactions = 0, FewestTransactions = 0;
  /// The bytes that were copied to the GPU, and back.
  int64_t Uploaded = 0, Downloaded = 0;
};

/// Runs \p P, which must verify, with \p Sizes for its parameters and with \p
/// Workers in each Launch. Fails on a read of a local that was never written,
/// on an access outside a local, and if two workers touch an element that one
/// writes. The threads of a kernel are workers, and a barrier orders only their
/// accesses to shared memory. It also fails if some of them miss a barrier.
llvm::Expected<Execution>
interpret(const Program &P, llvm::ArrayRef<int64_t> Sizes, int64_t Workers = 3);

} // namespace polly::loopir

#endif
