#include "polly/cost/Weighing.h"

#include "polly/cost/DecisionTree.h"
#include "polly/machine/Calibration.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace polly {

/// The entries that \p Steps read, by the middle iteration of each loop.
static double entriesIn(ArrayRef<ScanStep> Steps,
                        std::map<unsigned, double> Values) {
  auto At = [&](const Expr &E) {
    return E.evaluate([&](unsigned Variable) { return Values[Variable]; });
  };
  double Count = 0;
  for (const ScanStep &Step : Steps) {
    const auto *Loop = std::get_if<ScanLoop>(&Step.Action);
    if (Loop)
      Values[Loop->Variable] = At(Loop->Range.Min + Loop->Range.Max) / 2;
    Count += Loop ? std::max(At(Loop->Range.count()), 0.0) *
                        entriesIn(Loop->Body, Values)
                  : 1;
  }
  return Count;
}

double guardCycles(const Scop &S, const Point &Values) {
  auto Count = [&](const Expr &E) {
    return std::max(static_cast<double>(valueAt(E, Values)), 0.0);
  };
  double Cycles = GuardCycles;
  for (auto [Number, P] : enumerate(S.Parameters))
    if (P.K == Parameter::Kind::TripCount)
      Cycles += Count(Expr::variable(Number)) * CountingCycles;
    else if (P.K == Parameter::Kind::TableMinimum ||
             P.K == Parameter::Kind::TableMaximum)
      Cycles += Count(P.Count) * ScanCycles;
  for (const Gate &Own : S.Gates) {
    double Tests = Own.Sampled ? GateSamples : 1;
    for (auto [D, Range] : enumerate(Own.Ranges))
      Tests *= Own.Moving & ~Own.Sampled & only(D) ? Count(Range.count()) : 1;
    Cycles += Tests * CheckCycles;
  }
  for (const Check &C : S.Guard) {
    Cycles += CheckCycles;
    double Rows = 0;
    for (const Span &Own : C.Spans)
      Rows += Own.Array == NoIndex ? 1 : Count(Own.Rows.count());
    Cycles += Rows * std::log2(Rows + 2) * SortCycles;
    if (C.Tables.empty())
      continue;
    std::map<unsigned, double> Known;
    for (auto [Number, Value] : enumerate(Values))
      Known[Number] = static_cast<double>(Value);
    Cycles += entriesIn(C.Tables, std::move(Known)) * CheckCycles;
  }
  return Cycles;
}

namespace {

struct Call {
  SmallVector<int64_t, 8> Features;
  double Work, Weight;
  /// Of the original, and of each plan.
  SmallVector<double, 4> Cycles;
};

/// The mean logarithm of the gain that a comparison and a version must add.
constexpr double ComparisonWorth = 0.0015, VersionWorth = 0.03;
/// The same for each instruction of a second version, as LLVM's later passes
/// take their time from those.
constexpr double InstructionWorth = 0.0002;
/// What two versions may have together.
constexpr double SharedInstructions = RegionOperations / 2.0;
/// The share of all calls that are taken to be large, and vast: with data far
/// beyond the caches.
constexpr double LargeShare = 0.15, VastShare = 0.03;
constexpr double MostWork = 1e10;

class Scales {
public:
  Scales(const Scop &S, const Scenarios &Calls, const ProgramCost &Original,
         ArrayRef<const ProgramCost *> Plans)
      : Features(Calls.Extents), Work(Calls.Work) {
    for (const ProgramCost *Plan : Plans)
      Sizes.push_back(Plan->instructions());
    if (!Work.isConstant() && Features.size() > 1)
      Features.push_back(Work);
    if (Calls.Extents.size() == 3)
      for (unsigned Left : seq(3))
        Features.push_back(minimum(Calls.Extents[Left], WorkCap) *
                           minimum(Calls.Extents[(Left + 1) % 3], WorkCap));
    if (!Calls.IsStrided.isConstant())
      Features.push_back(Calls.IsStrided);

    auto Add = [&](const Point &Values) {
      Call Own{{}, static_cast<double>(valueAt(Work, Values)), 1, {}};
      if (Own.Work > MostWork && All.size() > 1)
        return;
      for (const Expr &Feature : Features)
        Own.Features.push_back(valueAt(Feature, Values));
      Own.Cycles.push_back(std::max(Original.cyclesAt(Values), 1.0));
      double Guard = guardCycles(S, Values);
      for (const ProgramCost *Plan : Plans)
        Own.Cycles.push_back(Guard + Plan->cyclesAt(Values));
      All.push_back(std::move(Own));
    };
    Add(Calls.typical());
    constexpr double MostGrowth = 16;
    double Growth = MostGrowth;
    while (Growth > 1 &&
           static_cast<double>(valueAt(Work, Calls.typical(Growth))) > MostWork)
      Growth /= 2;
    Add(Calls.typical(Growth));
    size_t Spread = 48 * std::min<size_t>(Features.size(), 4);
    for (unsigned Number = 0; Number < Spread; ++Number)
      Add(Calls.sample(Number));
    for (Call &Own : drop_begin(All, 2))
      Own.Weight =
          (1 - LargeShare - VastShare) / static_cast<double>(All.size() - 2);
    All[0].Weight = All.size() > 2 ? LargeShare : 1 - VastShare;
    All[1].Weight = VastShare;
  }

