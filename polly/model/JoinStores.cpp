#include "polly/model/JoinStores.h"

#include "polly/model/AccessTable.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace polly {
namespace {

class StoreJoiner {
  using Kind = Operation::Kind;

public:
  explicit StoreJoiner(const Statement &Old)
      : Old(Old), Elements(Old),
        New{Old.Loops, Old.Domain, {}, Old.Accesses, Old.Number} {}

  Statement run() {
    std::vector<unsigned> Renamed;
    for (Operation Op : Old.Operations) {
      for (unsigned &Operand : Op.Operands)
        Operand = Renamed[Operand];
      if (Op.Predicate != NoIndex)
        Op.Predicate = Renamed[Op.Predicate];
      auto Earlier = find_if(Stores, [&](const Operation &Store) {
        return Op.isAccess() && !Elements.areApart(Store.Source, Op.Source);
      });
      if (Earlier != Stores.end() &&
          (!Elements.areSame(Earlier->Source, Op.Source) ||
           Earlier->Type != Op.Type))
        return Old;
      if (Op.K != Kind::Store) {
        Renamed.push_back(Earlier == Stores.end() ? add(std::move(Op))
                                                  : reload(*Earlier, Op));
        continue;
      }
      Renamed.push_back(NoIndex);
      if (Earlier == Stores.end())
        Stores.push_back(std::move(Op));
      else
        overwrite(*Earlier, Op);
    }
    append_range(New.Operations, Stores);
    return std::move(New);
  }

private:
  unsigned add(Operation Op) {
    New.Operations.push_back(std::move(Op));
    return New.Operations.size() - 1;
  }
  unsigned add(Kind K, unsigned Type, std::vector<unsigned> Operands) {
    Operation Op;
    Op.K = K;
    Op.Type = Type;
    Op.Operands = std::move(Operands);
    return add(std::move(Op));
  }

  unsigned reload(const Operation &Store, const Operation &Load) {
    return Store.Predicate == NoIndex
               ? Store.Operands[0]
               : add(Kind::Select, Load.Type,
                     {Store.Predicate, Store.Operands[0], add(Load)});
  }

  void overwrite(Operation &Store, const Operation &Later) {
    if (Later.Predicate == NoIndex) {
      Store = Later;
      return;
    }
    Store.Operands[0] =
        add(Kind::Select, Store.Type,
            {Later.Predicate, Later.Operands[0], Store.Operands[0]});
    if (Store.Predicate == NoIndex)
      return;
    Store.Predicate =
        add(Kind::Or, BooleanType, {Store.Predicate, Later.Predicate});
    // Each arm may have known where it runs.
    New.Accesses[Store.Source].Where = {};
    std::map<unsigned, uint64_t> Known;
    unsigned Variables = 0;
    if (truthTable(Store.Predicate, Known, Variables) == ~uint64_t(0) &&
        Variables <= MostVariables)
      Store.Predicate = NoIndex;
  }

  static constexpr unsigned MostVariables = 6;

  /// One bit for each outcome of the first conditions that \p Place combines.
  uint64_t truthTable(unsigned Place, std::map<unsigned, uint64_t> &Known,
                      unsigned &Variables) const {
    if (auto Found = Known.find(Place); Found != Known.end())
      return Found->second;
    const Operation &Op = New.Operations[Place];
    auto Of = [&](unsigned Side) {
      return truthTable(Op.Operands[Side], Known, Variables);
    };
    uint64_t Table = 0;
    if (Op.K == Kind::Not)
      Table = ~Of(0);
    else if (Op.K == Kind::And || Op.K == Kind::Or)
      Table = Op.K == Kind::And ? Of(0) & Of(1) : Of(0) | Of(1);
    else if (Variables++ < MostVariables)
      // 0x5555..., 0x3333..., 0x0f0f... and so on.
      Table = ~uint64_t(0) / ((uint64_t(1) << (1 << (Variables - 1))) + 1);
    return Known[Place] = Table;
  }

  const Statement &Old;
  AccessTable Elements;
  Statement New;
  /// One for each element, with all that has been stored to it so far.
  std::vector<Operation> Stores;
};

} // namespace

Statement joinStores(const Statement &S) {
  return S.mayAlias() ? S : StoreJoiner(S).run();
}

} // namespace polly
