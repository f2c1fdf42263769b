#include "polly/lower/Promote.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace polly::loopir;

namespace polly {

Instance fillPlaces(Slice Code, ArrayRef<Promoted> Values) {
  // All loads go first, so that no store comes between them.
  for (const Promoted &Own : Values)
    Code.copy(Own.Value);
  for (const Promoted &Own : Values)
    Code.store(Own.Place, Code.copy(Own.Value));
  return Code.take();
}

Instance clearPlaces(const Instance &Source, ArrayRef<Promoted> Values) {
  Slice Code(Source, "Clear");
  for (const Promoted &Own : Values)
    Code.provide(Own.Value, Code.add({Source[Own.Value].T, Zero()}));
  return fillPlaces(std::move(Code), Values);
}

Instance copyPlace(Type T, const MemoryAccess &From, const MemoryAccess &To,
                   bool OnlyChanges) {
  Instance Copy{"Copy", {}};
  ValueId Value = Copy.add({T, Load{From}});
  std::optional<ValueId> Changes;
  if (OnlyChanges)
    Changes = Copy.add({{}, Differs(), {Value, Copy.add({T, Load{To}})}});
  Copy.add({T, Store{To}, {Value}, Changes});
  return Copy;
}

Instance promote(Slice Code, ArrayRef<Promoted> Operands,
                 ArrayRef<Promoted> Sums, const Expr &Runs) {
  const Instance &Source = Code.source();
  for (const Promoted &Own : concat<const Promoted>(Operands, Sums))
    Code.provide(Own.Value, Code.load(Source[Own.Value].T.Element, Own.Place));
  SmallVector<ValueId, 2> Results;
  for (const Instr &I : Source.Code) {
    if (!I.is<Store>())
      continue;
    ValueId Old = Code.copy(Sums[Results.size()].Value),
            New = Code.copy(I.Operands[0]);
    if (I.Predicate)
      New = Code.add({I.T, Select(), {Code.copy(*I.Predicate), New, Old}});
    if (!Runs.is(1))
      New = Code.add({I.T, Select(), {Code.add({{}, Index{Runs}}), New, Old}});
    Results.push_back(New);
  }
  for (auto [Own, New] : zip_equal(Sums, Results))
    Code.store(Own.Place, New);
  return Code.take();
}

} // namespace polly