  Weighing run(bool Measures) {
    Weighing Result;
    for (const Call &Large : ArrayRef(All).take_front(2)) {
      Result.Gain =
          std::max(Result.Gain,
                   Large.Cycles[0] / *min_element(drop_begin(Large.Cycles)));
      if (Result.Gain >= ClearGain)
        break;
    }
    Result.OriginalCycles = All[0].Cycles[0];
    Result.Kept = bestPlans();
    if (Result.Kept.empty())
      return Result;
    DecisionTree Tree = preference(Result.Kept);
    Result.Pays = Result.Choice.Worthwhile = Tree.leavesFirst(Features);
    if (Measures || Result.Kept.size() > 1)
      Result.Choice.Preferred =
          Tree.choice(Features, [](unsigned Version) { return Version; });
    if (Measures)
      Result.Choice.Worthwhile =
          plausibility(Result.Kept).leavesFirst(Features);
    if (Result.Choice.Worthwhile.is(0))
      Result.Kept.clear();
    return Result;
  }

  /// For WorkUnit. Rather too high than too low, since a low one starts a trial
  /// early.
  Expr originalCycles() const {
    constexpr double Ratio = 1.5, TooLow = 3, SplitWorth = 0.03;
    constexpr unsigned Rates = 8;
    auto RateOf = [](const Call &Own) {
      return Own.Cycles[0] / std::max(Own.Work, 1.0);
    };
    // Only where a plan may be chosen does the estimate stand in for a trial.
    // It matters most where the plan was chosen in error.
    constexpr double Misjudged = 4;
    std::vector<const Call *> Chosen{All.data()};
    for (const Call &Own : drop_begin(All))
      if (*min_element(drop_begin(Own.Cycles)) < Misjudged * Own.Cycles[0])
        Chosen.push_back(&Own);
    double Least = HUGE_VAL, Most = 0;
    for (const Call *Own : Chosen) {
      Least = std::min(Least, RateOf(*Own));
      Most = std::max(Most, RateOf(*Own));
    }
    double Step = std::max(Ratio, std::pow(Most / Least, 1.0 / (Rates - 1)));
    SmallVector<double, Rates> Options;
    for (unsigned Number : seq(Rates))
      Options.push_back(Least * std::pow(Step, Number));
    std::vector<Example> Examples;
    for (const Call *Own : Chosen) {
      Example &Next = Examples.emplace_back(Example{Own->Features, {}});
      for (double Rate : Options) {
        double Error = std::log(Rate / RateOf(*Own));
        Next.Losses.push_back(std::max(Error, -TooLow * Error) /
                              static_cast<double>(Chosen.size()));
      }
    }
    return DecisionTree(Examples, SplitWorth)
        .choice(Features, [&](unsigned Option) {
          return std::llround(WorkUnit * Options[Option]);
        });
  }

  std::string table(const Scop &S, size_t Extents) const {
    std::string Text;
    for (const Call &Own : All) {
      Text += &Own == All.data() ? "  a large call" : "  a call";
      for (auto [Feature, Value] :
           zip(ArrayRef(Features).take_front(Extents), Own.Features))
        Text += formatv(", {0} = {1}", describe(S, Feature), Value);
      Text += formatv(": {0:F0} cycles in the original", Own.Cycles[0]);
      for (auto [Plan, Cycles] : enumerate(drop_begin(Own.Cycles)))
        Text += formatv(", {0:F0} in plan {1}", Cycles, Plan + 1);
      Text += "\n";
    }
    for (auto [Plan, Size] : enumerate(Sizes))
      Text += formatv("  plan {0} has {1:F0} instructions\n", Plan + 1, Size);
    return Text;
  }

private:
  /// Where the first of \p Plans gains, another must clearly beat it.
  static double cyclesAmong(ArrayRef<unsigned> Plans, unsigned Plan,
                            const Call &Own) {
    bool FirstGains =
        ClearGain * Own.Cycles[Plans.front() + 1] <= Own.Cycles[0];
    return (FirstGains && Plan != Plans.front() ? ClearGain : 1) *
           Own.Cycles[Plan + 1];
  }

