#include "polly/schedule/Problem.h"

#include "polly/machine/Calibration.h"
#include "polly/model/Rewrite.h"
#include "llvm/ADT/bit.h"
#include <array>
#include <cmath>

using namespace llvm;
using namespace polly::isl;

namespace polly {

Planning::Planning(const Scop &S, const Options &Opts, const Target &Machine,
                   std::map<unsigned, Destination> AllDestinations)
    : S(S), Opts(Opts), Machine(Machine),
      Destinations(std::move(AllDestinations)), Costs(S, Machine, Destinations),
      NextVariable(S.Parameters.size()), Windows(findWindows(S)) {
  size_t Operations = 1, Products = 0;
  for (const Statement &Stmt : S.Statements) {
    // Each copy of a rare call has room of its own for the registers.
    constexpr size_t RareCall = 128;
    for (const Operation &Op : Stmt.Operations)
      Operations += Op.Code == Opcode::ComplexProduct
                        ? RareCall
                        : Op.K != Operation::Kind::Input;
    Products += Stmt.Loops.size() >= 3 && !accumulatorsOf(Stmt).empty();
  }
  MostCopies = std::max<unsigned>(RegionOperations / Operations, 1);
  HasRoomForKernels = Products <= MostKernels;
  for (const Statement &Stmt : S.Statements) {
    BodyProfile Whole = profileBody(S, Stmt, Destinations);
    Set Inside = Stmt.Domain;
    for (const Set &Condition : interiorConditions(Stmt, S.Context))
      Inside = Inside & Condition;
    if (Inside.get() == Stmt.Domain.get() || provenEmpty(Inside)) {
      Bodies.emplace_back(Whole, Whole);
      continue;
    }
    Interiors.push_back(specialize(Stmt, Inside, S.Context));
    Bodies.emplace_back(Whole, profileBody(S, Interiors.back(), Destinations));
  }
}

/// A loop along the rows of an array of fixed shape ends with its row.
static void fitRows(const Scop &S, PieceProfile &Profile) {
  for (const AccessProfile &A : Profile.Whole->Accesses) {
    const Array &Whole = S.Arrays[A.Array];
    if (A.Bytes == 0 || A.IsIndirect || Whole.K != Array::Kind::Memory ||
        !all_of(Whole.Strides, [](const Expr &E) { return E.isConstant(); }))
      continue;
    for (auto [D, Stride] : enumerate(A.Strides))
      for (double Other : A.Strides)
        if (double Row =
                Stride == 0 ? 0 : std::floor(std::fabs(Other / Stride));
            Row > WidestInterleave && !(Profile.Bounded & only(D)))
          Profile.Trips[D] = std::min(Profile.Trips[D], Row);
  }
}

PieceProfile Planning::profile(const Piece &P) const {
  PieceProfile Profile = profilePiece(S, P, Windows);
  Profile.Whole = &Bodies[P.Statement].first;
  Profile.Interior = &Bodies[P.Statement].second;
  fitRows(S, Profile);
  return Profile;
}

Problem wholeProblem(const Planning &P, std::vector<Dependence> Dependences) {
  assert(P.S.Statements.size() <= MostPieces && "too many for a set of them");
  Problem Task;
  Task.Pieces = wholeStatements(P.S);
  for (const Piece &Whole : Task.Pieces)
    Task.Profiles.push_back(P.profile(Whole));
  Task.Dependences = std::move(Dependences);
  return Task;
}

unsigned sizeAt(ArrayRef<unsigned> Sizes, unsigned Position, unsigned Default) {
  return Position < Sizes.size() ? Sizes[Position] : Default;
}

unsigned Planning::tileSize(unsigned Position, unsigned Suggested) const {
  return sizeAt(Opts.TileSizes, Position,
                Opts.DefaultTileSize ? Opts.DefaultTileSize : Suggested);
}

bool Planning::asksForTiles() const {
  return !Opts.TileSizes.empty() || Opts.DefaultTileSize ||
         Opts.SecondLevelTiling;
}

bool Planning::allows(const Statement &Stmt, const Contraction &C) const {
  if (!HasRoomForKernels || !allowsLanes(S, Stmt, C.Columns.back()) ||
      !allowsUnrolling(S, Stmt) || S.Allowed.Scratch == ScratchKind::None)
    return false;
  // A trace follows single instances, which a kernel does not have.
  if (!Opts.PackedKernels || !Opts.PostOptimize || Opts.TraceStatements ||
      Opts.TraceAccesses)
    return false;
  return C.Rows.size() + C.Columns.size() + C.Reduction.size() == 3
             ? Opts.MatrixKernels
             : Opts.TensorKernels;
}

std::string *Planning::traceOf(StringRef Topic) const {
  return is_contained(Opts.DebugOnly, Topic) ? Trace : nullptr;
}

SmallVector<uint64_t, 8>
stronglyConnected(uint64_t Group, ArrayRef<const Dependence *> Dependences) {
  auto ForEach = [](uint64_t Members, auto Visit) {
    for (; Members; Members &= Members - 1)
      Visit(countr_zero(Members));
  };
  // For each piece, those that must come before it, and itself.
  std::array<uint64_t, MostPieces> Before{};
  ForEach(Group, [&](int I) { Before[I] = uint64_t(1) << I; });
  for (const Dependence *D : Dependences)
    Before[D->Target] |= uint64_t(1) << D->Source;
  ForEach(Group, [&](int Via) {
    ForEach(Group, [&](int I) {
      if (Before[I] >> Via & 1)
        Before[I] |= Before[Via];
    });
  });

  SmallVector<uint64_t, 8> Parts;
  for (uint64_t Left = Group; Left; Left &= ~Parts.back()) {
    uint64_t Next = 0;
    ForEach(Left, [&](int I) {
      uint64_t Cycle = 0;
      ForEach(Before[I], [&](int J) { Cycle |= (Before[J] >> I & 1) << J; });
      if (Next == 0 && (Before[I] & Left) == Cycle)
        Next = Cycle;
    });
    Parts.push_back(Next);
  }
  return Parts;
}

} // namespace polly
