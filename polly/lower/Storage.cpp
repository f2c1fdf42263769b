#include "polly/lower/Storage.h"

#include "polly/model/AccessTable.h"
#include "polly/model/IslExpr.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include <numeric>
#include <set>

using namespace llvm;
using namespace polly::isl;

namespace polly {
namespace {

constexpr int64_t LargestStackBuffer = 2048, MostStackBytes = 8192;
/// A shorter one keeps its constant stride.
constexpr int64_t LongestFixedStrip = 32;
/// A thread of a GPU has far less room.
constexpr int64_t LargestPrivateBuffer = 256;

/// A leaf that accesses the temporary, and the loops around it.
struct User {
  const ScheduleNode *Leaf;
  std::vector<const ScheduleNode *> Loops;
  std::shared_ptr<const AccessTable> Elements;
};

void findUsers(const Scop &S, const ScheduleNode &Node,
               std::vector<const ScheduleNode *> Loops,
               std::map<unsigned, std::vector<User>> &Users) {
  if (!Node.Callee.empty())
    return;
  if (Node.K == ScheduleNode::Kind::Loop)
    Loops.push_back(&Node);
  for (const ScheduleNode &Child : Node.Children)
    findUsers(S, Child, Loops, Users);
  if (!Node.isLeaf())
    return;
  auto Elements = std::make_shared<AccessTable>(S.Statements[Node.Statement]);
  for (const Access &A : S.Statements[Node.Statement].Accesses)
    if (S.Arrays[A.Array].K == Array::Kind::Temporary &&
        (Users[A.Array].empty() || Users[A.Array].back().Leaf != &Node))
      Users[A.Array].push_back({&Node, Loops, Elements});
}

class Arranger {
public:
  /// With \p IsGlobal, the threads of a GPU get no copies of their own.
  Arranger(const Scop &S, unsigned Array, ArrayRef<User> Users,
           bool IsGlobal = false)
      : S(S), Array(Array), Users(Users), IsGlobal(IsGlobal) {
    for (const User &U : Users)
      for (const Access &A : S.Statements[U.Leaf->Statement].Accesses)
        if (A.Array == Array)
          Accesses.emplace_back(&U, &A);
    Extents.resize(Accesses.front().second->Subscripts.size());
    Result.Dimensions.resize(Extents.size());
  }

  Layout run() {
    for (unsigned Level = 0; contract(Level); ++Level)
      ;
    for (auto [D, Extent] : enumerate(Extents))
      if (!Extent)
        cover(D);
    // A strip may be longer than its whole loop.
    if (any_of(Extents, [](const auto &Own) { return !Own->isConstant(); }))
      for (unsigned D : Strips)
        trim(D);

    std::vector<unsigned> Order(Extents.size());
    std::iota(Order.begin(), Order.end(), 0);
    sort(Order, [&](unsigned A, unsigned B) {
      return std::pair(rankOf(A), A) > std::pair(rankOf(B), B);
    });
    // The fields of an element then lie at constant distances.
    auto Place = find_if(drop_begin(Order, !Order.empty()), [&](unsigned D) {
      return !Extents[D].value_or(1).isConstant();
    });
    for (auto Next = Place; Next != Order.end(); ++Next)
      if (rankOf(*Next) == 0 && Extents[*Next].value_or(1).isConstant())
        std::rotate(Place++, Next, Next + 1);
    Expr Bytes = S.Types[S.Arrays[Array].Type].Bytes;
    for (unsigned D : Order) {
      Result.Dimensions[D].Stride = Bytes;
      Bytes = Bytes * Extents[D].value_or(1);
    }
    // The bounds of a loop that does not run may be far apart.
    Result.Bytes = Bytes.isConstant() ? Bytes : select(isAccessed(), Bytes, 0);
    return Result;
  }

private:
  Expr isAccessed() const {
    Set Runs = emptyOf(S.Context);
    for (const User &U : Users)
      Runs = coalesce(
          Runs | take(isl_set_remove_divs,
                      parametersOf(S.Statements[U.Leaf->Statement].Domain)));
    return toExpr(take(isl_set_gist, Runs, S.Context));
  }

