//===- Transactions.h - How well the accesses of a warp coalesce *- C++ -*-===//

#ifndef POLLY_LOOPIR_TRANSACTIONS_H
#define POLLY_LOOPIR_TRANSACTIONS_H

#include "polly/loopir/Interpreter.h"

namespace polly::loopir {

/// Gathers the accesses of one block. The nth runs of an instruction by the 32
/// threads of a warp are one request.
class TransactionCounter {
public:
  void note(const Instr &Access, int64_t Thread, int64_t Offset, int64_t Bytes);
  /// Adds the counts to \p Total, and starts afresh.
  void flush(Execution &Total);

private:
  std::map<std::pair<const Instr *, int64_t>, int64_t> Runs;
  /// By instruction, warp and run: the bytes at each offset.
  std::map<std::tuple<const Instr *, int64_t, int64_t>,
           std::map<int64_t, int64_t>>
      Requests;
};

} // namespace polly::loopir

#endif
