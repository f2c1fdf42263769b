#include "polly/lower/Branches.h"

#include "polly/loopir/Rewriter.h"
#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

namespace {

/// That some lane of a boolean has this value.
using Literal = std::pair<ValueId, bool>;
using Literals = std::set<Literal>;

unsigned workIn(const Instr &I) {
  if (const auto *Op = std::get_if<Compute>(&I.Op))
    return workOf(infoOf(Op->Code).Cost);
  if (I.is<Assemble>())
    return I.T.Lanes - 1;
  return accessOf(I) || I.is<Select>() || I.is<Shuffle>();
}

bool hasEffect(const Instr &I) {
  return !hasResult(I) || setsErrno(I) || isPartOfRepeat(I);
}

bool isConstant(const Instance &Own, ValueId Value, bool Truth) {
  if (std::holds_alternative<Broadcast>(Own[Value].Op))
    return isConstant(Own, Own[Value].Operands[0], Truth);
  const auto *Known = std::get_if<Index>(&Own[Value].Op);
  return Known && Known->Value.is(Truth);
}

/// Adds \p Given, and what follows from it.
void addImplied(const Instance &Own, Literal Given, Literals &Found) {
  auto [Value, Truth] = Given;
  const Instr &I = Own[Value];
  if (!Found.insert(Given).second)
    return;
  if (std::holds_alternative<Extract>(I.Op) ||
      (Truth && std::holds_alternative<AnyLane>(I.Op)))
    addImplied(Own, {I.Operands[0], Truth}, Found);
  if (!isSelect(I))
    return;
  for (bool Taken : {true, false}) {
    if (isConstant(Own, I.Operands[Taken ? 2 : 1], !Truth)) {
      addImplied(Own, {I.Operands[0], Taken}, Found);
      addImplied(Own, {I.Operands[Taken ? 1 : 2], Truth}, Found);
    }
  }
}

/// For each instruction, the literals without which zero would do as well.
std::vector<Literals> findDemands(const Instance &Own) {
  std::vector<std::optional<Literals>> OfUsers(Own.Code.size());
  std::vector<Literals> Demands(Own.Code.size());
  auto Use = [&](ValueId Value, const Literals &When) {
    std::optional<Literals> &Common = OfUsers[numberOf(Value)];
    if (Common)
      set_intersect(*Common, When);
    else
      Common = When;
  };
  for (size_t Place = Own.Code.size(); Place-- > 0;) {
    const Instr &I = Own.Code[Place];
    Literals &Demand = Demands[Place];
    if (!hasEffect(I))
      Demand = OfUsers[Place].value_or(Literals());
    Literals Runs;
    if (I.Predicate) {
      Use(*I.Predicate, Demand);
      if (!I.is<Repeat>())
        addImplied(Own, {*I.Predicate, true}, Runs);
      set_union(Demand, Runs);
    }
    for (auto [Number, Operand] : enumerate(I.Operands)) {
      // It may end up without a branch, and zero may be no address or divisor.
      Literals When = isSpeculatable(I) ? Demand : Runs;
      if (isSelect(I) && Number > 0)
        addImplied(Own, {I.Operands[0], Number == 1}, When);
      Use(Operand, When);
    }
    if (I.T.Element == Boolean && std::holds_alternative<Extract>(I.Op))
      addImplied(Own, {I.Operands[0], true}, Demand);
  }
  return Demands;
}

/// For each instruction, the literal that it waits for.
std::vector<std::optional<Literal>> chooseGates(const Instance &Own) {
  constexpr unsigned MostGates = 4;
  std::vector<Literals> Demands = findDemands(Own);
  std::vector<std::optional<Literal>> Gates(Demands.size());
  // A tail that has a branch is at the end.
  Demands.resize(
      find_if(Own.Code, [](const Instr &I) { return I.is<Skip>(); }) -
      Own.Code.begin());
  for (unsigned Count = 0; Count < MostGates; ++Count) {
    // What each saves; then the vectors first, and the outermost of those.
    std::map<Literal, std::tuple<unsigned, unsigned, unsigned>> Savings;
    for (auto [I, Demand, Gate] : zip(Own.Code, Demands, Gates)) {
      for (Literal Test : Gate ? Literals() : Demand) {
        auto &[Work, Lanes, Instructions] = Savings[Test];
        Work += workIn(I);
        Lanes = Own[Test.first].T.Lanes;
        ++Instructions;
      }
    }
    auto Best = max_element(Savings, less_second());
    if (Best == Savings.end() || std::get<0>(Best->second) < WorthABranch)
      break;
    for (auto [Demand, Gate] : zip(Demands, Gates))
      if (!Gate && Demand.count(Best->first))
        Gate = Best->first;
  }
  // A constant that waited would let all else go when a mask needs it.
  for (auto [I, Gate] : zip(Own.Code, Gates))
    if (workIn(I) == 0 && !hasEffect(I) && !I.Predicate &&
        none_of(I.Operands,
                [&](ValueId Value) { return Gates[numberOf(Value)]; }))
      Gate.reset();
  return Gates;
}

/// Holds the instructions of each gate back until something needs them.
class Regrouper : Rewriter {
public:
  Regrouper(Instance &Own, std::vector<std::optional<Literal>> Gates)
      : Rewriter(Own), Gates(std::move(Gates)) {}

