#include "polly/lower/InsertTraces.h"

#include "polly/loopir/Traversal.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

void insertTraces(Program &P, const Options &Opts) {
  if (!Opts.TraceStatements && !Opts.TraceAccesses)
    return;
  forEachInstance(P.Body, [&](Instance &Own) {
    std::vector<Instr> Old = std::exchange(Own.Code, {});
    if (Opts.TraceStatements)
      Own.add({{}, Trace{Own.Name, Own.Counters}});
    std::vector<ValueId> Moved;
    for (Instr &I : Old) {
      renameOperands(I, Moved);
      Moved.push_back(Own.add(I));
      const MemoryAccess *Access = accessOf(I);
      if (!Access || !Opts.TraceAccesses)
        continue;
      const Buffer &Array = P[Access->Place.Buffer];
      Trace Line{(hasResult(I) ? "  load " : "  store ") + Array.Name, {}};
      if (!Access->IsIndirect && Array.K != Buffer::Kind::Local)
        Line.Numbers = Access->Place.Subscripts;
      Own.add({{},
               Line,
               {hasResult(I) ? Moved.back() : I.Operands[0]},
               I.Predicate});
    }
  });
}

} // namespace polly