  /// The loop's position as a function of the element, if it is one.
  PwAff positionOfElement(const ScheduleNode &Loop) const {
    unsigned Depth = S.Arrays[Array].Loops.size();
    PwAff Common;
    for (const User &U : Users) {
      PwAff Position = Loop.Position.at(U.Leaf->Statement);
      if (dimensionsOf(Position) >> Depth)
        return {};
      Position = take(isl_pw_aff_drop_dims, Position, isl_dim_in, Depth,
                      keep(isl_pw_aff_dim, Position, isl_dim_in) - Depth);
      if (Common &&
          keep(isl_pw_aff_is_equal, Common, Position) != isl_bool_true)
        return {};
      Common = Position;
    }
    return Common;
  }

  /// Shrinks the dimension that the loop at \p Level selects. Returns whether
  /// each element lives within one iteration of that loop.
  bool contract(unsigned Level) {
    const std::vector<const ScheduleNode *> &First = Users.front().Loops;
    if (!all_of(Users, [&](const User &U) {
          return Level < U.Loops.size() && U.Loops[Level] == First[Level];
        }))
      return false;
    const ScheduleNode &Loop = *First[Level];
    PwAff Position = positionOfElement(Loop);
    if (!Position || (IsGlobal && Loop.IsParallel))
      return false;
    unsigned D = countr_zero(dimensionsOf(Position));
    std::vector<std::pair<Set, Aff>> Shift;
    if (has_single_bit(dimensionsOf(Position)))
      Shift = piecesOf(Position -
                       dimensionOn(take(isl_pw_aff_domain, Position), D));
    if (Shift.size() != 1 ||
        keep(isl_aff_is_cst, Shift[0].second) != isl_bool_true) {
      if (Loop.Step == 1)
        Skewed = Position;
      // Iterations that overlap in time must differ in some index.
      return Loop.width() == 1 && !Loop.IsParallel;
    }

    Layout::Dimension &Shrunk = Result.Dimensions[D];
    Result.Owner = loopir::VarId(Loop.Variable);
    Shrunk.GroupOf = Loop.Step > 1 ? std::nullopt : Result.Owner;
    Shrunk.Origin = Expr::variable(Loop.Variable) - toExpr(Shift[0].second);
    Extents[D] = Loop.Step * Loop.width();
    erase(Strips, D);
    if (Loop.Step > LongestFixedStrip)
      Strips.push_back(D);
    // This loop and a skewed one around it may select two dimensions together.
    if (DimensionSet Other = Skewed ? dimensionsOf(Skewed) & ~only(D) : 0;
        has_single_bit(Other) && Loop.Step * Loop.width() == 1 &&
        !Loop.IsParallel &&
        slopeOf(Skewed, countr_zero(Other)).value_or(0) != 0) {
      Result.Dimensions[countr_zero(Other)].GroupOf = Result.Owner;
      Extents[countr_zero(Other)] = 1;
      erase(Strips, countr_zero(Other));
    }
    return true;
  }

  ExprRange rangeOfSubscript(unsigned D) const {
    Set Values;
    for (const User &U : Users) {
      const AccessTable *Elements = U.Elements.get();
      const Statement &Stmt = S.Statements[U.Leaf->Statement];
      // By leader: the accesses with the least and the greatest subscript.
      std::map<unsigned, std::pair<unsigned, unsigned>> Ends;
      for (auto [Number, A] : enumerate(Stmt.Accesses)) {
        if (A.Array != Array)
          continue;
        auto &[Low, High] =
            Ends.try_emplace(Elements->leaderOf(Number), Number, Number)
                .first->second;
        Low = Elements->gap(Number, Low, D) < 0 ? Number : Low;
        High = Elements->gap(Number, High, D) > 0 ? Number : High;
      }
      for (auto [Low, High] : make_second_range(Ends)) {
        for (unsigned End : std::set{Low, High}) {
          Set Own =
              take(isl_set_apply, Stmt.Domain,
                   take(isl_map_from_pw_aff, Stmt.Accesses[End].Subscripts[D]));
          Values = Values ? coalesce(Values | Own) : Own;
        }
      }
    }
    return rangeOf(dimensionOn(Values, 0), Values, S.Context);
  }