  void run() {
    for (const auto &[Place, I] : enumerate(Code)) {
      std::optional<Literal> Gate = Gates[Place];
      if (isPartOfRepeat(I) || I.is<Skip>())
        releaseAll();
      for (ValueId Operand : I.Operands)
        await(Operand, Gate);
      if (I.Predicate)
        await(*I.Predicate, Gate);
      if (hasEffect(I) || accessOf(I))
        keepOrderWith(I, Gate);
      if (!Gate)
        move(Place);
      else if (!IsMoved[Place])
        Waiting[*Gate].push_back(Place);
    }
    releaseAll();
  }

private:
  void releaseAll() {
    for (const auto &Entry : Waiting)
      release(Entry.first);
  }

  void await(ValueId Value, std::optional<Literal> Own) {
    if (std::optional<Literal> Gate = Gates[numberOf(Value)];
        Gate && Gate != Own && !IsMoved[numberOf(Value)])
      release(*Gate);
  }

  void keepOrderWith(const Instr &I, std::optional<Literal> Own) {
    for (const auto &[Gate, Places] : Waiting)
      if (Gate != Own && any_of(Places, [&](unsigned Place) {
            return hasEffect(Code[Place]) ||
                   (hasEffect(I) && accessOf(Code[Place]));
          }))
        release(Gate);
  }

  void release(Literal Gate) {
    std::vector<unsigned> Places = std::exchange(Waiting[Gate], {});
    // The two halves of a complex product share a branch.
    for (unsigned Later = Places.empty() ? Code.size() : Places.back() + 1;
         Later < Code.size(); ++Later)
      if (isRare(Code[Places.back()]) && isRare(Code[Later]) &&
          !IsMoved[Later] && Gates[Later] == Gate &&
          Code[Later].Operands == Code[Places.back()].Operands &&
          Code[Later].Predicate == Code[Places.back()].Predicate)
        Places.push_back(Later);
    unsigned Work = 0;
    Skip Branch{static_cast<unsigned>(Places.size())};
    for (unsigned Place : Places) {
      Work += workIn(Code[Place]);
      if (isRare(Code[Place]))
        Branch.Runs = Skip::Share::Never;
    }
    // A second branch on the same test is predicted from the first.
    if (Work >= WorthABranch / (Tested.count(Gate) ? 2 : 1) &&
        IsMoved[numberOf(Gate.first)]) {
      Own.add({{}, Branch, {test(Moved[numberOf(Gate.first)], Gate.second)}});
      Tested.insert(Gate);
    }
    for (unsigned Place : Places)
      move(Place);
  }

  ValueId test(ValueId Value, bool Truth) {
    Type T = Own[Value].T;
    if (!Truth) {
      ValueId True = Own.add({{}, Index{1}});
      if (T.Lanes > 1)
        True = Own.add({T, Broadcast(), {True}});
      Value = Own.add({T, Differs(), {Value, True}});
    }
    return T.Lanes > 1 ? Own.add({{}, AnyLane(), {Value}}) : Value;
  }

  std::vector<std::optional<Literal>> Gates;
  std::map<Literal, std::vector<unsigned>> Waiting;
  Literals Tested;
};

} // namespace

void addBranches(Instance &Own) {
  if (any_of(Own.Code,
             [](const Instr &I) { return I.Predicate || isSelect(I); }))
    Regrouper(Own, chooseGates(Own)).run();
}

} // namespace polly
