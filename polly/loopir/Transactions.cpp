#include "polly/loopir/Transactions.h"

namespace polly::loopir {

constexpr int64_t WarpThreads = 32, SectorBytes = 32;

void TransactionCounter::note(const Instr &Access, int64_t Thread,
                              int64_t Offset, int64_t Bytes) {
  int64_t Run = Runs[{&Access, Thread}]++;
  Requests[{&Access, Thread / WarpThreads, Run}][Offset] = Bytes;
}

void TransactionCounter::flush(Execution &Total) {
  for (const auto &[Key, Accesses] : Requests) {
    std::set<int64_t> Sectors;
    int64_t Needed = 0;
    for (auto [Offset, Bytes] : Accesses) {
      Sectors.insert(
          {Offset / SectorBytes, (Offset + Bytes - 1) / SectorBytes});
      Needed += Bytes;
    }
    Total.Transactions += static_cast<int64_t>(Sectors.size());
    Total.FewestTransactions += (Needed + SectorBytes - 1) / SectorBytes;
  }
  *this = {};
}

} // namespace polly::loopir
