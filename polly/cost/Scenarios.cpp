#include "polly/cost/Scenarios.h"

#include "polly/loopir/Traversal.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace llvm;
using namespace polly::loopir;

namespace polly {

constexpr unsigned MostExtents = 8;

namespace {
enum Influence : uint8_t { Raises = 1, Lowers = 2 };
} // namespace

static void findInfluences(const Expr &E, bool IsNegated,
                           std::map<unsigned, uint8_t> &Found) {
  if (E.kind() == Expr::Kind::Variable)
    Found[E.value()] |= IsNegated ? Lowers : Raises;
  if (E.kind() == Expr::Kind::Mul && E.operand(1).isConstant())
    IsNegated ^= E.operand(1).value() < 0;
  for (auto [Place, Operand] : enumerate(E.operands()))
    if (E.kind() != Expr::Kind::Select || Place > 0)
      findInfluences(
          Operand, IsNegated != (E.kind() == Expr::Kind::FloorDiv && Place > 0),
          Found);
}

/// Unlike a unit stride, which is that of one layout among those tried.
static bool isStep(const Parameter &P) { return P.Likely.guess().size() > 1; }

static size_t variableCount(const Expr &E) {
  std::set<unsigned> Variables;
  E.forEachVariable([&](unsigned Own) { Variables.insert(Own); });
  return Variables.size();
}

/// The value of \p Count for all large sizes, if it has one.
static std::optional<int64_t> limitOf(const Expr &Count) {
  std::map<unsigned, uint8_t> Influences;
  findInfluences(Count, false, Influences);
  auto At = [&](double Size) {
    return Count.evaluate(
        [&](unsigned Own) { return Influences[Own] == Raises ? Size : 1; });
  };
  constexpr double Large = 1 << 20;
  if (At(Large) != At(2 * Large) || At(Large) < 1)
    return std::nullopt;
  return static_cast<int64_t>(At(Large));
}

static std::set<std::pair<BufferId, unsigned>> walkedBy(const For &Loop) {
  std::set<std::pair<BufferId, unsigned>> Found;
  forEachStmt(Loop.Body, [&](const Stmt &S) {
    const auto *Leaf = S.as<Instance>();
    for (const Instr &I : Leaf ? ArrayRef(Leaf->Code) : ArrayRef<Instr>())
      if (const MemoryAccess *Access = accessOf(I))
        for (auto [D, Subscript] : enumerate(Access->Place.Subscripts))
          if ((Subscript - exprOf(Loop.Counter)).isConstant())
            Found.emplace(Access->Place.Buffer, D);
  });
  return Found;
}

Scenarios::Scenarios(const Scop &S, const Program &Source,
                     const std::map<VarId, double> &Guesses)
    : S(S), Source(Source), SetsLength(S.Parameters.size()) {
  findLoops(Source.Body, Guesses, {}, 1, 1);
  // Of `w` and `n - w`, the first sets `w`. Of equals, the deepest has the
  // guess.
  std::multimap<std::pair<size_t, size_t>, Extent> ByVariables;
  for (const Extent &Length : Lengths)
    ByVariables.emplace(
        std::pair(variableCount(expanded(Length.Count)), ~Length.Loops.size()),
        Length);
  copy(make_second_range(ByVariables), Lengths.begin());
  for (Extent &Length : Lengths)
    Length.Own = claimRaisers(expanded(Length.Count), SetsLength);
  erase_if(Lengths, [](const Extent &Length) { return Length.Own.empty(); });
  std::map<std::pair<BufferId, unsigned>, unsigned> Walkers;
  for (auto [Number, Length] : enumerate(Lengths)) {
    for (const auto &Dimension : Length.Walked)
      if (unsigned First = Walkers.emplace(Dimension, Number).first->second;
          !is_contained(Length.Loops, Lengths[First].Loops.back()) &&
          !is_contained(Lengths[First].Loops, Length.Loops.back()))
        Length.Twin = Lengths[First].Twin.value_or(First);
    if (!Length.Twin && Extents.size() < MostExtents)
      Extents.push_back(Length.Count);
    Length.Count = expanded(Length.Count);
  }

  std::vector<Expr> Seen;
  for (const auto &[Id, Order] : FreeLayouts) {
    const Expr &Stride = Source[Id].Strides[Order[0]];
    std::vector<bool> Taken = SetsLength;
    if (is_contained(Seen, Stride) ||
        claimRaisers(expanded(Stride), Taken).empty())
      continue;
    Seen.push_back(Stride);
    IsStrided = IsStrided || atLeast(Stride, Source[Id].Strides.back() + 1);
    // A stride in bytes comes from a descriptor, and most of those are dense.
    IsTypicallyDense &= Stride.kind() == Expr::Kind::Variable;
  }
}

Expr Scenarios::expanded(Expr E) const {
  for (size_t Number = S.Parameters.size(); Number-- > 0;)
    if (S.Parameters[Number].K == Parameter::Kind::Derived && E.uses(Number))
      E = E.substitute(Number, expanded(S.Parameters[Number].Definition));
  return E;
}

/// The count of the last of \p Loops, at the ends of the others where it is
/// highest.
Expr Scenarios::longestRun(ArrayRef<const For *> Loops) const {
  constexpr int64_t Large = 1000;
  Point Values(Source.Variables.size(), Large / 4);
  for (const For *Loop : Loops)
    Loop->Range.Max.forEachVariable([&](unsigned Own) { Values[Own] = Large; });
  for (const For *Loop : Loops)
    Values[numberOf(Loop->Counter)] =
        valueAt(Loop->Range.Min + Loop->Range.Max, Values) / 2;
  Expr Count = Loops.back()->Range.count();
  for (const For *Outer : reverse(Loops.drop_back())) {
    Expr First = Count.substitute(numberOf(Outer->Counter), Outer->Range.Min),
         Last = Count.substitute(numberOf(Outer->Counter), Outer->Range.Max);
    Count = valueAt(Last, Values) > valueAt(First, Values) ? Last : First;
  }
  return Count;
}

void Scenarios::noteConditions(const Expr &Condition) {
  bool IsFixed = true;
  Condition.forEachVariable(
      [&](unsigned Own) { IsFixed &= Own < S.Parameters.size(); });
  if (Condition.kind() == Expr::Kind::And)
    for (const Expr &Part : Condition.operands())
      noteConditions(Part);
  else if (Condition.kind() == Expr::Kind::AtLeast && IsFixed)
    Slacks.push_back(expanded(Condition.operand(0) - Condition.operand(1)));
}

void Scenarios::findLoops(const Block &Body,
                          const std::map<VarId, double> &Guesses,
                          std::vector<const For *> Around, const Expr &Product,
                          double GuessedProduct) {
  if (GuessedProduct > GuessedWork)
    std::tie(Work, GuessedWork) = std::pair(Product, GuessedProduct);
  for (const Stmt &Own : Body) {
    if (const auto *Loop = Own.as<For>()) {
      Around.push_back(Loop);
      Expr Count = longestRun(Around);
      double Guess = Guesses.at(Loop->Counter);
      if (std::optional<int64_t> Most = limitOf(expanded(Count)))
        Count = *Most;
      else
        Lengths.push_back({Count, Guess, Around, {}, walkedBy(*Loop)});
      Expr Outer =
          Around.size() > 2 ? minimum(Product, WorkCap * WorkCap) : Product;
      findLoops(Loop->Body, Guesses, Around, Outer * minimum(Count, WorkCap),
                GuessedProduct * Guess);
      Around.pop_back();
      continue;
    }
    if (const auto *Branch = Own.as<If>();
        Branch && contains<For>(Branch->Then))
      noteConditions(Branch->Condition);
    forEachBody(Own, [&](const Block &Inner) {
      findLoops(Inner, Guesses, Around, Product, GuessedProduct);
    });
    const auto *Leaf = Own.as<Instance>();
    for (const Instr &I : Leaf ? ArrayRef(Leaf->Code) : ArrayRef<Instr>()) {
      const Address *Place = accessOf(I) ? &accessOf(I)->Place : nullptr;
      if (!Place || Source[Place->Buffer].K != Buffer::Kind::Array ||
          Place->Subscripts.size() < 2)
        continue;
      SmallVector<unsigned, 4> Order;
      for (const For *Loop : reverse(Around))
        for (auto [D, Subscript] : enumerate(Place->Subscripts))
          if (Subscript.uses(numberOf(Loop->Counter)) &&
              !is_contained(Order, D))
            Order.push_back(D);
      if (!Order.empty() && none_of(Order, [&](unsigned D) {
            return Source[Place->Buffer].Strides[D].isConstant();
          }))
        FreeLayouts.try_emplace(Place->Buffer, Order);
    }
  }
}

/// The parameters with which \p E only grows, and that are not \p Taken yet.
SmallVector<unsigned, 2>
Scenarios::claimRaisers(const Expr &E, std::vector<bool> &Taken) const {
  std::map<unsigned, uint8_t> Influences;
  findInfluences(E, false, Influences);
  SmallVector<unsigned, 2> Claimed;
  for (auto [Number, How] : Influences) {
    if (How != Raises || Taken[Number] || isStep(S.Parameters[Number]))
      continue;
    Taken[Number] = true;
    Claimed.push_back(Number);
  }
  return Claimed;
}

/// Gives \p Parameters the least value at which \p E reaches \p Target.
void Scenarios::raise(ArrayRef<unsigned> Parameters, const Expr &E,
                      double Target, Point &Values) const {
  auto Reaches = [&](int64_t Value) {
    for (unsigned Number : Parameters)
      Values[Number] =
          std::clamp(Value, S.Parameters[Number].Min, S.Parameters[Number].Max);
    return static_cast<double>(valueAt(E, Values)) >= Target;
  };
  constexpr int64_t Largest = 1 << 30;
  int64_t Short = 0, Enough = 1;
  while (!Reaches(Enough) && Enough < Largest)
    Short = std::exchange(Enough, 2 * Enough);
  // Under a minimum it may never do.
  if (!Reaches(Enough))
    Short = (Enough = std::llround(Target)) - 1;
  while (Enough - Short > 1) {
    int64_t Middle = (Short + Enough) / 2;
    (Reaches(Middle) ? Enough : Short) = Middle;
  }
  Reaches(Enough);
}

using SubscriptRanges =
    std::map<std::pair<BufferId, unsigned>, std::pair<int64_t, int64_t>>;

/// Looks at the first or the last iteration of every loop.
static void findSubscripts(const Block &Body, bool AtEnd, Point &Values,
                           SubscriptRanges &Found) {
  forEachStmt(Body, [&](const Stmt &S) {
    if (const auto *Loop = S.as<For>())
      Values[numberOf(Loop->Counter)] =
          valueAt(AtEnd ? Loop->Range.Max : Loop->Range.Min, Values);
    const auto *Leaf = S.as<Instance>();
    for (const Instr &I : Leaf ? ArrayRef(Leaf->Code) : ArrayRef<Instr>()) {
      if (!accessOf(I))
        continue;
      const Address &Place = accessOf(I)->Place;
      for (auto [D, Subscript] : enumerate(Place.Subscripts)) {
        int64_t Value = valueAt(Subscript, Values);
        auto &[Least, Most] =
            Found.try_emplace({Place.Buffer, D}, Value, Value).first->second;
        Least = std::min(Least, Value);
        Most = std::max(Most, Value);
      }
    }
  });
}

/// Rows follow each other without a gap.
void Scenarios::fitStrides(bool IsDense, Point &Values) const {
  constexpr double ElementsApart = 500;
  std::vector<bool> Taken = SetsLength;
  // A large dilation would leave a filter no room.
  for (const Extent &Length : Lengths)
    Length.Count.forEachVariable([&](unsigned Own) {
      if (Own < Taken.size())
        Taken[Own] = true;
    });
  SubscriptRanges Ranges;
  for (unsigned Number : seq(Source.Buffers.size())) {
    BufferId Id{Number};
    const std::vector<Expr> &Strides = Source[Id].Strides;
    if (Source[Id].K != Buffer::Kind::Array || Strides.size() < 2)
      continue;
    auto Order = to_vector<4>(reverse(seq<unsigned>(Strides.size())));
    auto Needed = static_cast<double>(Strides.back().value());
    if (auto Found = FreeLayouts.find(Id); Found != FreeLayouts.end()) {
      Order = Found->second;
      if (!IsDense)
        std::reverse(Order.begin(), Order.end());
      Needed *= !IsDense && Order.size() == 1 ? ElementsApart : 1;
    }
    for (unsigned D : Order) {
      Expr Stride = expanded(Strides[D]);
      if (auto Own = claimRaisers(Stride, Taken); !Own.empty())
        raise(Own, Stride, Needed, Values);
      if (Ranges.empty())
        for (bool AtEnd : {false, true})
          findSubscripts(Source.Body, AtEnd, Values, Ranges);
      auto [Least, Most] = Ranges[{Id, D}];
      Needed = static_cast<double>(valueAt(Stride, Values)) *
               static_cast<double>(Most - Least + 1);
    }
  }
}

/// \p Offset is for the parameters that lengthen neither a loop nor a stride.
Point Scenarios::solve(ArrayRef<double> Targets, double Offset,
                       bool IsDense) const {
  Point Values(std::max(Source.Variables.size(), S.Parameters.size()));
  auto Derive = [&] {
    for (auto [Number, Own] : enumerate(S.Parameters))
      if (Own.K == Parameter::Kind::Derived)
        Values[Number] = valueAt(expanded(Own.Definition), Values);
  };
  for (auto [Number, Own] : enumerate(S.Parameters))
    Values[Number] = std::clamp<int64_t>(isStep(Own) ? Own.Likely.guess()[0]
                                                     : std::llround(Offset),
                                         Own.Min, Own.Max);
  for (auto [Length, Target] : zip(Lengths, Targets))
    raise(Length.Own, Length.Count,
          std::round(Length.Twin ? Targets[*Length.Twin] : Target), Values);
  Derive();
  fitStrides(IsDense, Values);
  std::vector<bool> Taken = SetsLength;
  for (const Expr &Slack : Slacks)
    if (valueAt(Slack, Values) < 0)
      raise(claimRaisers(Slack, Taken), Slack, 0, Values);
  Derive();
  Values.resize(S.Parameters.size());
  return Values;
}

Point Scenarios::typical(double Growth) const {
  constexpr double Short = 16;
  SmallVector<double, 8> Targets;
  for (const Extent &Length : Lengths)
    Targets.push_back(Length.Guess * (Length.Guess > Short ? Growth : 1));
  return solve(Targets, 1, IsTypicallyDense);
}

Point Scenarios::sample(unsigned Number) const {
  // The multiples of unrelated irrational numbers fill a cube evenly.
  unsigned Axis = 0;
  auto Next = [&] {
    constexpr double Primes[] = {5,  2,  3,  7,  11, 13, 19,
                                 23, 29, 31, 41, 43, 47};
    return std::fmod(
        (Number + 1) * std::sqrt(Primes[Axis++ % std::size(Primes)]), 1.0);
  };
  // Of four calls, one has the proportions of the large call, and one has a
  // side that outgrows every cache.
  double Kind = 4 * Next();
  bool IsDense = Next() < 0.6;
  // Short loops get more of the calls, since the choice changes there.
  constexpr double Skew = 1.6, Long = 1 << 12;
  SmallVector<double, 8> Targets;
  for (const Extent &Length : Lengths)
    Targets.push_back(Kind < 1
                          ? std::pow(2 * Length.Guess, std::pow(Kind, Skew))
                          : std::pow(4 * Length.Guess, std::pow(Next(), Skew)));
  if (Targets.empty())
    return solve(Targets, 1, IsDense);
  if (Kind >= 3) {
    double Side = 0,
           Rest = std::modf((Kind - 3) * static_cast<double>(Targets.size()),
                            &Side);
    Targets[static_cast<size_t>(Side)] = std::pow(Long, 1 + Rest);
  }
  double Offset = Next() * Next() * *min_element(Targets);
  return solve(Targets, std::max(Offset, 1.0), IsDense);
}

} // namespace polly
