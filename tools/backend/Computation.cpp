#include "tools/backend/Computation.h"

#include <algorithm>
#include <numeric>

namespace backend {

constexpr double MostElements = 1e10;

static int rankOf(const Shape &S) { return static_cast<int>(S.Sizes.size()); }

static std::vector<int> sequence(int First, int Count) {
  std::vector<int> Numbers(Count);
  std::iota(Numbers.begin(), Numbers.end(), First);
  return Numbers;
}

static bool areDistinctDimensions(std::vector<int> Numbers, int Rank) {
  std::sort(Numbers.begin(), Numbers.end());
  return std::adjacent_find(Numbers.begin(), Numbers.end()) == Numbers.end() &&
         (Numbers.empty() || (Numbers.front() >= 0 && Numbers.back() < Rank));
}

Tensor Computation::fail(const std::string &Message) {
  Status.Update(absl::InvalidArgumentError(Message));
  Nodes.emplace_back();
  return Nodes.size() - 1;
}

Tensor Computation::add(Node N) {
  double Elements = 1;
  for (int64_t Size : N.Result.Sizes)
    Elements *= Size < 0 ? 2 * MostElements
                         : static_cast<double>(std::max<int64_t>(Size, 1));
  if (Elements > MostElements)
    return fail(N.Result.str() +
                " has a negative size, or more than 10^10 elements");
  if (!isFloat(N.Result.Type) &&
      (N.Map == Opcode::Divide || N.Map == Opcode::Exp))
    return fail("cannot divide or exponentiate " + N.Result.str());
  Nodes.push_back(std::move(N));
  return Nodes.size() - 1;
}

Tensor Computation::parameter(Shape Own) {
  Node N;
  N.Result = std::move(Own);
  N.Map = Opcode::Parameter;
  return add(std::move(N));
}

Tensor Computation::scalar(ElementType Type, double Value) {
  Node N;
  N.Result.Type = Type;
  N.Map = Opcode::Constant;
  N.Constant = Value;
  return add(std::move(N));
}

Tensor Computation::unary(Opcode Op, Tensor A) {
  if (Op < Opcode::Copy || Op > Opcode::Exp)
    return fail("the operation does not take one operand");
  Node N;
  N.Result = shapeOf(A);
  N.Map = Op;
  N.Operands = {{A, sequence(0, rankOf(N.Result))}};
  return add(std::move(N));
}

Tensor Computation::binary(Opcode Op, Tensor A, Tensor B,
                           std::vector<int> Broadcast) {
  int Rank = std::max(rankOf(shapeOf(A)), rankOf(shapeOf(B)));
  int Smaller = std::min(rankOf(shapeOf(A)), rankOf(shapeOf(B)));
  if (Broadcast.empty())
    Broadcast = sequence(Rank - Smaller, Smaller);
  std::string Mismatch =
      "cannot combine " + shapeOf(A).str() + " with " + shapeOf(B).str();
  if (Op < Opcode::Add || shapeOf(A).Type != shapeOf(B).Type ||
      static_cast<int>(Broadcast.size()) != Smaller ||
      !areDistinctDimensions(Broadcast, Rank))
    return fail(Mismatch);

  Node N;
  N.Result = {shapeOf(A).Type, Dimensions(Rank, 1)};
  N.Map = Op;
  for (Tensor Source : {A, B}) {
    const Shape &Own = shapeOf(Source);
    std::vector<int> Loops =
        rankOf(Own) == Rank ? sequence(0, Rank) : Broadcast;
    for (int D = 0; D < rankOf(Own); ++D) {
      int64_t &Size = N.Result.Sizes[Loops[D]];
      if (Own.Sizes[D] == 1)
        Loops[D] = -1;
      else if (Size == 1 || Size == Own.Sizes[D])
        Size = Own.Sizes[D];
      else
        return fail(Mismatch);
    }
    N.Operands.push_back({Source, Loops});
  }
  return add(std::move(N));
}

Tensor Computation::dot(Tensor A, Tensor B, int DimensionOfA, int DimensionOfB,
                        int Batch) {
  const Shape &Left = shapeOf(A), &Right = shapeOf(B);
  if (Left.Type != Right.Type || Batch < 0 || DimensionOfA < Batch ||
      DimensionOfB < Batch || DimensionOfA >= rankOf(Left) ||
      DimensionOfB >= rankOf(Right) ||
      Left.Sizes[DimensionOfA] != Right.Sizes[DimensionOfB] ||
      !std::equal(Left.Sizes.begin(), Left.Sizes.begin() + Batch,
                  Right.Sizes.begin()))
    return fail("cannot multiply " + Left.str() + " by " + Right.str() +
                " along those dimensions");
  Node N;
  N.Result = {Left.Type,
              Dimensions(Left.Sizes.begin(), Left.Sizes.begin() + Batch)};
  N.Map = Opcode::Multiply;
  N.Reduced = {Left.Sizes[DimensionOfA]};
  int Inner = rankOf(Left) + rankOf(Right) - Batch - 2;
  for (auto [Source, Summed] :
       {std::pair(A, DimensionOfA), std::pair(B, DimensionOfB)}) {
    std::vector<int> Loops = sequence(0, Batch);
    for (int D = Batch; D < rankOf(shapeOf(Source)); ++D) {
      Loops.push_back(D == Summed ? Inner : rankOf(N.Result));
      if (D != Summed)
        N.Result.Sizes.push_back(shapeOf(Source).Sizes[D]);
    }
    N.Operands.push_back({Source, Loops});
  }
  return add(std::move(N));
}

Tensor Computation::reduce(Opcode Op, Tensor A, const std::vector<int> &Over) {
  const Shape &Own = shapeOf(A);
  if (Op < Opcode::Add || Op == Opcode::Subtract || Op == Opcode::Divide ||
      !areDistinctDimensions(Over, rankOf(Own)))
    return fail("cannot reduce " + Own.str() + " in that way");
  Node N;
  N.Result.Type = Own.Type;
  N.Reducer = Op;
  std::vector<int> Loops;
  int NextInner = rankOf(Own) - static_cast<int>(Over.size());
  for (int D = 0; D < rankOf(Own); ++D) {
    bool IsReduced = std::find(Over.begin(), Over.end(), D) != Over.end();
    Loops.push_back(IsReduced ? NextInner++ : rankOf(N.Result));
    (IsReduced ? N.Reduced : N.Result.Sizes).push_back(Own.Sizes[D]);
  }
  N.Operands = {{A, Loops}};
  return add(std::move(N));
}

Tensor Computation::transpose(Tensor A, const std::vector<int> &Order) {
  const Shape &Own = shapeOf(A);
  if (Order.size() != Own.Sizes.size() ||
      !areDistinctDimensions(Order, rankOf(Own)))
    return fail("that is no permutation of the dimensions of " + Own.str());
  Node N;
  N.Result.Type = Own.Type;
  std::vector<int> Loops(Order.size());
  for (int D : Order) {
    Loops[D] = rankOf(N.Result);
    N.Result.Sizes.push_back(Own.Sizes[D]);
  }
  N.Operands = {{A, Loops}};
  return add(std::move(N));
}

double Computation::operationCount() const {
  double Total = 0;
  for (const Node &N : Nodes) {
    int PerStep = (N.Map > Opcode::Copy) + !N.Reduced.empty();
    Total += PerStep * static_cast<double>(N.Result.elements()) *
             static_cast<double>(Shape{N.Result.Type, N.Reduced}.elements());
  }
  return Total;
}

} // namespace backend
