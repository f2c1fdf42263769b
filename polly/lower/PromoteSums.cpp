#include "polly/lower/PromoteSums.h"

#include "polly/loopir/BlockBuilder.h"
#include "polly/loopir/Traversal.h"
#include "polly/lower/Promote.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

using namespace llvm;
using namespace polly::loopir;

namespace polly {
namespace {

/// The elements that one access covers.
struct Cell {
  Type T;
  MemoryAccess Access;
  bool IsWritten = false;
};

/// The accesses of one loop to one buffer.
struct Cells {
  std::vector<Cell> All;
  std::vector<std::pair<MemoryAccess *, int64_t>> Users;
  bool CanMove = true;
};

bool areApart(const Program &P, const Cell &A, const Cell &B) {
  if (A.T.Element != B.T.Element || A.T.Lanes != B.T.Lanes ||
      A.Access.LaneStride != B.Access.LaneStride)
    return false;
  const Buffer &Whole = P[A.Access.Place.Buffer];
  if (!Whole.Strides.back().is(P.bytesOf(A.T.Element)))
    return false;
  Address Distance = A.Access.Place;
  for (auto [Own, Other] : zip(Distance.Subscripts, B.Access.Place.Subscripts))
    Own = Own - Other;
  if (!all_of(Distance.Subscripts, std::mem_fn(&Expr::isConstant)))
    return false;
  auto Differs = [](const Expr &E) { return !E.is(0); };
  if (A.T.Lanes == 1)
    return any_of(Distance.Subscripts, Differs);
  // Lanes that move along the last subscript stay in their row.
  const Expr &Stride = A.Access.LaneStride;
  int64_t Step = Stride.isConstant()
                     ? std::abs(Stride.value()) / P.bytesOf(A.T.Element)
                     : 0;
  if (Step == 0 || (Step > 1 && Whole.Strides.size() > 1) ||
      any_of(drop_end(Whole.Strides), [&](const Expr &Other) {
        return Other == Stride || Other == Stride * -1;
      }))
    return false;
  int64_t Gap = std::abs(Distance.Subscripts.back().value());
  return Gap >= A.T.Lanes * Step || Gap % Step != 0 ||
         any_of(drop_end(Distance.Subscripts), Differs);
}

class Promoter {
public:
  Promoter(Program &P, For &Loop, const std::set<BufferId> &Excluded)
      : P(P), Loop(Loop) {
    for (BufferId Id : Excluded)
      Buffers[Id].CanMove = false;
    forEachStmt(Loop.Body, [&](Stmt &S) {
      if (const auto *Own = S.as<Let>())
        Moving.push_back(Own->Variable);
      else if (const auto *Room = S.as<Allocate>())
        Buffers[Room->Buffer].CanMove = false;
      else if (auto *Leaf = S.as<Instance>())
        add(*Leaf, &S >= Loop.Body.data() && &S <= &Loop.Body.back());
    });
  }

  /// Returns whether it has appended a new loop to \p Out.
  bool run(Block &Out) {
    Block Before, After;
    for (auto &[Id, Own] : Buffers)
      if (Own.CanMove && defeatsLLVM(P[Id], Own.All) &&
          any_of(Own.All, [](const Cell &C) { return C.IsWritten; }))
        promote(Own, Before, After);
    if (Before.empty())
      return false;
    BlockBuilder B(P, Out);
    B.when(atLeast(Loop.Range.Max, Loop.Range.Min), [&] {
      Before.emplace_back(std::move(Loop));
      for (Stmt &S : concat<Stmt>(Before, After))
        B.add(std::move(S));
    });
    return true;
  }

private:
  /// It tells rows apart if their strides are fixed, which those of views are
  /// too. It would take a vector with gaps apart in each iteration.
  bool defeatsLLVM(const Buffer &Whole, ArrayRef<Cell> All) const {
    bool HasFixedRows = Whole.K != Buffer::Kind::Rows &&
                        all_of(Whole.Strides, std::mem_fn(&Expr::isConstant));
    return (All.size() > 1 && !HasFixedRows) ||
           (Whole.K != Buffer::Kind::Local && any_of(All, [&](const Cell &C) {
              return C.T.Lanes > 1 &&
                     !C.Access.LaneStride.is(P.bytesOf(C.T.Element));
            }));
  }