  /// Makes room for all values of subscript \p D.
  void cover(unsigned D) {
    ExprRange Range = rangeOfSubscript(D);
    Result.Dimensions[D].Origin = Range.Min;
    Extents[D] = maximum(Range.count(), 1);
  }

  /// Leaves out the values that subscript \p D never takes.
  void trim(unsigned D) {
    ExprRange Range = rangeOfSubscript(D);
    Expr &Origin = Result.Dimensions[D].Origin;
    Origin = maximum(Origin, Range.Min);
    Extents[D] = minimum(maximum(Range.count(), 1), Extents[D].value_or(1));
  }

  /// Higher for the dimensions that the busiest user walks fastest.
  unsigned rankOf(unsigned D) const {
    auto [U, A] = *max_element(Accesses, [&](const auto &X, const auto &Y) {
      return S.Statements[X.first->Leaf->Statement].Loops.size() <
             S.Statements[Y.first->Leaf->Statement].Loops.size();
    });
    constexpr unsigned InGrid = 50, InKernel = 100, InVectors = 200;
    DimensionSet Used = dimensionsOf(A->Subscripts[D]);
    unsigned Rank = 0;
    for (auto [Level, Loop] : enumerate(U->Loops))
      if (dimensionsOf(Loop->Position.at(U->Leaf->Statement)) & Used)
        Rank = std::max<unsigned>(
            Rank,
            Loop->Lanes > 1
                ? InVectors
                : Level + 1 + (IsGlobal && Loop->IsParallel ? InGrid : 0));
    if (const std::optional<Contraction> &Blocks = U->Leaf->Blocks)
      for (auto [Place, Dimension] :
           enumerate(concat<const unsigned>(Blocks->Rows, Blocks->Columns)))
        if (only(Dimension) & Used)
          Rank = InKernel + Place;
    return Rank;
  }

  const Scop &S;
  unsigned Array;
  ArrayRef<User> Users;
  bool IsGlobal;
  std::vector<std::pair<const User *, const Access *>> Accesses;
  std::vector<std::optional<Expr>> Extents;
  /// The dimensions that hold one long strip.
  SmallVector<unsigned, 2> Strips;
  /// The last position so far that is no single dimension.
  PwAff Skewed;
  Layout Result;
};

} // namespace

Expr fitsLimit(const Scop &S, const Layouts &Temporaries, int64_t Bytes) {
  Expr Total;
  for (const auto &[Id, L] : Temporaries)
    if (!L.IsOnStack && !L.LivesIn && !S.Arrays[numberOf(Id)].Loops.empty())
      Total = Total + L.Bytes;
  return atLeast(Bytes, Total);
}

Layouts layOutTemporaries(const Scop &S, const Plan &P) {
  std::map<unsigned, std::vector<User>> Users;
  findUsers(S, P.Root, {}, Users);
  Layouts All;
  int64_t StackBytes = 0;
  for (const auto &[Array, Own] : Users) {
    Layout &L = All[loopir::BufferId(Array)] = Arranger(S, Array, Own).run();
    L.IsOnStack = L.Bytes.isConstant() &&
                  L.Bytes.value() <= (P.IsForDevice ? LargestPrivateBuffer
                                                    : LargestStackBuffer) &&
                  StackBytes + L.Bytes.value() <= MostStackBytes;
    if (!L.IsOnStack && P.IsForDevice)
      L = Arranger(S, Array, Own, /*IsGlobal=*/true).run();
    if (L.IsOnStack)
      StackBytes += L.Bytes.value();
    else if (auto Found = P.Destinations.find(Array);
             Found != P.Destinations.end())
      L.LivesIn = &Found->second;
  }
  return All;
}

} // namespace polly