  /// A slow-down counts for more than a gain that is missed.
  DecisionTree preference(ArrayRef<unsigned> Plans) const {
    constexpr double Largest = 2, SlowDownWeight = 5;
    std::vector<Example> Examples;
    for (const Call &Own : All) {
      SmallVector<double, 4> Losses{0};
      for (unsigned Plan : Plans) {
        double Loss = std::log(cyclesAmong(Plans, Plan, Own) / Own.Cycles[0]);
        Losses.push_back(std::log(ClearGain) +
                         std::min(Loss, Largest) *
                             (Loss > 0 ? SlowDownWeight : 1));
      }
      double Least = *min_element(Losses);
      for (double &Loss : Losses)
        Loss = (Loss - Least) * Own.Weight;
      Examples.push_back({Own.Features, Losses});
    }
    return {Examples, ComparisonWorth};
  }

  /// What \p Plans gain over all calls, as the mean of the logarithm.
  double worthOf(ArrayRef<unsigned> Plans) const {
    double Possible = 0;
    for (const Call &Own : All) {
      double Least = Own.Cycles[0];
      for (unsigned Plan : Plans)
        Least = std::min(Least, ClearGain * cyclesAmong(Plans, Plan, Own));
      Possible += Own.Weight * std::log(Own.Cycles[0] / Least);
    }
    double Price = VersionWorth;
    for (unsigned Plan : Plans.drop_front())
      Price += std::max(VersionWorth, InstructionWorth * Sizes[Plan]);
    return Possible - preference(Plans).loss() - Price;
  }

  std::vector<unsigned> bestPlans() const {
    size_t Count = All[0].Cycles.size() - 1;
    std::vector<unsigned> Best;
    double Most = 0;
    // Large calls take most of the time, so their best plan stays. A near tie
    // goes to the earlier plan.
    ArrayRef<double> OfLarge = ArrayRef(All[0].Cycles).drop_front();
    double Least = *min_element(OfLarge);
    const double *Fastest = find_if(OfLarge, [&](double Own) {
      return Own <= ClearGain * Least && ClearGain * Own <= All[0].Cycles[0];
    });
    bool AllFit = sum_of(Sizes) <= SharedInstructions;
    unsigned Needed =
        Fastest != OfLarge.end() ? 1U << (Fastest - OfLarge.begin()) : 0;
    for (unsigned Subset = 1; Subset >> Count == 0; ++Subset) {
      if ((Subset & Needed) != Needed || (!AllFit && !has_single_bit(Subset)))
        continue;
      std::vector<unsigned> Plans;
      bool GainsWhenLarge = false;
      for (unsigned Plan : seq(Count)) {
        if (!(Subset >> Plan & 1))
          continue;
        Plans.push_back(Plan);
        for (const Call &Large : ArrayRef(All).take_front(2))
          GainsWhenLarge |=
              ClearGain * Large.Cycles[Plan + 1] <= Large.Cycles[0];
      }
      double Worth = worthOf(Plans) + (GainsWhenLarge ? VersionWorth : 0);
      if (Worth > Most)
        std::tie(Most, Best) = std::pair(Worth, Plans);
    }
    return Best;
  }

  /// A call that the original is expected to win pays for the choice each time.
  DecisionTree plausibility(ArrayRef<unsigned> Plans) const {
    std::vector<Example> Examples;
    for (const Call &Own : All) {
      double Least = HUGE_VAL;
      for (unsigned Plan : Plans)
        Least = std::min(Least, Own.Cycles[Plan + 1]);
      double Gain = Own.Cycles[0] / Least,
             Overhead = GuardCycles / Own.Cycles[0];
      // What a trial finds on average, if estimates are off by up to this much.
      constexpr double Error = 1.5;
      double Hope = std::pow(std::log(std::clamp(Gain * Error, 1.0, 4.0)), 2);
      double Risk = std::min(Overhead, 1.0) + (Gain * Error < 1 ? 0.02 : 0);
      Examples.push_back({Own.Features,
                          {Own.Weight * std::max(Hope - Risk, 0.0),
                           Own.Weight * std::max(Risk - Hope, 0.0)}});
    }
    return {Examples, ComparisonWorth};
  }

  std::vector<Expr> Features;
  Expr Work;
  /// The instructions of each plan.
  std::vector<double> Sizes;
  /// The first is the large one, and the second the vast one.
  std::vector<Call> All;
};

} // namespace

Weighing weighPlans(const Scop &S, const Scenarios &Calls,
                    const ProgramCost &Original,
                    ArrayRef<const ProgramCost *> Plans, bool Measures,
                    bool Tabulates) {
  Scales Own(S, Calls, Original, Plans);
  Weighing Result = Own.run(Measures);
  if (Measures)
    Result.Choice.Measured = {Calls.Extents, Calls.Work, Own.originalCycles()};
  if (Tabulates)
    Result.Table = Own.table(S, Calls.Extents.size());
  return Result;
}

} // namespace polly