  bool moves(const Expr &E) const {
    return any_of(Moving, [&](VarId Own) { return E.uses(numberOf(Own)); });
  }

  void add(Instance &Leaf, bool AlwaysRuns) {
    for (Instr &I : Leaf.Code) {
      AlwaysRuns &= !I.is<Skip>() && !I.is<Repeat>();
      MemoryAccess *Access = accessOf(I);
      if (!Access)
        continue;
      Cells &Own = Buffers[Access->Place.Buffer];
      Own.CanMove &= AlwaysRuns && !I.Predicate && !Access->IsIndirect &&
                     none_of(Access->Place.Subscripts,
                             [&](const Expr &E) { return moves(E); });
      if (!Own.CanMove)
        continue;
      Cell New{I.T, *Access};
      auto Same =
          find_if(Own.All, [&](const Cell &C) { return !areApart(P, C, New); });
      if (Same == Own.All.end()) {
        // The copy before the loop reads only what the loop reads.
        Own.CanMove &= hasResult(I);
        Same = Own.All.insert(Same, New);
      }
      for (auto Other = Same; Other != Own.All.end(); ++Other)
        Own.CanMove &=
            Other == Same ? isSame(*Same, New) : areApart(P, *Other, New);
      Same->IsWritten |= !hasResult(I);
      Own.Users.emplace_back(Access, Same - Own.All.begin());
    }
  }

  static bool isSame(const Cell &A, const Cell &B) {
    return A.T.Element == B.T.Element && A.T.Lanes == B.T.Lanes &&
           A.Access.LaneStride == B.Access.LaneStride &&
           A.Access.Place.Subscripts == B.Access.Place.Subscripts;
  }

  void promote(const Cells &Own, Block &Before, Block &After) {
    Type T = Own.All[0].T;
    int64_t Element = P.bytesOf(T.Element), Bytes = Element * T.Lanes;
    BufferId Sums = P.addBytes("sums");
    auto InRegisters = [&](int64_t Place) {
      return MemoryAccess{{Sums, {Place * Bytes}},
                          T.Lanes > 1 ? Element : 0,
                          static_cast<unsigned>(Element)};
    };
    Before.emplace_back(Allocate{Sums,
                                 Bytes * static_cast<int64_t>(Own.All.size()),
                                 Allocate::Space::Stack});
    for (auto [Place, C] : enumerate(Own.All)) {
      MemoryAccess Held = InRegisters(static_cast<int64_t>(Place));
      Before.emplace_back(copyPlace(T, C.Access, Held));
      if (C.IsWritten)
        After.emplace_back(copyPlace(T, Held, C.Access));
    }
    for (auto [Access, Place] : Own.Users)
      *Access = InRegisters(Place);
  }

  Program &P;
  For &Loop;
  SmallVector<VarId> Moving{Loop.Counter};
  std::map<BufferId, Cells> Buffers;
};

} // namespace

void promoteSums(Program &P) {
  std::set<BufferId> Excluded;
  for (auto [Number, Own] : enumerate(P.Buffers))
    if (Own.Strides.empty())
      Excluded.insert(BufferId(Number));
  for (const loopir::Hazard &Own : P.Hazards)
    Excluded.insert(Own.Buffer);
  rewrite(P.Body, [&](Stmt &S, Block &Out) {
    auto *Loop = S.as<For>();
    return Loop && !Loop->Resume && !contains<For>(Loop->Body) &&
           Promoter(P, *Loop, Excluded).run(Out);
  });
}

} // namespace polly
