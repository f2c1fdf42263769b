#include "polly/schedule/Estimate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>
#include <deque>

using namespace llvm;

namespace polly {

SmallVector<double, 8> tripsAt(const PieceProfile &Piece, const Sizes &Given) {
  SmallVector<double, 8> Trips = Piece.Trips;
  for (auto [D, Loop] : enumerate(Piece.statement().Loops))
    if (auto Found = Given.find(Loop); Found != Given.end())
      Trips[D] = Piece.Bounded & only(D)
                     ? std::min(Trips[D], Found->second.Trips)
                     : std::max(1.0, Trips[D] * Found->second.Growth);
  return Trips;
}

namespace {

/// A piece at other sizes. Its rows are taken to follow each other without a
/// gap.
class Resized {
public:
  Resized(const PieceProfile &Piece, const Sizes &Given)
      : Profile(Piece), Whole(*Piece.Whole), Interior(*Piece.Interior) {
    Profile.Trips = tripsAt(Piece, Given);
    Profile.Whole = &Whole;
    Profile.Interior = &Interior;
    for (AccessProfile &A :
         concat<AccessProfile>(Whole.Accesses, Interior.Accesses))
      closeGaps(A, Piece);
  }
  Resized(const Resized &) = delete;
  Resized &operator=(const Resized &) = delete;

  PieceProfile Profile;

private:
  void closeGaps(AccessProfile &A, const PieceProfile &Guessed) const {
    auto Order = to_vector<8>(seq<unsigned>(A.Strides.size()));
    sort(Order, [&](unsigned X, unsigned Y) {
      return std::fabs(A.Strides[X]) < std::fabs(A.Strides[Y]);
    });
    // Of the dimensions so far: the last stride, before and now, and their
    // bytes.
    double Old = 0, New = 0, Bytes = 0;
    bool HasChanged = false;
    for (unsigned D : Order) {
      double Stride = std::fabs(A.Strides[D]);
      if (Stride == 0 || Stride == Scattered)
        continue;
      if (Stride > WidestInterleave * Old)
        New = HasChanged ? Bytes : Stride;
      else
        New *= Stride / Old;
      Old = Stride;
      A.Strides[D] = std::copysign(New, A.Strides[D]);
      Bytes = std::max(Bytes, New * Profile.Trips[D]);
      HasChanged |= Profile.Trips[D] != Guessed.Trips[D];
    }
  }

  BodyProfile Whole, Interior;
};

} // namespace

Estimate estimateOf(const CostModel &Costs, const Body &B) {
  return [&Costs, B,
          Pieces = to_vector_of<PieceProfile, 1>(make_pointee_range(B.Pieces))](
             const Sizes &Given) {
    std::deque<Resized> Own;
    Body Now = B;
    for (auto [Pointer, Piece] : zip(Now.Pieces, Pieces))
      Pointer = &Own.emplace_back(Piece, Given).Profile;
    return Costs.cyclesOf(Now);
  };
}

Estimate estimateOf(const CostModel &Costs, const PieceProfile &Piece,
                    const Contraction &C, ArrayRef<Level> Outer) {
  return [&Costs, Piece, C, Outer = Outer.vec()](const Sizes &Given) {
    return Costs.cyclesOf(Resized(Piece, Given).Profile, C, Outer);
  };
}

} // namespace polly
