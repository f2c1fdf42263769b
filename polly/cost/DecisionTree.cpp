#include "polly/cost/DecisionTree.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace polly {

using Losses = SmallVector<double, 4>;

static void addTo(Losses &Sums, const Example &Own, double Sign) {
  Sums.resize(Own.Losses.size());
  for (auto [Sum, Loss] : zip(Sums, Own.Losses))
    Sum += Sign * Loss;
}

/// Like the least of \p Sums, but it also falls with a split that only prepares
/// the next. For two options it is Gini's.
static double impurityOf(const Losses &Sums) {
  constexpr double Tiny = 1e-6;
  double Inverse = 0;
  for (double Sum : Sums)
    Inverse += 1 / std::max(Sum, Tiny);
  return 1 / Inverse;
}

constexpr unsigned DeepestTree = 6;

DecisionTree::DecisionTree(ArrayRef<Example> Examples, double SplitCost)
    : DecisionTree({make_pointer_range(Examples).begin(),
                    make_pointer_range(Examples).end()},
                   SplitCost, DeepestTree) {}

DecisionTree::DecisionTree(std::vector<const Example *> Examples,
                           double SplitCost, unsigned Depth) {
  Losses Total;
  for (const Example *Own : Examples)
    addTo(Total, *Own, 1);
  Option = min_element(Total) - Total.begin();
  Loss = Total[Option];
  if (Depth == 0 || Loss <= SplitCost)
    return;

  double Least = HUGE_VAL;
  for (unsigned Axis = 0; Axis < Examples[0]->Features.size(); ++Axis) {
    sort(Examples, [&](const Example *A, const Example *B) {
      return std::pair(A->Features[Axis], A) < std::pair(B->Features[Axis], B);
    });
    Losses Below, Above = Total;
    for (auto [Own, Next] : zip(Examples, drop_begin(Examples))) {
      addTo(Below, *Own, 1);
      addTo(Above, *Own, -1);
      int64_t Low = Own->Features[Axis], High = Next->Features[Axis];
      double Impurity = impurityOf(Below) + impurityOf(Above);
      if (Low == High || Impurity >= Least)
        continue;
      Least = Impurity;
      Feature = Axis;
      double Between = std::sqrt(
          std::fabs(static_cast<double>(Low) * static_cast<double>(High)));
      // The guard is shown to users, and more digits would mean nothing.
      double Unit = std::pow(10, std::floor(std::log10(Between + 1)) - 1);
      Threshold = std::clamp<int64_t>(
          std::llround(std::round(Between / Unit) * Unit), Low + 1, High);
    }
  }
  if (Least == HUGE_VAL)
    return;
  std::vector<const Example *> Sides[2];
  for (const Example *Own : Examples)
    Sides[Own->Features[Feature] >= Threshold].push_back(Own);
  for (std::vector<const Example *> &Side : Sides)
    Children.push_back(DecisionTree(std::move(Side), SplitCost, Depth - 1));
  double Split = Children[0].Loss + Children[1].Loss + SplitCost;
  if (Split < Loss)
    Loss = Split;
  else
    Children.clear();
}

Expr DecisionTree::choice(ArrayRef<Expr> Features,
                          function_ref<int64_t(unsigned)> ValueOf) const {
  if (Children.empty())
    return ValueOf(Option);
  return select(atLeast(Features[Feature], Threshold),
                Children[1].choice(Features, ValueOf),
                Children[0].choice(Features, ValueOf));
}

Expr DecisionTree::leavesFirst(ArrayRef<Expr> Features) const {
  if (Children.empty())
    return Option != 0;
  Expr Below = Children[0].leavesFirst(Features),
       Above = Children[1].leavesFirst(Features);
  Expr IsAbove = atLeast(Features[Feature], Threshold),
       IsBelow = atLeast(Threshold - 1, Features[Feature]);
  if (Below == Above)
    return Below;
  if (Above.is(1))
    return IsAbove || Below;
  if (Below.is(1))
    return IsBelow || Above;
  return (IsAbove && Above) || (IsBelow && Below);
}

} // namespace polly
